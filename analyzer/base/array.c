/* A growing array of any type. */
#include "base/array.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { FIRST_CAPACITY = 8, PAGE_BYTES = 4096, LEAST_FOR_HUGE_PAGES = 4 << 20 };

/* Filling a large array costs more in page faults than in stores. It is only advice. */
static void prefer_huge_pages(void *items, size_t size)
{
    size_t offset = (uintptr_t)items % PAGE_BYTES;
    if (size >= LEAST_FOR_HUGE_PAGES)
        madvise((char *)items - offset, offset + size, MADV_HUGEPAGE);
}

void *rtl_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = RTL_MAX(*capacity + *capacity / 2, (size_t)FIRST_CAPACITY);
    grown = RTL_MAX(grown, wanted);
    void *moved = reallocarray(items, grown, item_size);
    if (!moved)
        return items;
    prefer_huge_pages(moved, grown * item_size);
    *capacity = grown;
    return moved;
}

void rtl_array_zero_up_to(void *items, size_t *count, size_t wanted, size_t item_size)
{
    memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
}

void rtl_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *))
{
    /* Events mostly come in order, and finding that out is far cheaper than a sort. */
    size_t ordered = 1;
    for (const char *item = items; ordered < count && compare(item, item + item_size) <= 0;
         item += item_size)
        ordered++;
    if (ordered < count)
        qsort(items, count, item_size, compare);
}
