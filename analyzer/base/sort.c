/* Sorts that are faster than qsort on what traces hold. */
#include "base/sort.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

static size_t run_end(const struct rtl_keyed *items, size_t at, size_t count)
{
    while (at + 1 < count && items[at].key <= items[at + 1].key)
        at++;
    return at < count ? at + 1 : count;
}

/* Merges each pair of neighbouring runs. Returns how many runs that leaves, at most. */
static size_t merge_runs(const struct rtl_keyed *from, struct rtl_keyed *to, size_t count)
{
    size_t runs = 0;
    for (size_t left = 0; left < count; runs++) {
        size_t middle = run_end(from, left, count), end = run_end(from, middle, count);
        size_t right = middle;
        while (left < middle && right < end)
            *to++ = from[right].key < from[left].key ? from[right++] : from[left++];
        to = mempcpy(to, from + left, (middle - left) * sizeof *to);
        to = mempcpy(to, from + right, (end - right) * sizeof *to);
        left = end;
    }
    return runs;
}

bool rtl_sort_keyed(struct rtl_keyed *items, size_t count)
{
    if (run_end(items, 0, count) == count)
        return true;
    struct rtl_keyed *spare = malloc(count * sizeof *spare);
    if (!spare)
        return false;
    for (size_t runs = 2; runs > 1; runs = merge_runs(spare, items, count))
        merge_runs(items, spare, count);
    free(spare);
    return true;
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
