/* The rules on what a GPU does while it is busy. */
#include "analysis/findings/checker.h"

#define SHORT_NS (10 * RTL_MICROSECOND)
#define LONG_ENOUGH_NS (20 * RTL_MICROSECOND) /* for more than its fixed cost to matter */
#define USUAL_MEMORY_GBPS 2000
#define POOR_SHARE 0.25 /* of a roofline */
#define REACHABLE_SHARE 0.6

enum { LEAST_RUN = 8 };

static size_t index_of(const struct checker *checker, const struct rtl_op *op)
{
    return (size_t)(op - checker->trace->ops.items);
}

static void blame(struct checker *checker, enum rtl_rule rule, const struct rtl_op *op, int64_t ns,
                  rtl_str culprit)
{
    checker_blame(checker, rule, rtl_edge_of_op(checker->dag, index_of(checker, op)), ns, culprit);
}

static void check_transfer(struct checker *checker, const struct rtl_op *op)
{
    const bool has_call = checker->dag->ops[index_of(checker, op)].call && checker->dag->has_calls;
    if (checker->dag->ops[index_of(checker, op)].is_collective)
        blame(checker, RTL_EXPOSED_COMMUNICATION, op, HIDES_OP, op->name);
    else if (is_tiny_copy(op) && has_call && op->direction != RTL_COPY_DEVICE_TO_DEVICE)
        checker_save(checker, RTL_TINY_COPIES, rtl_edge_of_op(checker->dag, index_of(checker, op)),
                     op->end_ns - op->start_ns);
    else if (is_tiny_copy(op))
        blame(checker, RTL_TINY_COPIES, op, op->end_ns - op->start_ns, op->name);
    else if (op->kind == RTL_OP_COPY && op->direction != RTL_COPY_DEVICE_TO_DEVICE)
        blame(checker, RTL_BLOCKING_COPIES, op, HIDES_OP, op->name);
}

static bool is_short(const struct checker *checker, const struct rtl_op *op)
{
    return op->kind == RTL_OP_KERNEL && op->end_ns - op->start_ns < SHORT_NS &&
           checker_covers(checker, op->start_ns, op->end_ns) &&
           !checker->dag->ops[index_of(checker, op)].is_collective;
}

/* Fused, a run is taken to last as long as its longest kernel. Late launches are another rule's. */
static void find_short_runs(struct checker *checker, const struct lane *lane)
{
    for (size_t first = 0, end; first < lane->count; first = RTL_MAX(end, first + 1)) {
        const struct rtl_op *longest = lane->ops[first];
        for (end = first; end < lane->count && is_short(checker, lane->ops[end]); end++)
            if (lane->ops[end]->end_ns - lane->ops[end]->start_ns >
                longest->end_ns - longest->start_ns)
                longest = lane->ops[end];
        for (size_t at = first; end - first >= LEAST_RUN && at < end; at++) {
            const struct rtl_op *op = lane->ops[at];
            const struct rtl_dependency *gap =
                rtl_cause_of(checker->dag, rtl_op_start(index_of(checker, op)));
            blame(checker, RTL_SHORT_KERNELS, op, op == longest ? 0 : op->end_ns - op->start_ns,
                  op->name);
            if (at > first && gap && gap->kind == RTL_IN_STREAM && gap->ns > 0 &&
                checker->gaps_are_idle && rtl_time_class_of(checker->dag, gap) == RTL_TIME_LAUNCH)
                checker_save(checker, RTL_SHORT_KERNELS, gap, RTL_MIN(gap->ns, SHORT_NS));
        }
    }
}

static double workgroups_of(const struct rtl_shape *shape, double *items)
{
    double groups = 1;
    *items = 1;
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t grid = RTL_MAX(shape->grid[axis], (uint64_t)1),
                       size = RTL_MAX(shape->workgroup[axis], 1U), along = (grid - 1) / size + 1;
        groups *= (double)along;
        *items *= (double)grid;
    }
    return shape->grid[0] && shape->workgroup[0] ? groups : 0;
}

/* Returns the time that its launch wastes. Only one that runs alone could use more of the GPU. */
static int64_t check_launch(struct checker *checker, const struct rtl_op *op, int64_t alone_ns,
                            double bytes_per_ns)
{
    const struct rtl_shape *shape = &checker->trace->shapes.items[op->shape];
    const uint32_t units = checker->trace->gpus.items[rtl_op_gpu(checker->trace, op)].compute_units;
    double items;
    const double groups = workgroups_of(shape, &items);
    if (alone_ns < LONG_ENOUGH_NS || !(groups > 0))
        return 0;
    const int64_t unused_ns =
        2 * groups < units ? (int64_t)((double)alone_ns * (1 - groups / units)) : 0;
    /* Each byte is taken to be written once and read once. */
    const int64_t spilling_ns = (int64_t)RTL_MIN(2 * items * shape->scratch / bytes_per_ns,
                                                 (double)(alone_ns - unused_ns) / 2);
    blame(checker, RTL_SMALL_GRIDS, op, unused_ns, op->name);
    blame(checker, RTL_SCRATCH_SPILLS, op, spilling_ns, op->name);
    return unused_ns + spilling_ns;
}

static void check_roofline(struct checker *checker, const struct rtl_op *op, int64_t wasted_ns)
{
    const struct rtl_op_roofline *roofline =
        checker->rooflines ? &checker->rooflines[index_of(checker, op)] : NULL;
    if (!roofline || !roofline->estimate || roofline->busy_ns < LONG_ENOUGH_NS ||
        rtl_roofline_share(roofline) >= POOR_SHARE)
        return;
    const int64_t ns = (int64_t)((double)(op->end_ns - op->start_ns) *
                                 (1 - rtl_roofline_share(roofline) / REACHABLE_SHARE));
    blame(checker, RTL_BELOW_ROOFLINE, op, RTL_MAX(ns - wasted_ns, 0), roofline->operator_name);
}

void check_work(struct checker *checker, const struct lane *lane)
{
    const struct rtl_trace *trace = checker->trace;
    const struct rtl_gpu *gpu = &trace->gpus.items[lane->gpu];
    struct rtl_peaks peaks;
    const bool is_known =
        rtl_peaks_of_gpu(rtl_trace_text(trace, gpu->product),
                         rtl_trace_text(trace, gpu->architecture), gpu->compute_units, &peaks);
    const double bytes_per_ns =
        is_known && peaks.memory_gbps > 0 ? peaks.memory_gbps : USUAL_MEMORY_GBPS;
    int64_t busy_until_ns = lane->ops[0]->start_ns;
    for (size_t i = 0; i < lane->count;
         busy_until_ns = RTL_MAX(busy_until_ns, lane->ops[i]->end_ns), i++) {
        const struct rtl_op *op = lane->ops[i];
        const int64_t alone_ns =
            RTL_MIN(op->end_ns, i + 1 < lane->count ? lane->ops[i + 1]->start_ns : op->end_ns) -
            RTL_MAX(op->start_ns, busy_until_ns);
        if (!checker_covers(checker, op->start_ns, op->end_ns))
            continue;
        if (lane->gpu == checker->dag->steps.gpu)
            checker->findings->busy_ns +=
                RTL_MAX(op->end_ns - RTL_MAX(op->start_ns, busy_until_ns), 0);
        if (op->kind != RTL_OP_KERNEL || checker->dag->ops[index_of(checker, op)].is_collective)
            check_transfer(checker, op);
        else
            check_roofline(checker, op, check_launch(checker, op, alone_ns, bytes_per_ns));
    }
    find_short_runs(checker, lane);
}
