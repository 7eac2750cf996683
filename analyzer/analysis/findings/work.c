/* The rules on what a GPU does while it is busy. */
#include "analysis/collective.h"
#include "analysis/findings/checker.h"
#include "analysis/intervals.h"
#include "analysis/operators/peaks.h"

#include <stdlib.h>

#define SHORT_NS (10 * MICROSECOND)
#define LONG_ENOUGH_NS (20 * MICROSECOND) /* for more than its fixed cost to matter */
#define USUAL_MEMORY_GBPS 2000

enum { LEAST_RUN = 8 };

struct busy {
    RTL_ARRAY(struct rtl_interval) list;
};

bool checker_is_collective(struct checker *checker, const struct rtl_op *op)
{
    uint64_t *verdict =
        op->kind == RTL_OP_KERNEL ? rtl_map_at(&checker->collectives, op->name) : NULL;
    if (verdict && !*verdict)
        *verdict = 1 + rtl_is_collective(rtl_trace_text(checker->trace, op->name));
    return verdict && *verdict == 2;
}

static void note(struct checker *checker, const struct lane *lane, enum rtl_rule rule,
                 const struct rtl_op *op, int64_t ns)
{
    rtl_findings_note(checker->findings, rule,
                      (struct rtl_case){ns, op->start_ns, op->end_ns, lane->gpu, op->name});
}

static enum rtl_rule rule_for_transfer(struct checker *checker, const struct rtl_op *op)
{
    if (checker_is_collective(checker, op))
        return RTL_EXPOSED_COMMUNICATION;
    if (is_tiny_copy(op))
        return RTL_TINY_COPIES;
    return op->kind == RTL_OP_COPY && op->direction != RTL_COPY_DEVICE_TO_DEVICE
               ? RTL_BLOCKING_COPIES
               : RTL_RULES;
}

/* Time in which transfers overlap each other counts once. */
static void find_exposed_transfers(struct checker *checker, const struct lane *lane)
{
    struct busy computing = {0};
    int64_t counted_until_ns = checker->findings->start_ns;
    for (size_t i = 0; i < lane->count; i++) {
        const struct rtl_op *op = lane->ops[i];
        struct rtl_interval *last =
            computing.list.count ? &computing.list.items[computing.list.count - 1] : NULL;
        if (rule_for_transfer(checker, op) != RTL_RULES)
            continue;
        if (last && op->start_ns <= last->end)
            last->end = RTL_MAX(last->end, op->end_ns);
        else
            checker->findings->out_of_memory |=
                !RTL_PUSH(&computing.list, (struct rtl_interval){op->start_ns, op->end_ns});
    }
    for (size_t i = 0; i < lane->count; i++) {
        const struct rtl_op *op = lane->ops[i];
        const enum rtl_rule rule = rule_for_transfer(checker, op);
        const struct rtl_interval own = {RTL_MAX(op->start_ns, counted_until_ns), op->end_ns};
        if (rule == RTL_RULES || own.start >= own.end ||
            !checker_covers(checker, op->start_ns, op->end_ns))
            continue;
        note(checker, lane, rule, op,
             own.end - own.start - rtl_covered_by(computing.list.items, computing.list.count, own));
        counted_until_ns = own.end;
    }
    free(computing.list.items);
}

static bool is_short(struct checker *checker, const struct rtl_op *op)
{
    return op->kind == RTL_OP_KERNEL && op->end_ns - op->start_ns < SHORT_NS &&
           checker_covers(checker, op->start_ns, op->end_ns) && !checker_is_collective(checker, op);
}

/* Fused, a run is taken to last as long as its longest kernel. Late launches are another rule's. */
static void find_short_runs(struct checker *checker, const struct lane *lane)
{
    int64_t busy_until_ns = lane->ops[0]->start_ns;
    for (size_t first = 0, end; first < lane->count; first = end) {
        int64_t sum_ns = 0, longest_ns = 0;
        for (end = first; end < lane->count && is_short(checker, lane->ops[end]); end++) {
            const struct rtl_op *op = lane->ops[end];
            const int64_t own_ns = RTL_MAX(op->end_ns - RTL_MAX(op->start_ns, busy_until_ns), 0);
            sum_ns +=
                own_ns + (end > first && checker->gaps_are_idle
                              ? RTL_MIN(checker_queued_part(checker, op, busy_until_ns), SHORT_NS)
                              : 0);
            longest_ns = RTL_MAX(longest_ns, own_ns);
            busy_until_ns = RTL_MAX(busy_until_ns, op->end_ns);
        }
        if (end - first >= LEAST_RUN)
            rtl_findings_note(checker->findings, RTL_SHORT_KERNELS,
                              (struct rtl_case){sum_ns - longest_ns, lane->ops[first]->start_ns,
                                                lane->ops[end - 1]->end_ns, lane->gpu,
                                                lane->ops[first]->name});
        if (end == first) {
            busy_until_ns = RTL_MAX(busy_until_ns, lane->ops[first]->end_ns);
            end++;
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

static void find_poor_launches(struct checker *checker, const struct lane *lane)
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
        const struct rtl_shape *shape = &trace->shapes.items[op->shape];
        const int64_t alone_ns =
            RTL_MIN(op->end_ns, i + 1 < lane->count ? lane->ops[i + 1]->start_ns : op->end_ns) -
            RTL_MAX(op->start_ns, busy_until_ns);
        if (op->kind != RTL_OP_KERNEL || alone_ns < LONG_ENOUGH_NS ||
            !checker_covers(checker, op->start_ns, op->end_ns) ||
            checker_is_collective(checker, op))
            continue;
        double items;
        const double groups = workgroups_of(shape, &items);
        const int64_t unused_ns =
            groups > 0 && 2 * groups < gpu->compute_units
                ? (int64_t)((double)alone_ns * (1 - groups / gpu->compute_units))
                : 0;
        /* Each byte is taken to be written once and read once. */
        const int64_t spilling_ns =
            groups > 0 ? (int64_t)RTL_MIN(2 * items * shape->scratch / bytes_per_ns,
                                          (double)(alone_ns - unused_ns) / 2)
                       : 0;
        note(checker, lane, RTL_SMALL_GRIDS, op, unused_ns);
        note(checker, lane, RTL_SCRATCH_SPILLS, op, spilling_ns);
        checker->findings->claimed_of_op[op - trace->ops.items] = unused_ns + spilling_ns;
    }
}

void check_work(struct checker *checker, const struct lane *lane)
{
    find_exposed_transfers(checker, lane);
    find_short_runs(checker, lane);
    find_poor_launches(checker, lane);
}
