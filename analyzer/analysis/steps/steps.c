/* The rounds of a training or serving loop, and the events that belong to each. */
#include "analysis/steps/steps.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/statistics.h"
#include "analysis/steps/markers.h"
#include "base/sort.h"
#include "base/span.h"
#include "model/links.h"
#include "model/scan.h"

/* How many steps start at or before a time. */
static size_t count_begun(const struct rtl_steps *steps, int64_t time_ns)
{
    size_t begun = 0;
    for (size_t end = steps->list.count; begun < end;) {
        size_t middle = begun + (end - begun) / 2;
        if (steps->list.items[middle].start_ns <= time_ns)
            begun = middle + 1;
        else
            end = middle;
    }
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

static void set_lengths(struct rtl_steps *steps)
{
    for (size_t i = 0; i < steps->list.count; i++) {
        struct rtl_step *step = &steps->list.items[i];
        step->length_ns =
            (i + 1 < steps->list.count ? step[1].start_ns : step->end_ns) - step->start_ns;
    }
}

static bool add_marked(const struct rtl_trace *trace, const struct rtl_marks *marks,
                       struct rtl_steps *steps)
{
    for (size_t i = 0; i < marks->count; i++) {
        struct rtl_step step = {marks->items[i].start_ns, marks->items[i].end_ns,
                                .name = marks->items[i].name};
        rtl_parse_step_load(rtl_trace_text(trace, step.name), &step.load);
        if (!RTL_PUSH(&steps->list, step))
            return false;
    }
    set_lengths(steps);
    return true;
}

static bool add_repeated(struct rtl_kernel_sample *sample, struct rtl_cuts *cuts,
                         struct rtl_steps *steps)
{
    if (!rtl_find_repetition(sample, cuts))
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
    set_lengths(steps);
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
    ok = ok && add_repeated(&sample, &cuts, steps) &&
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
    int64_t covered_ns = -RTL_TIME_LIMIT;
    for (size_t i = 0; i < count; i++) {
        const struct rtl_op *op = &trace->ops.items[work[i].index];
        struct rtl_step *step = &steps->list.items[rtl_step_of_op(steps, op)];
        step->gpu_start_ns = step->work_count ? step->gpu_start_ns : op->start_ns;
        step->gpu_end_ns = step->work_count++ ? RTL_MAX(step->gpu_end_ns, op->end_ns) : op->end_ns;
        step->work_ns = rtl_add_capped(step->work_ns, op->end_ns - op->start_ns);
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
    bool ok = true;
    for (size_t i = 0; ok && i < trace->slices.count; i++)
        ok = rtl_marks_add(&marks, &trace->slices.items[i]);
    ok = ok && rtl_marks_keep_steps(trace, &marks, &steps->source) &&
         (marks.count ? add_marked(trace, &marks, steps) : find_by_kernels(trace, steps)) &&
         measure(trace, steps);
    free(marks.items);
    return ok || rtl_fail_memory(err);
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
    set_lengths(steps);
    return measure(trace, steps) || rtl_fail_memory(err);
}

static void keep_events(struct rtl_trace *trace, const struct rtl_steps *steps,
                        struct rtl_filter *filter)
{
    int64_t start_ns = steps->list.items->start_ns,
            end_ns = steps->list.items[steps->list.count - 1].end_ns;
    size_t kept = 0;
    *filter = (struct rtl_filter){start_ns,          end_ns,         filter->gpus,
                                  filter->gpu_count, filter->kernel, true};
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op op = trace->ops.items[i];
        /* A step's end may be the next one's start. */
        if (rtl_step_of_op(steps, &op) < 0 ||
            (steps->by_launch ? op.launch_ns : op.start_ns) == end_ns)
            continue;
        trace->ops.items[kept++] = op;
        filter->start_ns = RTL_MIN(filter->start_ns, op.start_ns);
        filter->end_ns = RTL_MAX(filter->end_ns, op.end_ns + 1);
    }
    trace->ops.count = kept;
    kept = 0;
    for (size_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice slice = trace->slices.items[i];
        if (slice.start_ns < end_ns && (slice.end_ns > start_ns || slice.start_ns == start_ns))
            trace->slices.items[kept++] = slice;
    }
    trace->slices.count = kept;
}

bool rtl_keep_steps(struct rtl_trace *trace, size_t first, size_t end, struct rtl_filter *filter,
                    struct rtl_error *err)
{
    struct rtl_steps steps = {0};
    bool ok =
        rtl_find_steps(trace, &steps, err) &&
        (steps.list.count ||
         rtl_fail(err, "%s: " RTL_NO_STEPS ", so --steps has none to choose; use --start and --end",
                  trace->path)) &&
        (first < steps.list.count ||
         rtl_fail(err, "%s: --steps: the last step is %zu", trace->path, steps.list.count - 1));
    if (ok) {
        struct rtl_steps chosen = steps;
        chosen.list.items += first;
        chosen.list.count = RTL_MIN(end, steps.list.count) - first;
        rtl_selection_origin(trace);
        keep_events(trace, &chosen, filter);
    }
    free(steps.list.items);
    return ok;
}

struct sampling {
    struct rtl_marks marks;
    size_t slices_left;
};

static bool sample_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct sampling *sampling = context;
    return (rtl_marks_add(&sampling->marks, slice) || rtl_fail_memory(err)) &&
           --sampling->slices_left;
}

static bool describe_lengths(const struct rtl_steps *steps, struct rtl_step_times *times)
{
    size_t count = steps->list.count;
    double *lengths = malloc((count + 1) * sizeof *lengths);
    for (size_t i = 0; lengths && i < count; i++)
        lengths[i] = (double)steps->list.items[i].length_ns;
    if (lengths && count) {
        times->count = count;
        times->source = steps->source;
        times->median_ns = rtl_statistics_of(lengths, count).median;
        times->p99_ns = rtl_nth_least(lengths, count, (99 * count + 99) / 100 - 1);
    }
    bool ok = lengths != NULL;
    free(lengths);
    return ok;
}

bool rtl_time_steps(struct rtl_trace *trace, struct rtl_kernel_sample *sample,
                    struct rtl_step_times *times, struct rtl_error *err)
{
    enum { MOST_STREAMED = 1 << 17 };
    struct sampling sampling = {.slices_left = trace->source ? MOST_STREAMED : SIZE_MAX};
    const struct rtl_visitor visitor = {&sampling, RTL_DETAIL_RANGE, .slice = sample_slice};
    struct rtl_steps steps = {0};
    struct rtl_cuts cuts = {0};
    bool ok = (rtl_trace_scan(trace, &visitor, err) || !sampling.slices_left) &&
              ((rtl_marks_keep_steps(trace, &sampling.marks, &steps.source) &&
                (sampling.marks.count ? add_marked(trace, &sampling.marks, &steps)
                                      : add_repeated(sample, &cuts, &steps)) &&
                describe_lengths(&steps, times)) ||
               rtl_fail_memory(err));
    times->is_partial = sampling.marks.count ? !sampling.slices_left : sample->is_partial;
    free(sampling.marks.items);
    free(steps.list.items);
    free(cuts.items);
    return ok;
}
