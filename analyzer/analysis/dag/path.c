/* The critical path: the chain of causes that fills a time, from its end back to its start. */
#include "analysis/dag/path.h"

#include "model/fields.h"
#include "model/stacks.h"

#include <inttypes.h>

static struct rtl_doing doing_of_site(const struct rtl_trace *trace, const struct rtl_site *site)
{
    struct rtl_doing doing = {
        trace->library_calls.items[site->library_call].function, 0,
        trace->frames.items[rtl_charged_frame(trace, site->frame, false)].location};
    for (uint32_t frame = site->frame; frame; frame = trace->frames.items[frame].caller)
        if (rtl_frame_location(trace, frame)->operator_name) {
            doing.operator_name = rtl_frame_location(trace, frame)->operator_name;
            break;
        }
    return doing;
}

bool rtl_path_prepare(struct rtl_path *path, struct rtl_error *err)
{
    struct rtl_trace *trace = path->dag->trace;
    bool ok = rtl_find_stacks(trace, err) && rtl_find_doings(trace, NULL, &path->stretches, err);
    for (size_t i = 0; ok && i < trace->sites.count; i++)
        ok = RTL_PUSH(&path->of_sites, doing_of_site(trace, &trace->sites.items[i])) ||
             rtl_fail_memory(err);
    return ok;
}

void rtl_path_free(struct rtl_path *path)
{
    free(path->stretches.items);
    free(path->of_sites.items);
}

/* A stack tells more than the slices around it. */
static struct rtl_doing with_site(const struct rtl_path *path, struct rtl_doing doing, size_t site)
{
    const struct rtl_doing *told = &path->of_sites.items[site];
    doing.operator_name = told->operator_name ? told->operator_name : doing.operator_name;
    doing.line = told->line ? told->line : doing.line;
    return doing;
}

static struct rtl_doing doing_at(const struct rtl_path *path, uint32_t thread, int64_t time_ns)
{
    return rtl_next_stretch(&path->stretches, thread, &time_ns, time_ns + 1).doing;
}

struct rtl_doing rtl_doing_of_op(const struct rtl_path *path, const struct rtl_op *op)
{
    const struct rtl_doing around = op->flags & RTL_OP_HAS_LAUNCH
                                        ? doing_at(path, op->thread, op->launch_ns)
                                        : (struct rtl_doing){.range = op->range};
    return with_site(path, around, op->site);
}

static size_t site_of_call(const struct rtl_trace *trace, const struct rtl_dag_call *call)
{
    return call->slice ? (size_t)rtl_integer_field(
                             rtl_slice_fields(trace, &trace->slices.items[call->slice - 1]),
                             RTL_MEANS_SITE, 0)
           : call->op ? trace->ops.items[call->op - 1].site
                      : 0;
}

struct rtl_doing rtl_doing_of_call(const struct rtl_path *path, const struct rtl_dag_call *call)
{
    const struct rtl_dag *dag = path->dag;
    const int64_t start_ns =
        dag->times.items[rtl_call_start(dag, (size_t)(call - dag->calls.items))];
    return with_site(path, doing_at(path, call->thread, start_ns), site_of_call(dag->trace, call));
}

/* Time on the host with no line of its own goes to the line of the call that ends it. */
static void visit_host_time(struct rtl_path *path, struct rtl_path_part part,
                            const struct rtl_dag_call *next)
{
    const uint32_t line = path->of_sites.items[site_of_call(path->dag->trace, next)].line;
    const int64_t end_ns = part.end_ns;
    for (int64_t at = part.start_ns; at < end_ns;) {
        const struct rtl_stretch stretch =
            rtl_next_stretch(&path->stretches, next->thread, &at, end_ns);
        part.start_ns = stretch.start_ns;
        part.end_ns = stretch.end_ns;
        part.doing = stretch.doing;
        part.doing.line = part.doing.line ? part.doing.line : line;
        path->visit(path->context, &part);
    }
}

static void visit_edge(struct rtl_path *path, struct rtl_path_part part, rtl_point point)
{
    const struct rtl_dag *dag = path->dag;
    const struct rtl_op *op = rtl_op_at(dag, point);
    const struct rtl_dag_call *call = rtl_call_at(dag, point);
    if (part.start_ns >= part.end_ns)
        return;
    part.op = op ? point / 2 + 1 : call ? call->op : 0;
    if (call && (!part.edge || rtl_is_host_gap(part.edge))) {
        visit_host_time(path, part, call);
        return;
    }
    part.doing = op ? rtl_doing_of_op(path, op) : call ? rtl_doing_of_call(path, call) : part.doing;
    part.name = part.name ? part.name : op ? op->name : call ? rtl_dag_call_name(dag, call) : 0;
    path->visit(path->context, &part);
}

/* Returns the start of the op from which the path goes on, and moves the times to its rank's clock.
 */
static rtl_point cross_meeting(struct rtl_path *path, struct rtl_path_part *part, int64_t *start_ns)
{
    const struct rtl_dag *dag = path->dag;
    const rtl_point end = part->edge->to;
    const struct rtl_meeting *meeting = &dag->meetings.items[dag->ops[end / 2].meeting - 1];
    const int64_t met_ns = dag->times.items[end] - meeting->transfer_ns;
    part->start_ns = RTL_MIN(RTL_MAX(met_ns, *start_ns), part->end_ns);
    visit_edge(path, *part, end);
    part->end_ns = part->start_ns;
    if (path->follows_ranks && part->end_ns > *start_ns) {
        const int64_t offset_ns = dag->trace->ops.items[meeting->last_op].start_ns - met_ns;
        *start_ns += offset_ns;
        part->start_ns += offset_ns;
        return rtl_op_start(meeting->last_op);
    }
    part->start_ns = RTL_MIN(RTL_MAX(dag->times.items[end - 1], *start_ns), part->end_ns);
    part->time_class = RTL_TIME_WAITING;
    part->name = rtl_trace_format(dag->trace, "rank %" PRId64, meeting->last_rank);
    visit_edge(path, *part, end);
    return end - 1;
}

void rtl_path_walk(struct rtl_path *path, rtl_point point, int64_t start_ns, uint32_t step)
{
    const struct rtl_dag *dag = path->dag;
    /* An edge that was dropped from a cycle may lead round it again, so the steps are counted. */
    size_t left = dag->times.count;
    for (int64_t end_ns = dag->times.items[point]; end_ns > start_ns;) {
        const struct rtl_dependency *edge = left-- ? rtl_cause_of(dag, point) : NULL;
        struct rtl_path_part part = {
            edge ? RTL_MIN(RTL_MAX(dag->times.items[edge->from], start_ns), end_ns) : start_ns,
            end_ns, edge, .step = step,
            edge                      ? rtl_time_class_of(dag, edge)
            : rtl_call_at(dag, point) ? RTL_TIME_HOST
                                      : RTL_TIME_UNTRACED};
        if (edge && edge->kind == RTL_TRANSFERRED) {
            point = cross_meeting(path, &part, &start_ns);
        } else {
            visit_edge(path, part, point);
            point = edge ? edge->from : point;
        }
        end_ns = part.start_ns;
    }
}

/* By step: 1 + its first op on the busiest GPU, and its last. NULL when out of memory. */
static uint32_t (*find_bounds(const struct rtl_dag *dag))[2]
{
    const struct rtl_op *ops = dag->trace->ops.items;
    uint32_t(*bounds)[2] = calloc(dag->steps.list.count + 1, sizeof *bounds);
    for (uint32_t i = 0; bounds && i < dag->trace->ops.count; i++) {
        if (dag->ops[i].step < 0 || rtl_op_gpu(dag->trace, &ops[i]) != dag->steps.gpu)
            continue;
        uint32_t *each = bounds[dag->ops[i].step];
        each[0] = !each[0] || ops[i].start_ns < ops[each[0] - 1].start_ns ? i + 1 : each[0];
        each[1] = !each[1] || ops[i].end_ns >= ops[each[1] - 1].end_ns ? i + 1 : each[1];
    }
    return bounds;
}

/* A lone step has no next one, whose lead-in would fill its period, so its own does. */
static int64_t walk_lead_in(struct rtl_path *path, uint32_t first_op, int64_t most_ns)
{
    const int64_t end_ns = path->dag->times.items[rtl_op_start(first_op)],
                  ns = RTL_MAX(RTL_MIN(end_ns - path->dag->steps.list.items->start_ns, most_ns), 0);
    rtl_path_walk(path, rtl_op_start(first_op), end_ns - ns, 0);
    return ns;
}

bool rtl_path_walk_steps(struct rtl_path *path)
{
    const struct rtl_dag *dag = path->dag;
    uint32_t(*bounds)[2] = find_bounds(dag);
    int64_t start_ns = dag->steps.first_ns;
    for (uint32_t step = 0; bounds && step < dag->steps.list.count; step++) {
        const int64_t end_ns = start_ns + dag->steps.list.items[step].length_ns;
        const uint32_t next = bounds[step + 1][0], last = bounds[step][1];
        const bool ends_with_next = next && dag->times.items[rtl_op_start(next - 1)] == end_ns;
        const rtl_point point =
            ends_with_next ? rtl_op_start(next - 1) : rtl_op_start(last - 1) + 1;
        struct rtl_path_part rest = {
            ends_with_next || last ? RTL_MAX(dag->times.items[point], start_ns) : start_ns, end_ns,
            .step = step, RTL_TIME_HOST};
        if (dag->has_steps && dag->steps.list.count == 1 && last)
            rest.end_ns -= walk_lead_in(path, bounds[0][0] - 1, rest.end_ns - rest.start_ns);
        if (rest.start_ns < rest.end_ns)
            path->visit(path->context, &rest);
        if (ends_with_next || last)
            rtl_path_walk(path, point, start_ns, step);
        start_ns = end_ns;
    }
    free(bounds);
    return bounds != NULL;
}
