/* The rounds of a training or serving loop, and the events that belong to each. */
#include "analysis/steps/steps.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/steps/internal.h"
#include "base/sort.h"
#include "base/span.h"
#include "model/links.h"
#include "model/scan.h"

/* How many steps start at or before a time. */
static size_t count_begun(const struct rtl_steps *steps, int64_t time_ns)
{
    /* Events mostly come in order, so the last answer is mostly the next. */
    static _Thread_local size_t begun;
    if (begun && begun < steps->list.count && steps->list.items[begun - 1].start_ns <= time_ns &&
        steps->list.items[begun].start_ns > time_ns)
        return begun;
    begun = time_ns == INT64_MAX
                ? steps->list.count
                : RTL_LOWER_BOUND(steps->list.items, steps->list.count, start_ns, time_ns + 1);
    return begun;
}

ptrdiff_t rtl_step_around(const struct rtl_steps *steps, int64_t start_ns, int64_t end_ns)
{
    size_t begun = count_begun(steps, start_ns);
    return begun && end_ns <= steps->list.items[begun - 1].end_ns ? (ptrdiff_t)begun - 1 : -1;
}

ptrdiff_t rtl_step_of_op(const struct rtl_steps *steps, const struct rtl_op *op)
{
    if (steps->by_launch && !(op->flags & RTL_OP_HAS_LAUNCH))
        return -1;
    int64_t time_ns = steps->by_launch ? op->launch_ns : op->start_ns;
    return rtl_step_around(steps, time_ns, time_ns);
}

static void set_host_times(struct rtl_steps *steps)
{
    for (size_t i = 0; i < steps->list.count; i++) {
        struct rtl_step *step = &steps->list.items[i];
        step->host_ns =
            (i + 1 < steps->list.count ? step[1].start_ns : step->end_ns) - step->start_ns;
    }
}

/*
 * A step's period ends when the GPU has finished it and begun the next. The host may be steps
 * ahead, and so may a copy on a side stream.
 */
void rtl_set_periods(struct rtl_steps *steps)
{
    if (!steps->list.count)
        return;
    struct rtl_step *const first = steps->list.items, *const end = first + steps->list.count;
    int64_t from_ns = steps->first_ns =
        first->on_busiest.count ? first->on_busiest.start_ns : first->start_ns;
    for (struct rtl_step *step = first; step < end; step++) {
        int64_t to_ns = step + 1 == end
                            ? RTL_MIN(rtl_add_capped(from_ns, step->host_ns), RTL_TIME_LIMIT)
                        : step[1].on_busiest.count ? step[1].on_busiest.start_ns
                                                   : step[1].start_ns;
        to_ns = RTL_MAX(RTL_MAX(to_ns, from_ns),
                        step->on_busiest.count ? step->on_busiest.end_ns : from_ns);
        step->period_ns = from_ns;
        step->length_ns = to_ns - from_ns;
        from_ns = to_ns;
    }
}

bool rtl_add_marked_steps(const struct rtl_trace *trace, const struct rtl_marks *marks,
                          struct rtl_steps *steps)
{
    for (size_t i = 0; i < marks->count; i++) {
        struct rtl_step step = {marks->items[i].start_ns, marks->items[i].end_ns,
                                .name = marks->items[i].name};
        rtl_parse_step_load(rtl_trace_text(trace, step.name), &step.load);
        if (!RTL_PUSH(&steps->list, step))
            return false;
    }
    set_host_times(steps);
    return true;
}

bool rtl_add_repeated_steps(const struct rtl_trace *trace, struct rtl_kernel_sample *sample,
                            struct rtl_cuts *cuts, struct rtl_steps *steps)
{
    if (!rtl_find_repetition(trace, sample, cuts))
        return false;
    steps->source = "repeating kernels";
    steps->by_repetition = true;
    for (size_t i = 0; i + 1 < cuts->count; i++) {
        const struct rtl_sampled_kernel *next = &sample->list.items[cuts->items[i + 1]];
        const struct rtl_step step = {.start_ns = sample->list.items[cuts->items[i]].start_ns,
                                      .end_ns =
                                          i + 2 < cuts->count ? next->start_ns : next[-1].end_ns};
        if (!RTL_PUSH(&steps->list, step))
            return false;
    }
    set_host_times(steps);
    return true;
}

/* A step's first operator starts before its first launch, and after the last step's last. */
static void take_in_callers(const struct rtl_trace *trace, struct rtl_steps *steps,
                            const int64_t *quiet_from)
{
    for (size_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        size_t next = count_begun(steps, slice->start_ns);
        if (next < steps->list.count && slice->start_ns > quiet_from[next] &&
            slice->end_ns >= steps->list.items[next].start_ns &&
            count_begun(steps, slice->end_ns) == next + 1)
            steps->list.items[next].start_ns = slice->start_ns;
    }
}

/* From the GPU's times to those of the launches, if they are all on record and in order. */
static bool move_to_launches(const struct rtl_trace *trace, const struct rtl_kernel_sample *sample,
                             const struct rtl_cuts *cuts, struct rtl_steps *steps)
{
    size_t count = steps->list.count;
    int64_t *first = malloc(2 * (count + 1) * sizeof *first), *quiet_from = first + count + 1;
    if (!first)
        return false;
    quiet_from[0] = -RTL_TIME_LIMIT;
    for (size_t i = 0; steps->by_launch && i < count; i++) {
        first[i] = RTL_TIME_LIMIT;
        quiet_from[i + 1] = -RTL_TIME_LIMIT;
        for (size_t at = cuts->items[i]; at < cuts->items[i + 1]; at++) {
            const struct rtl_op *op = &trace->ops.items[sample->list.items[at].op];
            steps->by_launch &= (op->flags & RTL_OP_HAS_LAUNCH) && op->launch_ns > quiet_from[i];
            first[i] = RTL_MIN(first[i], op->launch_ns);
            quiet_from[i + 1] = RTL_MAX(quiet_from[i + 1], op->launch_ns);
        }
    }
    for (size_t i = 0; steps->by_launch && i < count; i++)
        steps->list.items[i].start_ns = first[i];
    if (steps->by_launch)
        take_in_callers(trace, steps, quiet_from);
    for (size_t i = 1; i < count; i++)
        steps->list.items[i - 1].end_ns = steps->list.items[i].start_ns;
    set_host_times(steps);
    free(first);
    return true;
}

static bool find_by_kernels(const struct rtl_trace *trace, struct rtl_steps *steps)
{
    struct rtl_kernel_sample sample = {0};
    struct rtl_cuts cuts = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        ok = op->kind != RTL_OP_KERNEL ||
             RTL_PUSH(&sample.list, rtl_sampled_kernel_of(trace, op, i));
    }
    ok = ok && rtl_add_repeated_steps(trace, &sample, &cuts, steps) &&
         (!steps->list.count || move_to_launches(trace, &sample, &cuts, steps));
    free(sample.list.items);
    free(cuts.items);
    return ok;
}

/* `work` is by start. */
static bool measure_busy(const struct rtl_trace *trace, const struct rtl_keyed *work, size_t count,
                         struct rtl_steps *steps)
{
    size_t *counts = calloc(trace->gpus.count, sizeof *counts);
    uint32_t busiest = 0;
    if (!counts)
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t gpu = rtl_op_gpu(trace, &trace->ops.items[work[i].index]);
        busiest = ++counts[gpu] > counts[busiest] ? gpu : busiest;
    }
    free(counts);
    steps->gpu = busiest;
    int64_t covered_ns = -RTL_TIME_LIMIT;
    for (size_t i = 0; i < count; i++) {
        const struct rtl_op *op = &trace->ops.items[work[i].index];
        struct rtl_step *step = &steps->list.items[rtl_step_of_op(steps, op)];
        step->gpu_start_ns = step->work_count ? step->gpu_start_ns : op->start_ns;
        step->gpu_end_ns = step->work_count++ ? RTL_MAX(step->gpu_end_ns, op->end_ns) : op->end_ns;
        step->work_ns = rtl_add_capped(step->work_ns, op->end_ns - op->start_ns);
        if (rtl_op_gpu(trace, op) == busiest)
            rtl_step_work_add(&step->on_busiest, op->start_ns, op->end_ns);
        if (rtl_op_gpu(trace, op) == busiest && op->end_ns > covered_ns) {
            step->busy_ns += op->end_ns - RTL_MAX(op->start_ns, covered_ns);
            covered_ns = op->end_ns;
        }
    }
    return true;
}

static bool measure(const struct rtl_trace *trace, struct rtl_steps *steps)
{
    RTL_ARRAY(struct rtl_keyed) work = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && steps->list.count && i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        ok = op->kind == RTL_OP_OTHER || rtl_step_of_op(steps, op) < 0 ||
             RTL_PUSH(&work, (struct rtl_keyed){op->start_ns, i});
    }
    ok = ok && rtl_sort_keyed(work.items, work.count) &&
         measure_busy(trace, work.items, work.count, steps);
    rtl_set_periods(steps);
    free(work.items);
    return ok;
}

static bool prepare(struct rtl_trace *trace, struct rtl_steps *steps, struct rtl_error *err)
{
    if (!rtl_trace_load(trace, err) || !rtl_link_launches(trace, err))
        return false;
    for (size_t i = 0; i < trace->ops.count && !steps->by_launch; i++)
        steps->by_launch = trace->ops.items[i].flags & RTL_OP_HAS_LAUNCH;
    return true;
}

bool rtl_find_steps(struct rtl_trace *trace, struct rtl_steps *steps, struct rtl_error *err)
{
    if (!prepare(trace, steps, err))
        return false;
    struct rtl_marks marks = {0};
    bool is_by_kernel = false;
    bool ok = rtl_find_step_marks(trace, &marks, &steps->source, &is_by_kernel, err);
    steps->by_launch &= !is_by_kernel;
    ok = ok && (((marks.count ? rtl_add_marked_steps(trace, &marks, steps)
                              : find_by_kernels(trace, steps)) &&
                 measure(trace, steps)) ||
                rtl_fail_memory(err));
    free(marks.items);
    return ok;
}

static int by_start(const void *left, const void *right)
{
    return RTL_ORDER(((const struct rtl_step *)left)->start_ns,
                     ((const struct rtl_step *)right)->start_ns);
}

bool rtl_find_dummy_runs(struct rtl_trace *trace, struct rtl_steps *steps, struct rtl_error *err)
{
    if (!prepare(trace, steps, err))
        return false;
    steps->source = "dummy runs";
    for (size_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        const struct rtl_span name = {rtl_trace_text(trace, slice->name),
                                      rtl_strtab_size(&trace->strings, slice->name)};
        if (rtl_span_ends(name, "): _dummy_run") && rtl_span_has(name, "gpu_model_runner.py(") &&
            !RTL_PUSH(&steps->list,
                      (struct rtl_step){slice->start_ns, slice->end_ns, .name = slice->name}))
            return rtl_fail_memory(err);
    }
    RTL_SORT(&steps->list, by_start);
    set_host_times(steps);
    return measure(trace, steps) || rtl_fail_memory(err);
}
