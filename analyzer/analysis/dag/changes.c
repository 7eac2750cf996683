/* The changes that a replay can try. */
#include "analysis/dag/changes.h"

#include "analysis/categories.h"
#include "analysis/dag/path.h"
#include "model/fields.h"

#include <math.h>

#define GRAPH_NODE_NS RTL_MICROSECOND /* of the host's time, at most */

/* A faster host also makes its calls sooner. */
static size_t speed_up_class(struct rtl_replay *replay, enum rtl_time_class class, double factor)
{
    size_t count = 0;
    for (const struct rtl_dependency *edge = replay->dag->edges.items;
         edge < replay->dag->edges.items + replay->dag->edges.count; edge++) {
        const enum rtl_time_class its = rtl_time_class_of(replay->dag, edge);
        const bool fits = class == RTL_TIME_HOST
                              ? (its == class && edge->kind != RTL_AWAITED) ||
                                    (its == RTL_TIME_LAUNCH && edge->kind == RTL_IN_CALL)
                              : its == class;
        if (fits)
            rtl_replay_scale(replay, edge, 1 / factor);
        count += fits;
    }
    replay->host_scale /= class == RTL_TIME_HOST ? factor : 1;
    return count;
}

/* Remembers its verdict on each name. */
struct matcher {
    struct rtl_trace *trace;
    const char *category; /* in place of the pattern */
    struct rtl_pattern *pattern;
    struct rtl_map verdicts;
};

static bool matches(struct matcher *matcher, rtl_str name)
{
    uint64_t *verdict = name ? rtl_map_at(&matcher->verdicts, name) : NULL;
    const char *text = rtl_trace_text(matcher->trace, name);
    matcher->trace->out_of_memory |= name && !verdict;
    if (verdict && !*verdict)
        *verdict =
            1 + (matcher->category ? strcmp(rtl_kernel_category(text), matcher->category) == 0
                                   : rtl_pattern_found(matcher->pattern, text));
    return verdict && *verdict > 1;
}

static bool end_matching(struct matcher *matcher, bool ok, struct rtl_error *err)
{
    ok = ok && rtl_pattern_check_searches(matcher->pattern, err) &&
         (!matcher->trace->out_of_memory || rtl_fail_memory(err));
    rtl_pattern_destroy(matcher->pattern);
    rtl_map_free(&matcher->verdicts);
    return ok;
}

static size_t speed_up_op(struct rtl_replay *replay, size_t op, double factor)
{
    const struct rtl_dependency *edge = rtl_edge_of_op(replay->dag, op);
    if (edge)
        rtl_replay_scale(replay, edge, 1 / factor);
    return edge != NULL;
}

static size_t speed_up_work(struct rtl_replay *replay, struct matcher *matcher, double factor)
{
    size_t count = 0;
    for (size_t i = 0; i < matcher->trace->ops.count; i++) {
        const struct rtl_op *op = &matcher->trace->ops.items[i];
        if ((op->kind == RTL_OP_KERNEL || !matcher->category) && matches(matcher, op->name))
            count += speed_up_op(replay, i, factor);
    }
    rtl_map_free(&matcher->verdicts);
    matcher->verdicts = (struct rtl_map){0};
    return count;
}

static bool site_matches(struct matcher *matcher, uint32_t index)
{
    const struct rtl_trace *trace = matcher->trace;
    const struct rtl_site *site = &trace->sites.items[index];
    for (uint32_t frame = site->frame; frame; frame = trace->frames.items[frame].caller)
        if (matches(matcher, rtl_frame_location(trace, frame)->name))
            return true;
    return matches(matcher, trace->library_calls.items[site->library_call].function);
}

static int64_t time_within(const struct rtl_stretches *stretches, uint32_t thread, int64_t start_ns,
                           int64_t end_ns)
{
    int64_t sum_ns = 0;
    while (start_ns < end_ns) {
        const struct rtl_stretch part = rtl_next_stretch(stretches, thread, &start_ns, end_ns);
        sum_ns += part.doing.operator_name || part.doing.range ? part.end_ns - part.start_ns : 0;
    }
    return sum_ns;
}

/* The host's time in them, and the work that they launch. */
static bool speed_up_operators(struct rtl_replay *replay, struct matcher *matcher, double factor,
                               size_t *count, struct rtl_error *err)
{
    const struct rtl_dag *dag = replay->dag;
    struct rtl_trace *trace = dag->trace;
    struct rtl_map names = {0};
    struct rtl_stretches within = {0};
    for (size_t i = 0; i < trace->slices.count; i++)
        if (trace->slices.items[i].kind != RTL_SLICE_CALL &&
            matches(matcher, trace->slices.items[i].name))
            trace->out_of_memory |= !rtl_map_put(&names, trace->slices.items[i].name, 1);
    const bool ok = rtl_find_doings(trace, &names, &within, err);
    for (size_t i = 0; ok && i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        if (site_matches(matcher, op->site) ||
            (op->flags & RTL_OP_HAS_LAUNCH &&
             time_within(&within, op->thread, op->launch_ns, op->launch_ns + 1)))
            *count += speed_up_op(replay, i, factor);
    }
    for (const struct rtl_dependency *edge = dag->edges.items;
         edge < dag->edges.items + dag->edges.count; edge++) {
        const int64_t ns =
            ok && edge->kind <= RTL_IN_CALL && edge == rtl_cause_of(dag, edge->to)
                ? time_within(&within, rtl_call_at(dag, edge->to)->thread,
                              dag->times.items[edge->from], dag->times.items[edge->to])
                : 0;
        if (ns)
            rtl_replay_scale(replay, edge, 1 - (double)ns / (double)edge->ns * (1 - 1 / factor));
        *count += ns > 0;
    }
    rtl_map_free(&names);
    free(within.items);
    return ok;
}

bool rtl_make_faster(struct rtl_replay *replay, const char *text, double factor,
                     struct rtl_changed *changed, struct rtl_error *err)
{
    for (enum rtl_time_class class = 0; class <= RTL_TIME_COPY; class ++)
        if (strcmp(text, rtl_time_class_names[class]) == 0) {
            *changed =
                (struct rtl_changed){RTL_MATCHES_CLASS, speed_up_class(replay, class, factor)};
            return true;
        }
    struct matcher matcher = {replay->dag->trace, .category = text};
    *changed = (struct rtl_changed){RTL_MATCHES_CATEGORY, speed_up_work(replay, &matcher, factor)};
    matcher.category = NULL;
    bool ok = changed->count || rtl_pattern_compile(text, &matcher.pattern, err);
    if (ok && !changed->count)
        *changed = (struct rtl_changed){RTL_MATCHES_WORK, speed_up_work(replay, &matcher, factor)};
    if (ok && !changed->count) {
        changed->match = RTL_MATCHES_OPERATORS;
        ok = speed_up_operators(replay, &matcher, factor, &changed->count, err);
    }
    return end_matching(&matcher, ok, err);
}

static bool can_be_captured(const struct rtl_dag *dag, const struct rtl_dag_call *call)
{
    const struct rtl_dependency *cause =
        rtl_cause_of(dag, rtl_call_start(dag, (size_t)(call - dag->calls.items)) + 1);
    return call->role == RTL_CALL_LAUNCHES || call->role == RTL_CALL_RECORDS_EVENT ||
           call->role == RTL_CALL_ORDERS_STREAM ||
           (call->role == RTL_CALL_COPIES_LATER && cause && cause->kind != RTL_AWAITED);
}

/* By call: 1 + the step of the run of launches that it would be captured in, or 0. */
static uint32_t *find_captures(const struct rtl_dag *dag)
{
    uint32_t *captures = calloc(dag->calls.count + 1, sizeof *captures);
    for (size_t i = 0; captures && i < dag->calls.count; i++) {
        const struct rtl_dag_call *call = &dag->calls.items[i];
        if (can_be_captured(dag, call))
            captures[i] = call->op ? (uint32_t)(dag->ops[call->op - 1].step + 1)
                          : i && call[-1].thread == call->thread ? captures[i - 1]
                                                                 : 0;
    }
    return captures;
}

size_t rtl_launch_as_graphs(struct rtl_replay *replay)
{
    const struct rtl_dag *dag = replay->dag;
    uint32_t *captures = find_captures(dag);
    size_t count = 0;
    dag->trace->out_of_memory |= !captures;
    for (size_t i = 0; captures && i < dag->calls.count; i++) {
        const rtl_point start = rtl_call_start(dag, i);
        const struct rtl_dependency *gap = rtl_cause_of(dag, start),
                                    *own = rtl_cause_of(dag, start + 1);
        if (!captures[i] || !gap || !own ||
            captures[rtl_call_at(dag, gap->from) - dag->calls.items] != captures[i])
            continue;
        const int64_t ns = rtl_replay_length(replay, own);
        rtl_replay_scale(replay, gap, 0);
        rtl_replay_shorten(replay, own,
                           ns - (dag->calls.items[i].op ? RTL_MIN(ns / 2, GRAPH_NODE_NS) : 0));
        count += dag->calls.items[i].op != 0;
    }
    /* Only a graph's first kernel has to wake the GPU. */
    for (const struct rtl_dependency *edge = dag->edges.items;
         edge < dag->edges.items + dag->edges.count; edge++) {
        const size_t call = edge->kind == RTL_LAUNCHED ? dag->ops[edge->to / 2].call - 1 : 0;
        if (captures && call && captures[call] && captures[call - 1] == captures[call] &&
            edge->ns > dag->usual_ns[RTL_LAUNCHED] &&
            rtl_time_class_of(dag, edge) == RTL_TIME_LAUNCH)
            rtl_replay_shorten(replay, edge, edge->ns - dag->usual_ns[RTL_LAUNCHED]);
    }
    free(captures);
    return count;
}

bool rtl_remove_waits(struct rtl_replay *replay, const char *text, size_t *count,
                      struct rtl_error *err)
{
    const struct rtl_dag *dag = replay->dag;
    struct rtl_path path = {.dag = dag};
    struct matcher matcher = {.trace = dag->trace};
    const bool ok =
        rtl_path_prepare(&path, err) && rtl_pattern_compile(text, &matcher.pattern, err);
    rtl_point last = 0;
    for (const struct rtl_dependency *edge = dag->edges.items;
         edge < dag->edges.items + dag->edges.count; edge++) {
        const struct rtl_dag_call *call =
            ok && edge->kind == RTL_AWAITED ? rtl_call_at(dag, edge->to) : NULL;
        if (!call || call->role <= RTL_CALL_LAUNCHES_GRAPH)
            continue;
        const struct rtl_doing doing = rtl_doing_of_call(&path, call);
        if (!matches(&matcher, rtl_dag_call_name(dag, call)) &&
            !matches(&matcher, doing.operator_name) && !matches(&matcher, doing.range) &&
            !matches(&matcher, rtl_line_name(dag->trace, doing.line)))
            continue;
        rtl_replay_remove(replay, edge);
        *count += edge->to != last;
        last = edge->to;
    }
    rtl_path_free(&path);
    return end_matching(&matcher, ok, err);
}

size_t rtl_hide_collectives(struct rtl_replay *replay)
{
    size_t count = 0;
    for (size_t op = 0; op < replay->dag->trace->ops.count; op++)
        if (replay->dag->ops[op].is_collective && rtl_edge_of_op(replay->dag, op)) {
            rtl_replay_hide(replay, rtl_edge_of_op(replay->dag, op));
            count++;
        }
    return count;
}

size_t rtl_set_bandwidth(struct rtl_replay *replay, double bandwidth, size_t *unsized)
{
    const struct rtl_dag *dag = replay->dag;
    size_t count = 0;
    for (size_t op = 0; op < dag->trace->ops.count; op++) {
        const struct rtl_dependency *edge =
            dag->ops[op].is_collective ? rtl_edge_of_op(dag, op) : NULL;
        const bool is_sized = edge && dag->ops[op].bus_bytes > 0 && rtl_own_length(dag, edge) > 0;
        if (is_sized)
            rtl_replay_scale(replay, edge,
                             dag->ops[op].bus_bytes / bandwidth /
                                 (double)rtl_own_length(dag, edge));
        count += is_sized;
        *unsized += edge && !is_sized;
    }
    return count;
}

size_t rtl_remove_straggler(struct rtl_replay *replay)
{
    const struct rtl_dag *dag = replay->dag;
    const uint32_t measured_gpu = replay->gpu;
    size_t count = 0;
    for (size_t i = 0; i < dag->meetings.count; i++) {
        const struct rtl_meeting *meeting = &dag->meetings.items[i];
        const rtl_point point = rtl_meeting_point(dag, i);
        const uint32_t late = dag->has_straggler ? meeting->stragglers_op : meeting->last_op + 1;
        for (uint32_t at = dag->first_edges[point]; late && at < dag->first_edges[point + 1];
             at++) {
            const struct rtl_dependency *edge = &dag->edges.items[at];
            if (edge->from == rtl_op_start(late - 1))
                rtl_replay_remove(replay, edge);
            /* The straggler's own steps are still late. */
            else if (dag->has_straggler && replay->gpu == measured_gpu &&
                     rtl_op_gpu(dag->trace, rtl_op_at(dag, rtl_op_start(late - 1))) == measured_gpu)
                replay->gpu = rtl_op_gpu(dag->trace, rtl_op_at(dag, edge->from));
        }
        count += late != 0;
    }
    return count;
}
