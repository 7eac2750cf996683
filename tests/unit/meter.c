/* The meter's busy time and its choice of steps. */
#include "collector/sinks/meter/busy.h"
#include "collector/sinks/meter/steps.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static void runs_of_several_queues_give_their_union(void **state)
{
    enum { QUEUES = 3, RUNS = 900, IN_RUN = 100 };
    struct busy busy = {0};
    struct rtl_intervals truth = {0};
    int64_t clocks[QUEUES] = {0}, sum = 0, length;
    unsigned seed = 1;
    (void)state;
    for (int i = 0; i < RUNS; i++) {
        struct rtl_interval run[IN_RUN];
        int64_t *clock = &clocks[i % QUEUES];
        for (int at = 0; at < IN_RUN; at++) {
            run[at].start = *clock + 1 + rand_r(&seed) % 200;
            run[at].end = *clock = run[at].start + rand_r(&seed) % 50;
            assert_true(rtl_intervals_add(&truth, run[at].start, run[at].end));
        }
        const int64_t gain = busy_add(&busy, run, IN_RUN);
        assert_true(gain >= 0);
        sum += gain;
    }
    assert_true(rtl_intervals_length(&truth, &length) && busy.older.count);
    assert_int_equal(sum, length);
    rtl_intervals_free(&truth);
    busy_free(&busy);
}

static void a_kernel_that_outlasts_millions_fills_their_gaps(void **state)
{
    enum { COUNT = 5000000 };
    struct busy busy = {0};
    int64_t sum = 0;
    (void)state;
    for (int64_t i = 0; i < COUNT; i++)
        sum += busy_add(&busy, &(struct rtl_interval){100 + 10 * i, 103 + 10 * i}, 1);
    assert_true(busy.recent.count <= 32768 && busy.older.count <= 8192 + 64);
    sum += busy_add(&busy, &(struct rtl_interval){50, 200 + INT64_C(10) * COUNT}, 1);
    assert_int_equal(sum, 150 + INT64_C(10) * COUNT);
    busy_free(&busy);
}

/* The number of the step that it begins, or -1. */
static int64_t mark(struct steps *steps, const char *text, int number)
{
    static int64_t time_ns;
    char numbered[100];
    snprintf(numbered, sizeof numbered, "%s%.0d", text, number);
    const struct live_step *step =
        steps_take_marker(steps, (struct step_marker){numbered, ++time_ns, 1, true}, NULL);
    return step ? step->number : -1;
}

static void the_outer_range_is_the_step_and_gives_its_number(void **state)
{
    struct steps steps = {0};
    (void)state;
    for (int step = 5000; step < 5010; step++) {
        assert_int_equal(mark(&steps, "train step ", step), step);
        assert_int_equal(mark(&steps, "forward", 0), -1);
        assert_int_equal(mark(&steps, "Optimizer.step#Adam.step", 0), -1);
        for (int part = 1; part <= 32; part++)
            assert_true(mark(&steps, "micro step ", part) < 0 || step == 5000);
    }
    steps_free(&steps);
}

static void ranges_that_have_ceased_give_way(void **state)
{
    struct steps steps = {0};
    (void)state;
    for (int step = 0; step < 5; step++)
        assert_int_equal(mark(&steps, "warmup_iter", 0), step);
    for (int step = 0; step < 20; step++)
        assert_int_equal(mark(&steps, "step", 0), step < 8 ? -1 : step);
    assert_int_equal(mark(&steps, "ProfilerStep#", 7), 7);
    assert_int_equal(mark(&steps, "step", 0), -1);
    steps_free(&steps);
}

static void a_step_lasts_until_the_gpu_begins_the_next(void **state)
{
    struct steps steps = {0};
    (void)state;
    /* The host queues all three at once. */
    for (int64_t i = 0; i < 3; i++)
        steps_begin(&steps, (struct live_step){i, .begin_ns = 10 + i});
    for (int64_t i = 0; i < 3; i++)
        step_add_work(steps_find_open(&steps, 10 + i),
                      (struct rtl_interval){100 + 1000 * i * i, 900 + 1000 * i * i}, 1);
    steps_end_up_to(&steps, 20);
    assert_int_equal(steps.ended.count, 2);
    assert_int_equal(step_time(&steps.ended.items[0]), 1000);
    assert_int_equal(step_time(&steps.ended.items[1]), 3000);
    steps_free(&steps);
}

static void a_prefill_is_not_judged_by_decodes(void **state)
{
    struct steps steps = {0};
    const struct live_step decode = {.work = {0, 10}, .kernels = 1, .phase = STEP_DECODE},
                           prefill = {.work = {0, 500}, .kernels = 1, .phase = STEP_PREFILL};
    (void)state;
    for (int i = 0; i < 20; i++)
        steps_remember(&steps, &decode);
    assert_null(steps_usual(&steps, &prefill));
    assert_int_equal(step_time(steps_usual(&steps, &decode)), 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_of_several_queues_give_their_union),
        cmocka_unit_test(a_kernel_that_outlasts_millions_fills_their_gaps),
        cmocka_unit_test(the_outer_range_is_the_step_and_gives_its_number),
        cmocka_unit_test(ranges_that_have_ceased_give_way),
        cmocka_unit_test(a_step_lasts_until_the_gpu_begins_the_next),
        cmocka_unit_test(a_prefill_is_not_judged_by_decodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
