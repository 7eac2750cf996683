/* Each gap between a GPU's work is attributed to what the launching thread did meanwhile. */
#include "analysis/findings/checker.h"
#include "model/memory.h"

#define DISPATCH_NS (3 * MICROSECOND) /* the GPU's own gap between two kernels */
#define LATENCY_NS (30 * MICROSECOND) /* from a launch to its kernel, on an idle GPU */
#define LONG_GAP_NS (200 * MICROSECOND)

enum hold { NO_HOLD, WAITS, COPIES, ALLOCATES };

static enum hold hold_of(const struct rtl_trace *trace, const struct rtl_slice *slice)
{
    const char *name = rtl_trace_text(trace, slice->name);
    if (!rtl_is_runtime_call(slice))
        return slice->kind == RTL_SLICE_OTHER &&
                       strcmp(rtl_trace_text(trace, slice->category), RTL_ALLOCATION_CATEGORY) == 0
                   ? ALLOCATES
                   : NO_HOLD;
    if (strstr(name, "Synchronize"))
        return WAITS;
    if (strstr(name, "Async"))
        return NO_HOLD;
    if (strstr(name, "Memcpy"))
        return COPIES;
    return strstr(name, "alloc") || strstr(name, "Alloc") || strstr(name, "Free") ||
                   strstr(name, "HostRegister")
               ? ALLOCATES
               : NO_HOLD;
}

static int by_thread_and_start(const void *left, const void *right)
{
    const struct rtl_slice *a = *(const struct rtl_slice *const *)left,
                           *b = *(const struct rtl_slice *const *)right;
    return a->thread != b->thread       ? RTL_ORDER(a->thread, b->thread)
           : a->start_ns != b->start_ns ? RTL_ORDER(a->start_ns, b->start_ns)
                                        : RTL_ORDER(b->end_ns, a->end_ns);
}

bool checker_list_holds(struct checker *checker)
{
    const struct rtl_trace *trace = checker->trace;
    size_t kept = 0;
    if (!(checker->holds.items = calloc(trace->slices.count + 1, sizeof(void *))))
        return false;
    const struct rtl_slice **holds = checker->holds.items;
    for (size_t i = 0; i < trace->slices.count; i++) {
        checker->findings->has_calls |= rtl_is_runtime_call(&trace->slices.items[i]);
        if (hold_of(trace, &trace->slices.items[i]))
            holds[checker->holds.count++] = &trace->slices.items[i];
    }
    rtl_sort((void *)holds, checker->holds.count, sizeof(void *), by_thread_and_start);
    for (size_t i = 0; i < checker->holds.count; i++)
        if (!kept || holds[kept - 1]->thread != holds[i]->thread ||
            holds[kept - 1]->end_ns <= holds[i]->start_ns)
            holds[kept++] = holds[i];
    checker->holds.count = kept;
    return true;
}

int64_t checker_queued_part(const struct checker *checker, const struct rtl_op *next,
                            int64_t idle_from_ns)
{
    const size_t call = checker->calls[next - checker->trace->ops.items];
    const int64_t gap_ns = RTL_MAX(next->start_ns - idle_from_ns, 0);
    if (gap_ns <= DISPATCH_NS)
        return gap_ns;
    if (!(next->flags & RTL_OP_HAS_LAUNCH))
        return 0;
    const struct rtl_slice *launch = call ? &checker->trace->slices.items[call - 1] : NULL;
    const int64_t launched_ns =
        launch && launch->kind == RTL_SLICE_CALL ? launch->end_ns : next->launch_ns;
    return RTL_MIN(gap_ns, RTL_MAX(next->start_ns - launched_ns, LATENCY_NS) - LATENCY_NS);
}

struct gap {
    struct checker *checker;
    struct rtl_gpu_idle *idle;
    const struct rtl_op *before, *next;
    int64_t start_ns, end_ns; /* of the part that the host answers for */
    int64_t left_ns;
};

static void blame(struct gap *gap, enum rtl_idle_cause cause, enum rtl_rule rule, int64_t ns,
                  rtl_str culprit)
{
    ns = RTL_MIN(RTL_MAX(ns, 0), gap->left_ns);
    gap->left_ns -= ns;
    gap->idle->ns[cause] += ns;
    rtl_findings_note(
        gap->checker->findings, rule,
        (struct rtl_case){ns, gap->start_ns, gap->next->start_ns, gap->idle->gpu, culprit});
}

/* The first of the thread's that ends after the time. */
static size_t first_hold(const struct checker *checker, uint32_t thread, int64_t time_ns)
{
    size_t first = 0;
    for (size_t end = checker->holds.count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        const struct rtl_slice *hold = checker->holds.items[middle];
        if (hold->thread != thread ? hold->thread < thread : hold->end_ns <= time_ns)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static void blame_holds(struct gap *gap)
{
    const struct checker *checker = gap->checker;
    const uint32_t thread = gap->next->thread;
    const struct rtl_slice *wait = NULL;
    for (size_t i = first_hold(checker, thread, gap->start_ns - DISPATCH_NS);
         i < checker->holds.count; i++) {
        const struct rtl_slice *call = checker->holds.items[i];
        if (call->thread != thread || call->start_ns >= gap->end_ns)
            break;
        const enum hold hold = hold_of(checker->trace, call);
        const int64_t inside_ns =
            RTL_MIN(call->end_ns, gap->end_ns) - RTL_MAX(call->start_ns, gap->start_ns);
        if (hold == ALLOCATES)
            blame(gap, RTL_IDLE_ALLOCATION, RTL_ALLOCATION_IN_LOOP, inside_ns, call->name);
        else if (hold == COPIES)
            blame(gap, RTL_IDLE_COPIES,
                  is_tiny_copy(gap->before) || is_tiny_copy(gap->next) ? RTL_TINY_COPIES
                                                                       : RTL_BLOCKING_COPIES,
                  inside_ns, call->name);
        if (hold == WAITS ? !wait : hold == COPIES && call->start_ns < gap->start_ns)
            wait = call;
    }
    if (!wait)
        return;
    /* Without the wait, the host would have been ahead by as long as it waited. */
    const int64_t waited_ns = hold_of(checker->trace, wait) == WAITS
                                  ? wait->end_ns - wait->start_ns
                                  : gap->before->start_ns - wait->start_ns;
    if (hold_of(checker->trace, wait) == WAITS || waited_ns > LATENCY_NS)
        blame(gap, RTL_IDLE_SYNCHRONISATION, RTL_SYNCHRONISATION, waited_ns, wait->name);
}

/* The innermost slice that holds most of the gap. */
static rtl_str host_work_in(const struct gap *gap)
{
    const int64_t quarter_ns = (gap->end_ns - gap->start_ns) / 4;
    const struct rtl_slice *slice =
        rtl_nesting_holding(&gap->checker->host_work, gap->next->thread, gap->start_ns + quarter_ns,
                            gap->end_ns - quarter_ns);
    return slice ? slice->name : 0;
}

static void explain_gap(struct checker *checker, struct rtl_gpu_idle *idle,
                        const struct rtl_op *before, const struct rtl_op *next)
{
    const int64_t start_ns = before->end_ns, length_ns = next->start_ns - start_ns;
    idle->idle_ns += length_ns;
    if (!checker->gaps_are_idle || !checker_covers(checker, start_ns, next->start_ns)) {
        idle->ns[checker->gaps_are_idle ? RTL_IDLE_OUTSIDE_STEPS : RTL_IDLE_UNRECORDED] +=
            length_ns;
        return;
    }
    const int64_t queued_ns = checker_queued_part(checker, next, start_ns);
    struct gap gap = {
        checker, idle, before, next, start_ns, next->start_ns - queued_ns, length_ns - queued_ns};
    idle->ns[RTL_IDLE_QUEUED] += queued_ns;
    if (queued_ns >= LONG_GAP_NS)
        rtl_findings_note(
            checker->findings, RTL_STALLED_LAUNCHES,
            (struct rtl_case){queued_ns, gap.end_ns, next->start_ns, idle->gpu, next->name});
    if (!gap.left_ns)
        return;
    blame_holds(&gap);
    if (gap.left_ns >= LONG_GAP_NS)
        blame(&gap, RTL_IDLE_HOST, RTL_HOST_GAPS, gap.left_ns, host_work_in(&gap));
    else if (is_tiny_copy(next))
        blame(&gap, RTL_IDLE_COPIES, RTL_TINY_COPIES, gap.left_ns, next->name);
    else
        blame(&gap, RTL_IDLE_LAUNCHES, RTL_LAUNCH_BOUND, gap.left_ns, next->name);
}

void check_idle(struct checker *checker, const struct lane *lane, struct rtl_gpu_idle *idle)
{
    const struct rtl_op *latest = lane->ops[0];
    for (size_t i = 1; i < lane->count; i++) {
        if (lane->ops[i]->start_ns > latest->end_ns)
            explain_gap(checker, idle, latest, lane->ops[i]);
        if (lane->ops[i]->end_ns >= latest->end_ns)
            latest = lane->ops[i];
    }
    idle->span_ns = latest->end_ns - lane->ops[0]->start_ns;
}
