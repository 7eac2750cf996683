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

/* Ascending and stable, by merging the runs that are in order. False when out of memory, with the
 * items as they were. */
bool rtl_sort_keyed(struct rtl_keyed *items, size_t count);

/* The same for the first `wanted` only. The rest are spoilt. */
bool rtl_sort_least_keyed(struct rtl_keyed *items, size_t count, size_t wanted);

/* Ascending, by radix. It cannot fail: short of memory, it only takes longer. */
void rtl_sort_integers(int64_t *items, size_t count);

#endif
