/* Marks the critical path in a trace. */
#include "rewrite/marks.h"

#include "analysis/dag/path.h"
#include "model/links.h"
#include "model/scan.h"

struct marking {
    struct rtl_trace *trace;
    RTL_ARRAY(struct rtl_path_part) parts;
};

static void keep_part(void *context, const struct rtl_path_part *part)
{
    struct marking *marking = context;
    marking->trace->out_of_memory |= !RTL_PUSH(&marking->parts, *part);
}

static void mark_op(struct rtl_trace *trace, struct rtl_op *op)
{
    const rtl_str key = rtl_trace_string(trace, "critical");
    if (rtl_trace_find_arg(trace, op->args, op->arg_count, "critical") ||
        op->arg_count == UINT16_MAX)
        return;
    struct rtl_arg *args = rtl_arena_alloc(&trace->arena, (op->arg_count + 1U) * sizeof *args);
    trace->out_of_memory |= !args;
    for (size_t i = 0; args && i <= op->arg_count; i++)
        args[i] =
            i < op->arg_count ? op->args[i] : (struct rtl_arg){key, RTL_ARG_INT, .integer = 1};
    op->args = args ? args : op->args;
    op->arg_count += args != NULL;
}

static uint32_t add_track(struct rtl_trace *trace)
{
    int64_t pid = 0;
    for (size_t i = 0; i < trace->processes.count; i++)
        pid = RTL_MAX(pid, RTL_MIN(trace->processes.items[i].pid, INT32_MAX - 1));
    const uint32_t thread = rtl_trace_thread(trace, pid + 1, pid + 1);
    trace->threads.items[thread].name =
        trace->processes.items[trace->threads.items[thread].process].name =
            rtl_trace_string(trace, "Critical path");
    return thread;
}

static bool add_part(struct rtl_trace *trace, uint32_t thread, const struct rtl_path_part *part,
                     struct rtl_error *err)
{
    const bool is_running = part->edge && part->edge->kind >= RTL_IN_OP;
    const rtl_str name = is_running ? part->name : part->doing.operator_name;
    if (is_running && part->time_class != RTL_TIME_WAITING)
        mark_op(trace, &trace->ops.items[part->op - 1]);
    const struct rtl_slice slice = {
        part->start_ns, part->end_ns,
        .name = rtl_trace_format(trace, "%s%s%s", rtl_time_class_names[part->time_class],
                                 name ? ": " : "", rtl_trace_text(trace, name)),
        .category = rtl_trace_string(trace, "critical_path"), .thread = thread};
    return rtl_trace_add_slice(trace, &slice, err);
}

bool rtl_mark_critical_path(struct rtl_trace *trace, struct rtl_error *err)
{
    struct rtl_dag dag = {0};
    struct marking marking = {.trace = trace};
    struct rtl_path path = {&dag, keep_part, .context = &marking};
    bool ok = rtl_trace_load(trace, err) && rtl_link_launches(trace, err) &&
              rtl_dag_build(&dag, trace, err) && rtl_path_prepare(&path, err) &&
              (rtl_path_walk_steps(&path) || rtl_fail_memory(err)) &&
              (marking.parts.count ||
               rtl_fail(err, "%s: has no timed GPU work, and so no critical path", trace->path));
    const uint32_t thread = ok ? add_track(trace) : 0;
    for (size_t i = 0; ok && i < marking.parts.count; i++)
        ok = add_part(trace, thread, &marking.parts.items[i], err);
    free(marking.parts.items);
    rtl_path_free(&path);
    rtl_dag_free(&dag);
    return ok;
}
