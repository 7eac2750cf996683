/* Sorts that are faster than qsort on what traces hold. */
#include "base/sort.h"

#include "base/array.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define SPECIALISED static inline __attribute__((always_inline))

enum { REACH = 256, MOVES_AN_ITEM = 3, FREE_MOVES = 4096, LARGEST_ITEM = 32 };
enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEWEST_FOR_DIGITS = 512 };

SPECIALISED int64_t key_of(const char *item)
{
    int64_t key;
    memcpy(&key, item, sizeof key);
    return key;
}

/* Makes runs longer by moving items that came a little late, while that pays. Counts the runs. */
SPECIALISED size_t mend_runs(char *items, const char *end, size_t size)
{
    size_t runs = 1, moves = 0;
    char *run = items;
    for (char *item = items + size; item < end; item += size) {
        const int64_t key = key_of(item);
        if (key >= key_of(item - size))
            continue;
        if (moves * size > (size_t)(item - items) * MOVES_AN_ITEM + FREE_MOVES * size ||
            ((size_t)(item - run) > REACH * size && key < key_of(item - REACH * size))) {
            run = item;
            runs++;
            continue;
        }
        char moved[LARGEST_ITEM], *place = item;
        memcpy(moved, item, size);
        for (; place > run && key < key_of(place - size); place -= size, moves++)
            memcpy(place, place - size, size);
        memcpy(place, moved, size);
    }
    return runs;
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

SPECIALISED size_t digit_of(const char *item, int64_t least, int shift)
{
    return ((uint64_t)key_of(item) - (uint64_t)least) >> shift & (DIGITS - 1);
}

SPECIALISED void deal_by_digit(const char *from, char *to, size_t bytes, size_t size, int64_t least,
                               int shift)
{
    size_t places[DIGITS + 1] = {0};
    for (const char *item = from; item < from + bytes; item += size)
        places[digit_of(item, least, shift) + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (const char *item = from; item < from + bytes; item += size)
        memcpy(to + size * places[digit_of(item, least, shift)]++, item, size);
}

/* In how many bits the keys differ from the least. */
SPECIALISED int measure_keys(const char *items, size_t bytes, size_t size, int64_t *least)
{
    int64_t most = *least = key_of(items);
    for (const char *item = items; item < items + bytes; item += size) {
        *least = RTL_MIN(*least, key_of(item));
        most = RTL_MAX(most, key_of(item));
    }
    return 64 - __builtin_clzll(((uint64_t)most - (uint64_t)*least) | 1);
}

/* By merging runs or by digits, whichever takes fewer passes. */
SPECIALISED bool sort_by_key(char *items, size_t count, size_t size)
{
    const size_t bytes = count * size;
    size_t runs = count ? mend_runs(items, items + bytes, size) : 1;
    if (runs == 1)
        return true;
    char *const spare = malloc(bytes), *sorted = items;
    if (!spare)
        return false;
    int64_t least;
    const int bits = measure_keys(items, bytes, size, &least);
    const bool by_digits = count >= FEWEST_FOR_DIGITS && runs >> (bits / DIGIT_BITS + 1);
    for (int shift = 0; by_digits ? shift < bits : runs > 1; shift += DIGIT_BITS) {
        char *const other = sorted == items ? spare : items;
        if (by_digits)
            deal_by_digit(sorted, other, bytes, size, least, shift);
        else
            runs = merge_runs(sorted, other, bytes, size);
        sorted = other;
    }
    if (sorted != items)
        memcpy(items, sorted, bytes);
    free(spare);
    return true;
}

bool rtl_sort_by_key(void *items, size_t count, size_t size)
{
    assert(size == LARGEST_ITEM / 2 || size == LARGEST_ITEM);
    return size == LARGEST_ITEM ? sort_by_key(items, count, LARGEST_ITEM)
                                : sort_by_key(items, count, LARGEST_ITEM / 2);
}

static int ascending(const void *left, const void *right)
{
    return RTL_ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

void rtl_sort_integers(int64_t *items, size_t count)
{
    if (!sort_by_key((char *)items, count, sizeof *items))
        rtl_sort(items, count, sizeof *items, ascending);
}
