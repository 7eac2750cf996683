/* A growing array of any type. A zeroed one is empty; free(array.items) releases it. */
#ifndef RTL_BASE_ARRAY_H
#define RTL_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define RTL_COUNT(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))
#define RTL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RTL_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for comparison functions. */
#define RTL_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#define RTL_ARRAY(type)         \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Returns the items, perhaps moved. Out of memory, it leaves them and `capacity` as they were. */
void *rtl_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* Static analysis cannot see that an array with room has items. */
#ifdef __clang_analyzer__
#define RTL_ARRAY_HAS_ITEMS(array) ((array)->items != NULL)
#else
#define RTL_ARRAY_HAS_ITEMS(array) true
#endif

/* These yield false when out of memory, and evaluate `array` more than once. */
#define RTL_RESERVE(array, wanted)                                                  \
    (((wanted) <= (array)->capacity && RTL_ARRAY_HAS_ITEMS(array)) ||               \
     ((array)->items = rtl_array_grow((array)->items, &(array)->capacity, (wanted), \
                                      sizeof(__typeof__((array)->items[0]))),       \
      (wanted) <= (array)->capacity && RTL_ARRAY_HAS_ITEMS(array)))

#define RTL_PUSH(array, ...)                   \
    (RTL_RESERVE(array, (array)->count + 1) && \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

/* Lengthens the array to at least `wanted` items, the new ones zeroed. */
#define RTL_EXTEND(array, wanted)                                      \
    (((wanted) <= (array)->count && RTL_ARRAY_HAS_ITEMS(array)) ||     \
     (RTL_RESERVE(array, wanted) &&                                    \
      (rtl_array_zero_up_to((array)->items, &(array)->count, (wanted), \
                            sizeof(__typeof__((array)->items[0]))),    \
       true)))

/* For RTL_EXTEND, once there is room. */
void rtl_array_zero_up_to(void *items, size_t *count, size_t wanted, size_t item_size);

/* qsort that accepts an empty array. */
#define RTL_SORT(array, compare) \
    rtl_sort((array)->items, (array)->count, sizeof(__typeof__((array)->items[0])), compare)

/* As qsort, but quick if they are in order already. */
void rtl_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *));

#endif
