#include "base/array.h"
#include "base/map.h"
#include "base/sort.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { COUNT = 5000 };

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ *state >> 31;
}

static int ascending(const void *left, const void *right)
{
    return RTL_ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

static void integers_of_any_range_sort_as_with_qsort(void **state)
{
    (void)state;
    static int64_t items[COUNT], expected[COUNT];
    uint64_t random = 1;
    for (int shift = 0; shift < 64; shift++) {
        const size_t count = shift % 8 == 7 ? (size_t)shift - 7 : COUNT;
        for (size_t i = 0; i < count; i++)
            items[i] = expected[i] = (int64_t)next_random(&random) >> shift;
        qsort(expected, count, sizeof *expected, ascending);
        rtl_sort_integers(items, count);
        assert_memory_equal(items, expected, count * sizeof *items);
    }
}

static int by_key_and_index(const void *left, const void *right)
{
    const struct rtl_keyed *one = left, *other = right;
    return one->key != other->key ? RTL_ORDER(one->key, other->key)
                                  : RTL_ORDER(one->index, other->index);
}

static void keys_sort_stably_however_far_from_their_places(void **state)
{
    (void)state;
    static struct rtl_keyed items[COUNT], expected[COUNT];
    uint64_t random = 1;
    for (int bits = 0; bits < 62; bits++) {
        for (uint32_t i = 0; i < COUNT; i++) {
            const bool strays = bits % 2 || i % 97 == 0;
            const int64_t off = strays ? (int64_t)next_random(&random) >> (63 - bits) : 0;
            items[i] = expected[i] = (struct rtl_keyed){i / 3 + off, i};
        }
        qsort(expected, COUNT, sizeof *expected, by_key_and_index);
        assert_true(rtl_sort_keyed(items, COUNT));
        for (size_t i = 0; i < COUNT; i++) {
            const size_t first = RTL_LOWER_BOUND(items, COUNT, key, items[i].key);
            assert_int_equal(items[i].index, expected[i].index);
            assert_int_equal(items[first].key, items[i].key);
            assert_true(!first || items[first - 1].key < items[i].key);
        }
    }
}

static void a_map_keeps_keys_of_any_stride(void **state)
{
    (void)state;
    static const uint64_t strides[] = {1, 2, 16, 17, 4096, 1ULL << 32, 1ULL << 50, UINT64_MAX};
    for (size_t each = 0; each < RTL_COUNT(strides); each++) {
        struct rtl_map map = {0};
        for (uint64_t i = 0; i < COUNT; i++)
            assert_true(rtl_map_put(&map, i * strides[each], i + 1));
        assert_int_equal(map.count, COUNT);
        for (uint64_t i = 0; i < 2 * (uint64_t)COUNT; i++)
            assert_int_equal(rtl_map_get(&map, i * strides[each]), i < COUNT ? i + 1 : 0);
        rtl_map_free(&map);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_of_any_range_sort_as_with_qsort),
        cmocka_unit_test(keys_sort_stably_however_far_from_their_places),
        cmocka_unit_test(a_map_keeps_keys_of_any_stride),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
