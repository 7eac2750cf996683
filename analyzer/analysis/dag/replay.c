/* Runs a dependency graph again, with other lengths. */
#include "analysis/dag/replay.h"

#include <math.h>

static int64_t later_by(int64_t time_ns, int64_t ns)
{
    int64_t sum;
    if (__builtin_add_overflow(time_ns, ns, &sum))
        sum = ns;
    return RTL_MAX(RTL_MIN(sum, RTL_TIME_LIMIT), -RTL_TIME_LIMIT);
}

bool rtl_replay_init(struct rtl_replay *replay, const struct rtl_dag *dag)
{
    *replay = (struct rtl_replay){dag, malloc((dag->edges.count + 1) * sizeof *replay->lengths),
                                  .times = calloc(dag->times.count + 1, sizeof *replay->times)};
    if (replay->lengths)
        rtl_replay_reset(replay);
    return replay->lengths && replay->times;
}

void rtl_replay_reset(struct rtl_replay *replay)
{
    for (size_t i = 0; i < replay->dag->edges.count; i++)
        replay->lengths[i] = replay->dag->edges.items[i].ns;
    free(replay->hidden);
    replay->hidden = NULL;
    replay->host_scale = 1;
    replay->gpu = replay->dag->steps.gpu;
}

void rtl_replay_free(struct rtl_replay *replay)
{
    free(replay->lengths);
    free(replay->times);
    free(replay->hidden);
}

int64_t rtl_replay_length(const struct rtl_replay *replay, const struct rtl_dependency *edge)
{
    const int64_t now_ns = replay->lengths[edge - replay->dag->edges.items];
    return now_ns == RTL_NO_EDGE
               ? 0
               : RTL_MAX(later_by(now_ns, rtl_own_length(replay->dag, edge) - edge->ns), 0);
}

void rtl_replay_shorten(struct rtl_replay *replay, const struct rtl_dependency *edge, int64_t ns)
{
    int64_t *length = &replay->lengths[edge - replay->dag->edges.items];
    if (*length != RTL_NO_EDGE)
        *length = later_by(*length, -RTL_MIN(ns, rtl_replay_length(replay, edge)));
}

void rtl_replay_scale(struct rtl_replay *replay, const struct rtl_dependency *edge, double factor)
{
    rtl_replay_shorten(
        replay, edge,
        llround(fmax((double)rtl_replay_length(replay, edge) * (1 - factor), -0x1p61)));
}

void rtl_replay_hide(struct rtl_replay *replay, const struct rtl_dependency *edge)
{
    struct rtl_trace *trace = replay->dag->trace;
    const int64_t ns = rtl_replay_length(replay, edge);
    replay->hidden =
        replay->hidden ? replay->hidden : calloc(trace->ops.count, sizeof *replay->hidden);
    trace->out_of_memory |= !replay->hidden;
    if (replay->hidden)
        replay->hidden[edge->to / 2] += ns;
    rtl_replay_shorten(replay, edge, ns);
}

void rtl_replay_run(struct rtl_replay *replay)
{
    const struct rtl_dag *dag = replay->dag;
    for (size_t i = 0; i < dag->times.count; i++) {
        const rtl_point point = dag->order[i];
        int64_t time_ns = INT64_MIN;
        for (uint32_t edge = dag->first_edges[point]; edge < dag->first_edges[point + 1]; edge++)
            if (replay->lengths[edge] != RTL_NO_EDGE) {
                const int64_t ready_ns =
                    later_by(replay->times[dag->edges.items[edge].from], replay->lengths[edge]);
                time_ns = RTL_MAX(time_ns, ready_ns);
            }
        replay->times[point] = time_ns == INT64_MIN ? dag->times.items[point] : time_ns;
    }
}

/* Where a moment of a thread's has moved to, going by the calls around it. */
static int64_t moved_time(const struct rtl_replay *replay, uint32_t thread, int64_t time_ns)
{
    const struct rtl_dag *dag = replay->dag;
    const int64_t *old = dag->times.items, *new = replay->times;
    rtl_point next = rtl_call_start(dag, 0);
    for (rtl_point end = rtl_meeting_point(dag, 0); next < end;) {
        const rtl_point middle = next + (end - next) / 2;
        const uint32_t its = rtl_call_at(dag, middle)->thread;
        if (its != thread ? its < thread : old[middle] <= time_ns)
            next = middle + 1;
        else
            end = middle;
    }
    const struct rtl_dag_call *before = next ? rtl_call_at(dag, next - 1) : NULL,
                              *after = rtl_call_at(dag, next);
    const bool has_before = before && before->thread == thread,
               has_after = after && after->thread == thread;
    if (!has_before && !has_after)
        return time_ns;
    const rtl_point near = has_before ? next - 1 : next;
    const double scale = has_before && has_after
                             ? (double)(new[next] - new[near]) / (double)(old[next] - old[near])
                             : replay->host_scale;
    return later_by(
        new[near],
        scale == 1 ? time_ns - old[near]
                   : llround(fmin(fmax((double)(time_ns - old[near]) * scale, -0x1p62), 0x1p62)));
}

/* Gives the steps their new work, and returns the thread that launches the first of it. */
static uint32_t place_work(const struct rtl_replay *replay, struct rtl_step *steps, double *hidden)
{
    const struct rtl_dag *dag = replay->dag;
    const struct rtl_op *first = NULL;
    for (size_t i = 0; i < dag->trace->ops.count; i++) {
        const struct rtl_op *op = &dag->trace->ops.items[i];
        if (dag->ops[i].step < 0 || rtl_op_gpu(dag->trace, op) != replay->gpu)
            continue;
        rtl_step_work_add(&steps[dag->ops[i].step].on_busiest, replay->times[rtl_op_start(i)],
                          replay->times[rtl_op_start(i) + 1]);
        hidden[dag->ops[i].step] += replay->hidden ? (double)replay->hidden[i] : 0;
        first = dag->ops[i].call && (!first || op->launch_ns < first->launch_ns) ? op : first;
    }
    return first ? first->thread : 0;
}

/* A step lasts at least as long as the work that is hidden in it. */
double *rtl_replay_periods(const struct rtl_replay *replay)
{
    const struct rtl_steps *old = &replay->dag->steps;
    const size_t count = old->list.count;
    struct rtl_steps steps = {.list = {calloc(count, sizeof *steps.list.items), count, count}};
    double *periods = steps.list.items ? calloc(count, sizeof *periods) : NULL;
    const uint32_t thread = periods ? place_work(replay, steps.list.items, periods) : 0;
    int64_t shift_ns = 0; /* of the GPU's time, for steps that go by that */
    for (size_t i = 0; periods && i < count; i++) {
        const struct rtl_step *was = &old->list.items[i];
        struct rtl_step *step = &steps.list.items[i];
        const int64_t end_ns = later_by(was->start_ns, was->host_ns);
        step->start_ns = old->by_launch ? moved_time(replay, thread, was->start_ns)
                                        : later_by(was->start_ns, shift_ns);
        if (step->on_busiest.count && was->on_busiest.count)
            shift_ns = step->on_busiest.end_ns - was->on_busiest.end_ns;
        step->host_ns =
            RTL_MAX((old->by_launch && !old->by_repetition ? moved_time(replay, thread, end_ns)
                                                           : later_by(end_ns, shift_ns)) -
                        step->start_ns,
                    0);
        step->host_ns *= replay->dag->has_steps;
    }
    if (periods)
        rtl_set_periods(&steps);
    for (size_t i = 0; periods && i < count; i++)
        periods[i] = fmax(periods[i], (double)steps.list.items[i].length_ns);
    free(steps.list.items);
    return periods;
}

int64_t *rtl_find_slack(const struct rtl_dag *dag)
{
    const int64_t *times = dag->times.items;
    int64_t *slack = malloc((dag->times.count + 1) * sizeof *slack),
            *ends = calloc(dag->steps.list.count + 1, sizeof *ends);
    if (!slack || !ends) {
        free(slack);
        free(ends);
        return NULL;
    }
    ends[0] = dag->steps.first_ns;
    for (size_t i = 0; i < dag->steps.list.count; i++)
        ends[i + 1] = ends[i] + dag->steps.list.items[i].length_ns;
    for (rtl_point point = 0; point < dag->times.count; point++) {
        const struct rtl_op *op = rtl_op_at(dag, point);
        const int32_t step =
            op && rtl_op_gpu(dag->trace, op) == dag->steps.gpu ? dag->ops[point / 2].step : -1;
        slack[point] = step < 0                             ? INT64_MAX
                       : step && times[point] == ends[step] ? 0
                                                            : ends[step + 1] - times[point];
    }
    free(ends);
    for (size_t i = dag->times.count; i--;) {
        const rtl_point point = dag->order[i];
        for (uint32_t at = dag->first_edges[point]; at < dag->first_edges[point + 1]; at++) {
            const struct rtl_dependency *edge = &dag->edges.items[at];
            const int64_t through_ns =
                rtl_add_capped(slack[point], times[point] - later_by(times[edge->from], edge->ns));
            slack[edge->from] = RTL_MIN(slack[edge->from], through_ns);
        }
    }
    return slack;
}
