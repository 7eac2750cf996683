/* Times a trace's steps without loading it. A long database is sampled in windows. */
#include "analysis/statistics.h"
#include "analysis/steps/internal.h"
#include "model/links.h"

#include <math.h>

enum {
    WINDOWS = 6,
    LEAST_WINDOW = 1 << 12, /* ops */
    MOST_WINDOW = 1 << 17,
    STEPS_IN_WINDOW = 8,
};

struct timing {
    struct rtl_trace *trace;
    int64_t ops;
    uint32_t gpu;
    struct rtl_steps steps;
    struct rtl_kernel_sample sample;
    int64_t ops_left;                /* of the window */
    ptrdiff_t first_step, last_step; /* that it has work of */
    RTL_ARRAY(double) periods, host_times;
    bool out_of_memory;
};

static bool is_long(const struct timing *timing)
{
    return timing->trace->source && timing->ops > MOST_WINDOW;
}

static bool scan_window(struct timing *timing, struct rtl_visitor visitor, int window, int64_t size,
                        struct rtl_error *err)
{
    timing->ops_left = size;
    visitor.first_op =
        size >= timing->ops ? 0 : (1 - (double)size / (double)timing->ops) * window / (WINDOWS - 1);
    return (rtl_trace_scan(timing->trace, &visitor, err) || !timing->ops_left) &&
           (!timing->out_of_memory || rtl_fail_memory(err));
}

static void keep_times(struct timing *timing, ptrdiff_t first, ptrdiff_t end)
{
    for (ptrdiff_t i = first; i < end; i++)
        timing->out_of_memory |=
            !RTL_PUSH(&timing->periods, (double)timing->steps.list.items[i].length_ns) ||
            !RTL_PUSH(&timing->host_times, (double)timing->steps.list.items[i].host_ns);
}

static bool add_to_step(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct timing *timing = context;
    const ptrdiff_t step = op->kind != RTL_OP_OTHER && rtl_op_gpu(timing->trace, op) == timing->gpu
                               ? rtl_step_of_op(&timing->steps, op)
                               : -1;
    (void)err;
    if (step >= 0) {
        rtl_step_work_add(&timing->steps.list.items[step].on_busiest, op->start_ns, op->end_ns);
        timing->first_step = timing->first_step < 0 ? step : RTL_MIN(timing->first_step, step);
        timing->last_step = RTL_MAX(timing->last_step, step);
    }
    return --timing->ops_left;
}

/* The steps at a window's edges have only a part of their work in it. */
static void keep_inner_steps(struct timing *timing)
{
    struct rtl_steps inner = timing->steps;
    if (timing->last_step - timing->first_step < 3)
        return;
    inner.list.items += timing->first_step;
    inner.list.count = (size_t)(timing->last_step - timing->first_step + 1);
    rtl_set_periods(&inner);
    keep_times(timing, timing->first_step + 1, timing->last_step - 1);
}

static bool time_marked(struct timing *timing, struct rtl_step_times *times, struct rtl_error *err)
{
    const struct rtl_visitor visitor = {timing, timing->steps.by_launch ? RTL_DETAIL_LAUNCH : 0,
                                        .op = add_to_step};
    const int64_t count = (int64_t)timing->steps.list.count,
                  size = RTL_MAX(timing->ops / count * STEPS_IN_WINDOW, LEAST_WINDOW);
    bool ok = true;
    for (int window = 0;
         ok && is_long(timing) && size < timing->ops / WINDOWS / 2 && window < WINDOWS; window++) {
        timing->first_step = timing->last_step = -1;
        ok = scan_window(timing, visitor, window, size, err);
        keep_inner_steps(timing);
    }
    times->count = (size_t)count;
    times->is_partial = timing->periods.count;
    if (!ok || times->is_partial)
        return ok;
    ok = scan_window(timing, visitor, 0, INT64_MAX, err);
    rtl_set_periods(&timing->steps);
    keep_times(timing, 0, count);
    return ok;
}

static bool add_to_sample(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct timing *timing = context;
    (void)err;
    timing->out_of_memory |=
        op->kind == RTL_OP_KERNEL &&
        (!is_long(timing) || rtl_op_gpu(timing->trace, op) == timing->gpu) &&
        !RTL_PUSH(&timing->sample.list, rtl_sampled_kernel_of(timing->trace, op, 0));
    return --timing->ops_left;
}

/* Leaves the window's steps in `timing`. */
static bool find_repeated(struct timing *timing, int window, int64_t size, struct rtl_error *err)
{
    struct rtl_cuts cuts = {0};
    const bool may_be_shared = timing->trace->processes.count > 2; /* the first is no process */
    const struct rtl_visitor visitor = {timing, may_be_shared ? RTL_DETAIL_PROCESS : 0,
                                        .op = add_to_sample};
    timing->sample.list.count = timing->steps.list.count = 0;
    const bool ok =
        scan_window(timing, visitor, window, size, err) &&
        (rtl_add_repeated_steps(timing->trace, &timing->sample, &cuts, &timing->steps) ||
         rtl_fail_memory(err));
    for (size_t i = 0; i < timing->steps.list.count; i++)
        timing->steps.list.items[i].length_ns = timing->steps.list.items[i].host_ns;
    free(cuts.items);
    return ok;
}

/*
 * A wide window shows how many ops a step has, and narrow ones then give each part of the run the
 * same weight. Those whose rounds are of another size are of something else, such as loading.
 */
static bool time_repeated(struct timing *timing, struct rtl_step_times *times,
                          struct rtl_error *err)
{
    bool ok = find_repeated(timing, 0, is_long(timing) ? MOST_WINDOW : INT64_MAX, err);
    int64_t wide = MOST_WINDOW;
    if (ok && is_long(timing) && !timing->steps.list.count)
        ok = find_repeated(timing, WINDOWS / 2, wide /= 8, err);
    const size_t found = times->count = timing->steps.list.count;
    keep_times(timing, 0, (ptrdiff_t)found);
    if (!ok || !is_long(timing) || !found)
        return ok;
    const double ops_a_step = (double)wide / (double)found;
    const int64_t size =
        RTL_MIN(RTL_MAX((int64_t)ops_a_step * STEPS_IN_WINDOW, LEAST_WINDOW), MOST_WINDOW);
    const double expected = (double)size / ops_a_step;
    timing->periods.count = timing->host_times.count =
        RTL_MIN(timing->host_times.count, (size_t)ceil(expected));
    for (int window = 1; ok && window < WINDOWS; window++) {
        ok = find_repeated(timing, window, size, err);
        const double steps = (double)timing->steps.list.count;
        if (steps > expected / 2 && steps < 2 * expected)
            keep_times(timing, 0, (ptrdiff_t)steps - 1);
    }
    times->count = (size_t)llround((double)timing->ops / ops_a_step);
    times->is_partial = times->is_count_estimated = true;
    return ok;
}

static bool note_launch(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct timing *timing = context;
    (void)err;
    timing->steps.by_launch |= op->flags & RTL_OP_HAS_LAUNCH;
    timing->ops_left = timing->steps.by_launch ? 0 : timing->ops_left - 1;
    return timing->ops_left;
}

static bool has_launches(struct timing *timing, struct rtl_error *err)
{
    return (timing->trace->source || rtl_link_launches(timing->trace, err)) &&
           scan_window(timing, (struct rtl_visitor){timing, RTL_DETAIL_LAUNCH, .op = note_launch},
                       0, timing->trace->source ? LEAST_WINDOW : INT64_MAX, err);
}

bool rtl_time_steps(struct rtl_trace *trace, int64_t ops, uint32_t gpu,
                    struct rtl_step_times *times, struct rtl_error *err)
{
    struct timing timing = {trace, ops, gpu, .first_step = -1};
    struct rtl_marks marks = {0};
    bool is_by_kernel = false;
    bool ok = rtl_find_step_marks(trace, &marks, &timing.steps.source, &is_by_kernel, err) &&
              (!marks.count
                   ? time_repeated(&timing, times, err)
                   : (rtl_add_marked_steps(trace, &marks, &timing.steps) || rtl_fail_memory(err)) &&
                         (is_by_kernel || has_launches(&timing, err)) &&
                         time_marked(&timing, times, err)) &&
              (!timing.out_of_memory || rtl_fail_memory(err));
    const size_t count = timing.periods.count;
    if (ok && count) {
        times->source = timing.steps.source;
        times->median_ns = rtl_statistics_of(timing.periods.items, count).median;
        times->p99_ns = rtl_nth_least(timing.periods.items, count, (99 * count + 99) / 100 - 1);
        times->median_host_ns = marks.count && !is_by_kernel
                                    ? rtl_statistics_of(timing.host_times.items, count).median
                                    : NAN;
    }
    void *lists[] = {marks.items, timing.steps.list.items, timing.sample.list.items,
                     timing.periods.items, timing.host_times.items};
    for (size_t i = 0; i < RTL_COUNT(lists); i++)
        free(lists[i]);
    return ok;
}
