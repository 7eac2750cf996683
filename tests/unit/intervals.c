#include "analysis/intervals.h"
#include "export/lanes.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static int64_t length_of(struct rtl_intervals *set)
{
    int64_t length;
    assert_true(rtl_intervals_length(set, &length));
    return length;
}

static void overlapping_intervals_count_once(void **state)
{
    (void)state;
    static const struct rtl_interval intervals[] = {
        {200, 230}, {60, 150}, {-10, 100}, {70, 80}, {150, 150}};
    struct rtl_intervals set = {0};
    assert_int_equal(length_of(&set), 0);
    for (size_t i = 0; i < RTL_COUNT(intervals); i++)
        assert_true(rtl_intervals_add(&set, intervals[i].start, intervals[i].end));
    assert_int_equal(length_of(&set), 190); /* -10..150 and 200..230 */
    rtl_intervals_free(&set);
}

static void many_runs_in_random_order_match_a_painted_line(void **state)
{
    (void)state;
    enum { LINE = 1 << 21, LONGEST = 32, COUNT = 200000 };
    static bool painted[LINE + LONGEST];
    struct rtl_intervals set = {0};
    int64_t expected = 0;
    unsigned seed = 1;
    for (int i = 0; i < COUNT; i++) {
        int64_t start = rand_r(&seed) % LINE, end = start + rand_r(&seed) % LONGEST;
        assert_true(rtl_intervals_add(&set, start, end));
        for (int64_t at = start; at < end; at++) {
            expected += !painted[at];
            painted[at] = true;
        }
    }
    assert_int_equal(length_of(&set), expected);

    static const struct rtl_interval others[] = {{-5, 1000}, {1000, 1001}, {70000, LINE}};
    int64_t covered = 0;
    assert_true(rtl_intervals_cover(&set, others, RTL_COUNT(others), &covered));
    for (size_t i = 0; i < RTL_COUNT(others); i++)
        for (int64_t at = RTL_MAX(others[i].start, 0); at < others[i].end; at++)
            covered -= painted[at];
    assert_int_equal(covered, 0);
    rtl_intervals_free(&set);
}

static void cover_is_measured_against_joined_intervals(void **state)
{
    (void)state;
    struct rtl_interval items[] = {{50, 60}, {0, 10}, {5, 20}, {20, 30}};
    size_t count = rtl_join_intervals(items, RTL_COUNT(items));
    assert_int_equal(count, 2);
    assert_int_equal(rtl_covered_by(items, count, (struct rtl_interval){25, 55}), 10);
    assert_int_equal(rtl_covered_by(items, count, (struct rtl_interval){30, 50}), 0);
}

static ptrdiff_t lane_for(struct rtl_lanes *track, int64_t start, int64_t end, bool may_nest)
{
    const struct rtl_lane_state *lane = rtl_lanes_place(track, start, end, may_nest);
    assert_non_null(lane);
    return lane - track->lanes.items;
}

static void kernels_share_a_lane_only_when_they_do_not_overlap(void **state)
{
    (void)state;
    struct rtl_lanes track = {0};
    assert_int_equal(lane_for(&track, -5, 68, false), 0);
    assert_int_equal(lane_for(&track, 50, 60, false), 1);
    assert_int_equal(lane_for(&track, 68, 70, false), 0);
    assert_int_equal(lane_for(&track, 0, 1, false), 2); /* too late for both */
    rtl_lanes_free(&track);
}

static void slices_share_a_lane_unless_they_cross(void **state)
{
    (void)state;
    struct rtl_lanes track = {0};
    assert_int_equal(lane_for(&track, 0, 100, true), 0);
    assert_int_equal(lane_for(&track, 10, 20, true), 0);
    assert_int_equal(lane_for(&track, 90, 110, true), 1);
    assert_int_equal(lane_for(&track, 15, 25, true), 2); /* crosses 10..20, which is closed */
    assert_int_equal(lane_for(&track, 95, 100, true), 0);
    rtl_lanes_free(&track);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_intervals_count_once),
        cmocka_unit_test(many_runs_in_random_order_match_a_painted_line),
        cmocka_unit_test(cover_is_measured_against_joined_intervals),
        cmocka_unit_test(kernels_share_a_lane_only_when_they_do_not_overlap),
        cmocka_unit_test(slices_share_a_lane_unless_they_cross),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
