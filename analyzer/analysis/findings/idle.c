/* Each gap between a GPU's work is put down to what the launching thread did meanwhile. */
#include "analysis/findings/checker.h"

#define DISPATCH_NS (3 * RTL_MICROSECOND) /* the GPU's own gap between two kernels */
#define LATENCY_NS (30 * RTL_MICROSECOND) /* from a launch to its kernel, on an idle GPU */

struct gap {
    struct rtl_gpu_idle *idle;
    int64_t start_ns, end_ns; /* of the part that the host answers for */
    int64_t left_ns;
};

static void put_down(struct gap *gap, enum rtl_idle_cause cause, int64_t ns)
{
    ns = RTL_MIN(RTL_MAX(ns, 0), gap->left_ns);
    gap->left_ns -= ns;
    gap->idle->ns[cause] += ns;
}

/* Goes back through the thread's calls from the launch, which is 1 + an index. */
static void put_down_to_calls(const struct rtl_dag *dag, struct gap *gap, uint32_t launch,
                              const struct rtl_op *before)
{
    enum { MOST_CALLS = 256 };
    int64_t waited_ns = 0;
    for (uint32_t at = launch;
         at && launch - at < MOST_CALLS &&
         dag->calls.items[at - 1].thread == dag->calls.items[launch - 1].thread;
         at--) {
        const enum rtl_call_role role = dag->calls.items[at - 1].role;
        const int64_t *times = &dag->times.items[rtl_call_start(dag, at - 1)];
        if (times[1] <= gap->start_ns - DISPATCH_NS)
            break;
        if (times[0] >= gap->end_ns || !dag->calls.items[at - 1].slice)
            continue;
        if (role == RTL_CALL_ALLOCATES || role == RTL_CALL_COPIES)
            put_down(gap, role == RTL_CALL_COPIES ? RTL_IDLE_COPIES : RTL_IDLE_ALLOCATION,
                     RTL_MIN(times[1], gap->end_ns) - RTL_MAX(times[0], gap->start_ns));
        /* Without the wait, the host would have been ahead by as long as it waited. */
        if (role >= RTL_CALL_AWAITS_EVENT)
            waited_ns = times[1] - times[0];
        else if (role == RTL_CALL_COPIES && times[0] < gap->start_ns &&
                 before->start_ns - times[0] > LATENCY_NS)
            waited_ns = before->start_ns - times[0];
    }
    put_down(gap, RTL_IDLE_SYNCHRONISATION, waited_ns);
}

static void explain_gap(struct checker *checker, struct rtl_gpu_idle *idle,
                        const struct rtl_op *before, const struct rtl_op *next)
{
    const struct rtl_dag *dag = checker->dag;
    const uint32_t launch = dag->ops[next - dag->trace->ops.items].call;
    struct gap gap = {idle, before->end_ns, next->start_ns, next->start_ns - before->end_ns};
    idle->idle_ns += gap.left_ns;
    if (!checker->gaps_are_idle || !checker_covers(checker, gap.start_ns, gap.end_ns)) {
        put_down(&gap, checker->gaps_are_idle ? RTL_IDLE_OUTSIDE_STEPS : RTL_IDLE_UNRECORDED,
                 gap.left_ns);
        return;
    }
    put_down(&gap, RTL_IDLE_QUEUED,
             gap.left_ns <= DISPATCH_NS ? gap.left_ns
             : launch
                 ? RTL_MAX(next->start_ns - dag->times.items[rtl_call_start(dag, launch - 1) + 1],
                           LATENCY_NS) -
                       LATENCY_NS
                 : 0);
    gap.end_ns = gap.start_ns + gap.left_ns;
    if (gap.left_ns)
        put_down_to_calls(dag, &gap, launch, before);
    put_down(&gap,
             gap.left_ns >= RTL_LONG_GAP_NS ? RTL_IDLE_HOST
             : is_tiny_copy(next)           ? RTL_IDLE_COPIES
                                            : RTL_IDLE_LAUNCHES,
             gap.left_ns);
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
