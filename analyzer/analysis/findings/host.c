/* The rules on what the host does, and on the gaps before work. */
#include "analysis/findings/checker.h"

static const struct rtl_op *op_of(const struct checker *checker, const struct rtl_dag_call *call)
{
    return call->op ? &checker->trace->ops.items[call->op - 1] : NULL;
}

static rtl_str name_of_doing(struct checker *checker, struct rtl_doing doing)
{
    return doing.operator_name ? doing.operator_name
           : doing.line        ? rtl_line_name(checker->trace, doing.line)
                               : doing.range;
}

/* "hipStreamSynchronize in aten::item at train.py:12 in step" */
static rtl_str name_of_call(struct checker *checker, const struct rtl_dag_call *call)
{
    struct rtl_trace *trace = checker->trace;
    const struct rtl_doing doing = rtl_doing_of_call(&checker->path, call);
    return rtl_trace_format(
        trace, "%s%s%s%s%s", rtl_trace_text(trace, rtl_dag_call_name(checker->dag, call)),
        doing.operator_name ? " in " : "", rtl_trace_text(trace, doing.operator_name),
        doing.line ? " at " : "", rtl_trace_text(trace, rtl_line_name(trace, doing.line)));
}

/* A short gap in no operator goes by the kernel after it, and a long one by the line or range. */
static void blame_gap(struct checker *checker, enum rtl_rule rule,
                      const struct rtl_dependency *edge)
{
    const struct rtl_dag_call *call = rtl_call_at(checker->dag, edge->to);
    const struct rtl_op *op = op_of(checker, call);
    const int64_t end_ns = checker->dag->times.items[edge->to];
    checker_save(checker, rule, edge, edge->ns);
    if (!checker_is_on_path(checker, edge))
        return;
    const uint32_t line = rtl_doing_of_call(&checker->path, call).line;
    checker_add_case(checker, rule, checker_case_of(checker, edge, edge->ns));
    for (int64_t at = checker->dag->times.items[edge->from]; at < end_ns;) {
        struct rtl_stretch part =
            rtl_next_stretch(&checker->path.stretches, call->thread, &at, end_ns);
        const bool goes_by_kernel = rule == RTL_LAUNCH_BOUND && op && !part.doing.operator_name &&
                                    !part.doing.line && !line;
        part.doing.line = part.doing.line || part.doing.range ? part.doing.line : line;
        checker->findings->traits |=
            part.doing.operator_name || part.doing.line ? RTL_NAMES_HOST_WORK : 0;
        checker_add_part(checker, &checker->findings->all[rule].culprits,
                         goes_by_kernel ? op->name : name_of_doing(checker, part.doing),
                         part.end_ns - part.start_ns);
    }
}

static enum rtl_rule rule_of_call(const struct checker *checker, const struct rtl_dag_call *call)
{
    const struct rtl_op *op = op_of(checker, call);
    if (call->role == RTL_CALL_ALLOCATES)
        return RTL_ALLOCATION_IN_LOOP;
    if (call->role >= RTL_CALL_AWAITS_EVENT)
        return RTL_SYNCHRONISATION;
    if (op && is_tiny_copy(op))
        return RTL_TINY_COPIES;
    if (call->role == RTL_CALL_COPIES || call->role == RTL_CALL_COPIES_LATER)
        return op && op->direction == RTL_COPY_DEVICE_TO_DEVICE ? RTL_LAUNCH_BOUND
                                                                : RTL_BLOCKING_COPIES;
    return RTL_LAUNCH_BOUND;
}

static void check_call(struct checker *checker, const struct rtl_dependency *edge)
{
    const struct rtl_dag_call *call = rtl_call_at(checker->dag, edge->to);
    const enum rtl_rule rule = rule_of_call(checker, call);
    const bool is_on_path = checker_is_on_path(checker, edge), is_wait = edge->kind == RTL_AWAITED;
    const int64_t call_ns =
        checker->dag->times.items[edge->to] - checker->dag->times.items[edge->to - 1];
    /* A wait that is only inferred is nothing to accuse the program of. */
    if (rule == RTL_LAUNCH_BOUND || (rule == RTL_SYNCHRONISATION && !(is_wait && call->slice))) {
        if (rule == RTL_LAUNCH_BOUND && !is_wait && call->role != RTL_CALL_LAUNCHES_GRAPH)
            checker_save(checker, rule, edge, edge->ns);
        return;
    }
    /* Reading one number back is a wait, more than it is a copy. */
    const bool reads_back = is_wait && rule == RTL_TINY_COPIES &&
                            op_of(checker, call)->direction == RTL_COPY_DEVICE_TO_HOST;
    const enum rtl_rule rules[] = {rule, RTL_SYNCHRONISATION};
    for (int i = 0; i <= reads_back; i++) {
        checker_save(checker, rules[i], edge, is_wait ? REMOVES_EDGE : edge->ns);
        /* A large copy goes by its own name, and work.c blames that. */
        if (!is_on_path || (rules[i] == RTL_BLOCKING_COPIES && call->op))
            continue;
        checker_add_case_of(checker, rules[i], checker_case_of(checker, edge, call_ns),
                            name_of_call(checker, call));
    }
}

static void check_delay(struct checker *checker, const struct rtl_dependency *edge)
{
    const struct rtl_op *op = rtl_op_at(checker->dag, edge->to);
    const enum rtl_time_class time_class = rtl_time_class_of(checker->dag, edge);
    const int64_t extra_ns = edge->ns - RTL_MIN(edge->ns, checker->dag->usual_ns[edge->kind]);
    if (time_class == RTL_TIME_UNTRACED)
        checker_blame(checker, RTL_STALLED_LAUNCHES, edge, extra_ns, op->name);
    else if (time_class == RTL_TIME_HOST)
        checker_blame(checker,
                      extra_ns >= RTL_LONG_GAP_NS ? RTL_HOST_GAPS
                      : is_tiny_copy(op)          ? RTL_TINY_COPIES
                                                  : RTL_LAUNCH_BOUND,
                      edge, extra_ns, extra_ns >= RTL_LONG_GAP_NS ? 0 : op->name);
    else if (op->kind == RTL_OP_COPY &&
             (is_tiny_copy(op) || op->direction != RTL_COPY_DEVICE_TO_DEVICE))
        checker_save(checker, is_tiny_copy(op) ? RTL_TINY_COPIES : RTL_BLOCKING_COPIES, edge,
                     RTL_MAX(edge->ns, 0));
}

void check_host(struct checker *checker)
{
    const struct rtl_dag *dag = checker->dag;
    for (const struct rtl_dependency *edge = dag->edges.items;
         edge < dag->edges.items + dag->edges.count; edge++) {
        const int64_t end_ns = dag->times.items[edge->to];
        if (edge->kind >= RTL_IN_OP || !checker_covers(checker, end_ns, end_ns) ||
            (edge->kind != RTL_AWAITED &&
             (edge->ns <= 0 || end_ns - edge->ns < checker->findings->start_ns)))
            continue;
        const struct rtl_dag_call *call = rtl_call_at(dag, edge->to);
        if (!call)
            check_delay(checker, edge);
        else if (!rtl_is_host_gap(edge))
            check_call(checker, edge);
        else if (edge->ns < RTL_LONG_GAP_NS && rule_of_call(checker, call) == RTL_TINY_COPIES)
            checker_save(checker, RTL_TINY_COPIES, edge, edge->ns);
        else
            blame_gap(checker, edge->ns >= RTL_LONG_GAP_NS ? RTL_HOST_GAPS : RTL_LAUNCH_BOUND,
                      edge);
    }
}
