/* The dependency graph of a loaded trace. */
#include "analysis/collective.h"
#include "analysis/dag/builder.h"

#define MOST_EVENTS ((size_t)1 << 28)

const char *const rtl_time_class_names[RTL_TIME_CLASSES] = {
    "host", "launch", "compute", "communication", "copy", "waiting for a rank", "untraced"};

static void describe_ops(struct rtl_dag *dag)
{
    struct rtl_trace *trace = dag->trace;
    struct rtl_map verdicts = {0};
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        uint64_t *verdict = op->kind == RTL_OP_KERNEL ? rtl_map_at(&verdicts, op->name) : NULL;
        if (verdict && !*verdict)
            *verdict = 1 + rtl_is_collective(rtl_trace_text(trace, op->name));
        dag->has_collectives |= dag->ops[i].is_collective = verdict && *verdict > 1;
        dag->ops[i].step = op->kind == RTL_OP_OTHER ? -1
                           : dag->has_steps         ? (int32_t)rtl_step_of_op(&dag->steps, op)
                                                    : 0;
        dag->has_launches |= op->kind != RTL_OP_OTHER && op->flags & RTL_OP_HAS_LAUNCH;
        dag->times.items[rtl_op_start(i)] = op->start_ns;
        dag->times.items[rtl_op_start(i) + 1] = op->end_ns;
    }
    rtl_map_free(&verdicts);
}

/* On the GPU whose work ends last. */
static bool make_one_step(struct rtl_dag *dag)
{
    const struct rtl_trace *trace = dag->trace;
    const struct rtl_op *last = NULL;
    struct rtl_step step = {0};
    for (const struct rtl_op *op = trace->ops.items; op && op < trace->ops.items + trace->ops.count;
         op++)
        last = op->kind != RTL_OP_OTHER && (!last || op->end_ns > last->end_ns) ? op : last;
    dag->steps.gpu = last ? rtl_op_gpu(trace, last) : 0;
    for (const struct rtl_op *op = trace->ops.items; op && op < trace->ops.items + trace->ops.count;
         op++)
        if (op->kind != RTL_OP_OTHER && rtl_op_gpu(trace, op) == dag->steps.gpu)
            rtl_step_work_add(&step.on_busiest, op->start_ns, op->end_ns);
    dag->steps.by_launch = false;
    if (!RTL_PUSH(&dag->steps.list, step))
        return false;
    rtl_set_periods(&dag->steps);
    return true;
}

static void free_builder(struct dag_builder *builder)
{
    for (size_t i = 0; i < builder->devices.count; i++)
        free(builder->devices.items[i].streams.items);
    void *lists[] = {builder->streams.items, builder->devices.items, builder->by_stream,
                     builder->last_to_end,   builder->by_end,        builder->calls_by_start,
                     builder->thread_devices};
    for (size_t i = 0; i < RTL_COUNT(lists); i++)
        free(lists[i]);
    rtl_strtab_free(&builder->stream_keys);
    rtl_map_free(&builder->numbered_streams);
}

/* Once it has its trace and its steps. */
static bool build(struct rtl_dag *dag, struct rtl_error *err)
{
    static void (*const stages[])(struct dag_builder * builder) = {
        dag_list_calls, dag_list_streams, dag_link_threads, dag_link_streams, dag_link_waits};
    struct rtl_trace *trace = dag->trace;
    struct dag_builder builder = {dag, .trace = trace};
    if (trace->ops.count + trace->slices.count > MOST_EVENTS)
        return rtl_fail(err,
                        "%s: has over %zu events, too many for a dependency graph; select a part",
                        trace->path, MOST_EVENTS);
    dag->has_steps = dag->steps.list.count > 0;
    if (!(dag->ops = calloc(trace->ops.count + 1, sizeof *dag->ops)) ||
        !RTL_EXTEND(&dag->times, 2 * trace->ops.count + 1) ||
        (!dag->has_steps && !make_one_step(dag)))
        return rtl_fail_memory(err);
    dag->times.count--;
    describe_ops(dag);
    for (size_t i = 0; i < RTL_COUNT(stages) && !trace->out_of_memory; i++)
        stages[i](&builder);
    const bool ok = trace->out_of_memory || dag_link_ranks(&builder, err);
    free_builder(&builder);
    if (ok && !trace->out_of_memory)
        dag_measure(dag);
    return ok && (!trace->out_of_memory || rtl_fail_memory(err));
}

bool rtl_dag_build(struct rtl_dag *dag, struct rtl_trace *trace, struct rtl_error *err)
{
    *dag = (struct rtl_dag){.trace = trace};
    return rtl_find_steps(trace, &dag->steps, err) && build(dag, err);
}

bool rtl_dag_build_on(struct rtl_dag *dag, struct rtl_trace *trace, const struct rtl_steps *steps,
                      struct rtl_error *err)
{
    *dag = (struct rtl_dag){.trace = trace, .steps = *steps};
    dag->steps.list = (__typeof__(steps->list)){0};
    for (size_t i = 0; i < steps->list.count; i++)
        if (!RTL_PUSH(&dag->steps.list, steps->list.items[i]))
            return rtl_fail_memory(err);
    return build(dag, err);
}

void rtl_dag_free(struct rtl_dag *dag)
{
    void *lists[] = {dag->steps.list.items, dag->ops,         dag->calls.items, dag->meetings.items,
                     dag->times.items,      dag->edges.items, dag->first_edges, dag->order};
    for (size_t i = 0; i < RTL_COUNT(lists); i++)
        free(lists[i]);
}

rtl_str rtl_dag_call_name(const struct rtl_dag *dag, const struct rtl_dag_call *call)
{
    return call->slice ? dag->trace->slices.items[call->slice - 1].name
                       : rtl_trace_string(dag->trace, call->op ? "launch" : "wait");
}

int64_t rtl_own_length(const struct rtl_dag *dag, const struct rtl_dependency *edge)
{
    return edge->kind == RTL_TRANSFERRED
               ? dag->meetings.items[dag->ops[edge->to / 2].meeting - 1].transfer_ns
           : edge->kind == RTL_ARRIVED ? 0
                                       : edge->ns;
}

static enum rtl_time_class class_of_call(const struct rtl_dag *dag,
                                         const struct rtl_dependency *edge)
{
    const enum rtl_call_role role = rtl_call_at(dag, edge->to)->role;
    if (role == RTL_CALL_LAUNCHES || role == RTL_CALL_LAUNCHES_GRAPH)
        return RTL_TIME_LAUNCH;
    if (role == RTL_CALL_COPIES_LATER || role == RTL_CALL_COPIES)
        return RTL_TIME_COPY;
    return role >= RTL_CALL_AWAITS_EVENT && edge->ns > RTL_LONG_GAP_NS ? RTL_TIME_UNTRACED
                                                                       : RTL_TIME_HOST;
}

/* A copy may first be staged, at some bytes a nanosecond. Any other launch takes its call's time.
 */
static enum rtl_time_class class_of_delay(const struct rtl_dag *dag,
                                          const struct rtl_dependency *edge)
{
    const struct rtl_op *op = rtl_op_at(dag, edge->to);
    const int64_t extra_ns = edge->ns - RTL_MIN(edge->ns, dag->usual_ns[edge->kind]);
    if (!dag->has_launches)
        return extra_ns > 3 * RTL_MICROSECOND ? RTL_TIME_HOST : RTL_TIME_LAUNCH;
    if (edge->kind != RTL_LAUNCHED)
        return extra_ns > RTL_LONG_GAP_NS ? RTL_TIME_UNTRACED : RTL_TIME_LAUNCH;
    if (op->kind == RTL_OP_COPY)
        return extra_ns > RTL_LONG_GAP_NS && (uint64_t)(extra_ns - RTL_LONG_GAP_NS) > op->bytes &&
                       op->flags & RTL_OP_HAS_BYTES
                   ? RTL_TIME_UNTRACED
                   : RTL_TIME_COPY;
    return op->start_ns - dag->times.items[edge->from + 1] >
                   RTL_LONG_GAP_NS + dag->usual_ns[edge->kind]
               ? RTL_TIME_UNTRACED
               : RTL_TIME_LAUNCH;
}

enum rtl_time_class rtl_time_class_of(const struct rtl_dag *dag, const struct rtl_dependency *edge)
{
    switch (edge->kind) {
    case RTL_IN_CALL:
        return class_of_call(dag, edge);
    case RTL_LAUNCHED:
    case RTL_IN_STREAM:
    case RTL_ACROSS_STREAMS:
        return class_of_delay(dag, edge);
    case RTL_IN_OP:
    case RTL_TRANSFERRED:
        return dag->ops[edge->to / 2].is_collective              ? RTL_TIME_COMMUNICATION
               : rtl_op_at(dag, edge->to)->kind == RTL_OP_KERNEL ? RTL_TIME_COMPUTE
                                                                 : RTL_TIME_COPY;
    case RTL_ARRIVED:
        return RTL_TIME_WAITING;
    default:
        return RTL_TIME_HOST;
    }
}
