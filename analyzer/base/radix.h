/* radix: sorting whole numbers in time that follows their count. */
#ifndef RTL_BASE_RADIX_H
#define RTL_BASE_RADIX_H

#include <stddef.h>
#include <stdint.h>

/* Ascending. It cannot fail: short of memory, it only takes longer. */
void rtl_sort_integers(int64_t *items, size_t count);

#endif
