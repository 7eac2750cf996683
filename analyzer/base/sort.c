/* Sorts that are faster than qsort on what traces hold. */
#include "base/sort.h"

#include "base/array.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define SPECIALISED static inline __attribute__((always_inline))

enum { REACH = 64, LARGEST_ITEM = 32 };

SPECIALISED int64_t key_of(const char *item)
{
    int64_t key;
    memcpy(&key, item, sizeof key);
    return key;
}

/* Makes runs longer by moving items that came a little late. Returns whether one run is left. */
SPECIALISED bool mend_runs(char *items, const char *end, size_t size)
{
    char *run = items;
    for (char *item = items + size; item < end; item += size) {
        const int64_t key = key_of(item);
        if (key >= key_of(item - size))
            continue;
        if ((size_t)(item - run) > REACH * size && key < key_of(item - REACH * size)) {
            run = item;
            continue;
        }
        char moved[LARGEST_ITEM], *place = item;
        memcpy(moved, item, size);
        for (; place > run && key < key_of(place - size); place -= size)
            memcpy(place, place - size, size);
        memcpy(place, moved, size);
    }
    return run == items;
}

SPECIALISED const char *run_end(const char *item, const char *end, size_t size)
{
    while (item + size < end && key_of(item) <= key_of(item + size))
        item += size;
    return item < end ? item + size : end;
}

/* Merges each pair of neighbouring runs. Returns how many runs that leaves, at most. */
SPECIALISED size_t merge_runs(const char *from, char *to, size_t bytes, size_t size)
{
    size_t runs = 0;
    for (const char *left = from; left < from + bytes; runs++) {
        const char *middle = run_end(left, from + bytes, size), *right = middle,
                   *end = run_end(middle, from + bytes, size);
        for (; left < middle && right < end; to += size) {
            const bool takes_right = key_of(right) < key_of(left);
            memcpy(to, takes_right ? right : left, size);
            right += takes_right * size;
            left += !takes_right * size;
        }
        to = mempcpy(to, left, (size_t)(middle - left));
        to = mempcpy(to, right, (size_t)(end - right));
        left = end;
    }
    return runs;
}

SPECIALISED bool sort_by_key(char *items, size_t count, size_t size)
{
    if (!count || mend_runs(items, items + count * size, size))
        return true;
    char *const spare = malloc(count * size), *sorted = items;
    if (!spare)
        return false;
    for (size_t runs = 2; runs > 1; sorted = sorted == items ? spare : items)
        runs = merge_runs(sorted, sorted == items ? spare : items, count * size, size);
    if (sorted != items)
        memcpy(items, sorted, count * size);
    free(spare);
    return true;
}

bool rtl_sort_by_key(void *items, size_t count, size_t size)
{
    assert(size == LARGEST_ITEM / 2 || size == LARGEST_ITEM);
    return size == LARGEST_ITEM ? sort_by_key(items, count, LARGEST_ITEM)
                                : sort_by_key(items, count, LARGEST_ITEM / 2);
}

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEWEST_WORTH_IT = 512 };

static int ascending(const void *left, const void *right)
{
    return RTL_ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

static size_t digit_of(int64_t value, int64_t least, int shift)
{
    return ((uint64_t)value - (uint64_t)least) >> shift & (DIGITS - 1);
}

static void assign(const int64_t *from, int64_t *to, size_t count, int64_t least, int shift)
{
    size_t places[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[digit_of(from[i], least, shift) + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[places[digit_of(from[i], least, shift)]++] = from[i];
}

void rtl_sort_integers(int64_t *items, size_t count)
{
    size_t in_order = 1;
    while (in_order < count && items[in_order - 1] <= items[in_order])
        in_order++;
    if (in_order >= count)
        return;
    int64_t *const spare = count >= FEWEST_WORTH_IT ? calloc(count, sizeof *spare) : NULL;
    if (!spare) {
        rtl_sort(items, count, sizeof *items, ascending);
        return;
    }
    int64_t least = items[0], most = items[0], *sorted = items;
    for (size_t i = 1; i < count; i++) {
        least = RTL_MIN(least, items[i]);
        most = RTL_MAX(most, items[i]);
    }
    const uint64_t range = (uint64_t)most - (uint64_t)least;
    for (int shift = 0; shift < 64 && range >> shift; shift += DIGIT_BITS) {
        int64_t *other = sorted == items ? spare : items;
        assign(sorted, other, count, least, shift);
        sorted = other;
    }
    if (sorted != items)
        memcpy(items, sorted, count * sizeof *items);
    free(spare);
}

/* It keeps the least so far at the front, and sorts those again whenever they have doubled. */
bool rtl_sort_least_keyed(struct rtl_keyed *items, size_t count, size_t wanted)
{
    size_t kept = 0;
    bool has_bound = false;
    for (size_t i = 0; wanted && i < count; i++) {
        if (!has_bound || items[i].key < items[wanted - 1].key)
            items[kept++] = items[i];
        if (kept / 2 < wanted)
            continue;
        if (!rtl_sort_keyed(items, kept))
            return false;
        kept = wanted;
        has_bound = true;
    }
    return rtl_sort_keyed(items, kept);
}
