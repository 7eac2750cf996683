/* The host's side: the calls of each thread in order, and where one thread hands over to another.
 */
#include "analysis/dag/builder.h"

/* An index past the slices is that of an op, which stands for its launch. */
static bool list_events(struct rtl_dag *dag, struct rtl_keyed *events, size_t *count)
{
    struct rtl_trace *trace = dag->trace;
    for (uint32_t i = 0; i < trace->slices.count; i++) {
        const enum rtl_call_role role = rtl_call_role_of(trace, &trace->slices.items[i]);
        dag->has_waits |= role >= RTL_CALL_AWAITS_EVENT || role == RTL_CALL_COPIES;
        if (role)
            events[(*count)++] = (struct rtl_keyed){trace->slices.items[i].start_ns, i};
    }
    for (uint32_t i = 0; i < trace->ops.count; i++)
        if (trace->ops.items[i].flags & RTL_OP_HAS_LAUNCH &&
            trace->ops.items[i].kind != RTL_OP_OTHER)
            events[(*count)++] = (struct rtl_keyed){trace->ops.items[i].launch_ns,
                                                    (uint32_t)trace->slices.count + i};
    if (!rtl_sort_keyed(events, *count))
        return false;
    for (size_t i = 0; i < *count; i++) {
        const uint32_t index = events[i].index;
        events[i].key = index < trace->slices.count
                            ? trace->slices.items[index].thread
                            : trace->ops.items[index - trace->slices.count].thread;
    }
    return rtl_sort_keyed(events, *count);
}

/*
 * Where no wait is on record: a thread that is silent for long, until all its work has ended, is
 * taken to have waited for that. `last` is 1 + the op of that work that ends last.
 */
static bool infer_wait(struct rtl_dag *dag, uint32_t thread, uint32_t last, int64_t until_ns)
{
    const int64_t start_ns = dag->times.items[dag->times.count - 1],
                  end_ns = dag->trace->ops.items[last - 1].end_ns;
    const struct rtl_dependency edge = {0, rtl_op_start(last - 1) + 1,
                                        (rtl_point)dag->times.count + 1, RTL_AWAITED};
    return end_ns > until_ns || end_ns - RTL_LONG_GAP_NS < start_ns ||
           (RTL_PUSH(&dag->calls, (struct rtl_dag_call){thread, .role = RTL_CALL_AWAITS_DEVICE}) &&
            RTL_PUSH(&dag->times, start_ns) && RTL_PUSH(&dag->times, end_ns) &&
            RTL_PUSH(&dag->edges, edge));
}

/* What begins within a call is a part of it. `last` is kept for infer_wait. */
static bool add_event(struct rtl_dag *dag, struct rtl_keyed event, uint32_t *last)
{
    struct rtl_trace *trace = dag->trace;
    const struct rtl_slice *slice =
        event.index < trace->slices.count ? &trace->slices.items[event.index] : NULL;
    const size_t op = event.index - trace->slices.count;
    const int64_t start_ns = slice ? slice->start_ns : trace->ops.items[op].launch_ns;
    const int64_t *end = dag->times.items + dag->times.count;
    const bool is_first =
        !dag->calls.count || dag->calls.items[dag->calls.count - 1].thread != event.key;
    *last = is_first ? 0 : *last;
    if (is_first || (start_ns >= end[-1] && start_ns > end[-2])) {
        const struct rtl_dag_call call = {(uint32_t)event.key, slice ? event.index + 1 : 0, 0,
                                          slice ? rtl_call_role_of(trace, slice)
                                                : RTL_CALL_LAUNCHES};
        dag->has_calls |= slice && slice->kind == RTL_SLICE_CALL;
        if ((*last && !dag->has_waits && !infer_wait(dag, call.thread, *last, start_ns)) ||
            !RTL_PUSH(&dag->calls, call) || !RTL_PUSH(&dag->times, start_ns) ||
            !RTL_PUSH(&dag->times, slice ? slice->end_ns : start_ns))
            return false;
    }
    struct rtl_dag_call *call = &dag->calls.items[dag->calls.count - 1];
    if (!slice) {
        dag->ops[op].call = (uint32_t)dag->calls.count;
        call->op = call->op ? call->op : (uint32_t)op + 1;
        if (!*last || trace->ops.items[op].end_ns > trace->ops.items[*last - 1].end_ns)
            *last = (uint32_t)op + 1;
    }
    return true;
}

void dag_list_calls(struct dag_builder *builder)
{
    struct rtl_dag *dag = builder->dag;
    struct rtl_keyed *events =
        malloc((builder->trace->slices.count + builder->trace->ops.count + 1) * sizeof *events);
    size_t count = 0;
    uint32_t last = 0;
    bool ok = events && list_events(dag, events, &count);
    for (size_t i = 0; ok && i < count; i++)
        ok = add_event(dag, events[i], &last);
    free(events);
    ok = (events = ok ? malloc((dag->calls.count + 1) * sizeof *events) : NULL) != NULL;
    for (uint32_t i = 0; ok && i < dag->calls.count; i++)
        events[i] = (struct rtl_keyed){dag->times.items[rtl_call_start(dag, i)], i};
    ok = ok && rtl_sort_keyed(events, dag->calls.count) &&
         (builder->calls_by_start =
              malloc((dag->calls.count + 1) * sizeof *builder->calls_by_start));
    for (size_t i = 0; ok && i < dag->calls.count; i++)
        builder->calls_by_start[i] = events[i].index;
    builder->trace->out_of_memory |= !ok;
    free(events);
}

/* The calls that one thread makes while the others of its device make none. */
struct turn {
    uint32_t first, last, count;
};

static bool has_earlier(const struct rtl_dag *dag, uint32_t call)
{
    return call && dag->calls.items[call - 1].thread == dag->calls.items[call].thread;
}

/* Threads that run side by side have short turns, and none is idle for much longer than its own. */
static void link_turns(struct dag_builder *builder, struct turn before, struct turn turn)
{
    enum { LEAST_CALLS = 4 };
    const struct rtl_dag *dag = builder->dag;
    if (!before.count || !turn.count)
        return;
    const rtl_point from = rtl_call_start(dag, before.last) + 1,
                    to = rtl_call_start(dag, turn.first);
    const int64_t *times = dag->times.items, delay_ns = times[to] - times[from];
    if (delay_ns >= 0 && (!has_earlier(dag, turn.first) ||
                          (RTL_MAX(before.count, turn.count) >= LEAST_CALLS &&
                           times[rtl_call_start(dag, before.first)] >= times[to - 1] &&
                           times[from] - times[rtl_call_start(dag, before.first)] > delay_ns / 8)))
        dag_add_edge(builder, RTL_HANDED_OVER, from, to);
}

static void link_hand_overs(struct dag_builder *builder)
{
    const struct rtl_dag *dag = builder->dag;
    struct turn(*turns)[2] = calloc(builder->devices.count + 1, sizeof *turns);
    builder->trace->out_of_memory |= !turns;
    for (size_t i = 0; turns && i < dag->calls.count; i++) {
        const uint32_t call = builder->calls_by_start[i], thread = dag->calls.items[call].thread;
        struct turn *turn = &turns[builder->thread_devices[thread]][1];
        if (!builder->thread_devices[thread])
            continue;
        if (!turn->count || dag->calls.items[turn->last].thread != thread) {
            link_turns(builder, turn[-1], *turn);
            turn[-1] = *turn;
            *turn = (struct turn){.first = call};
        }
        turn->last = call;
        turn->count++;
    }
    for (size_t i = 1; turns && i <= builder->devices.count; i++)
        link_turns(builder, turns[i][0], turns[i][1]);
    free(turns);
}

void dag_link_threads(struct dag_builder *builder)
{
    const struct rtl_dag *dag = builder->dag;
    for (uint32_t call = 0; call < dag->calls.count; call++) {
        const rtl_point start = rtl_call_start(dag, call);
        if (has_earlier(dag, call))
            dag_add_edge(builder, RTL_ON_THREAD, start - 1, start);
        dag_add_edge(builder, RTL_IN_CALL, start, start + 1);
    }
    link_hand_overs(builder);
}
