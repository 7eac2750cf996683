/* Sorts that are faster than qsort on what traces hold. */
#ifndef RTL_BASE_SORT_H
#define RTL_BASE_SORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rtl_keyed {
    int64_t key;
    uint32_t index;
};

/*
 * For items of 16 or 32 bytes that begin with an int64. Ascending and stable, and fastest where
 * they are nearly in order. False when out of memory, with the items in some order.
 */
bool rtl_sort_by_key(void *items, size_t count, size_t size);

static inline bool rtl_sort_keyed(struct rtl_keyed *items, size_t count)
{
    return rtl_sort_by_key(items, count, sizeof *items);
}

/* Ascending. It cannot fail: short of memory, it only takes longer. */
void rtl_sort_integers(int64_t *items, size_t count);

/* The first of `count` items whose int64 at `offset` is at least `key`, or `count`. */
static inline size_t rtl_lower_bound(const void *items, size_t count, size_t size, size_t offset,
                                     int64_t key)
{
    size_t first = 0;
    while (first < count) {
        const size_t middle = first + (count - first) / 2;
        if (*(const int64_t *)((const char *)items + middle * size + offset) < key)
            first = middle + 1;
        else
            count = middle;
    }
    return first;
}

#define RTL_LOWER_BOUND(items, count, member, key) \
    rtl_lower_bound(items, count, sizeof *(items), offsetof(__typeof__(*(items)), member), key)

#endif
