/* Goes through a trace once, and lets each rule look at it. */
#include "analysis/findings/checker.h"

#include <stdlib.h>

enum { LEAST_STEPS = 3 };

/* Start-up and shutdown say nothing of a loop, if it holds most of the work. */
static void choose_window(struct checker *checker)
{
    struct rtl_findings *findings = checker->findings;
    int64_t start_ns = INT64_MAX, end_ns = INT64_MIN, all_ns = 0, in_steps_ns = 0;
    for (size_t i = 0, seen = 0; i < checker->trace->ops.count; i++) {
        const struct rtl_op *op = &checker->trace->ops.items[i];
        if (op->kind == RTL_OP_OTHER)
            continue;
        findings->start_ns = seen ? RTL_MIN(findings->start_ns, op->start_ns) : op->start_ns;
        findings->end_ns = seen ? RTL_MAX(findings->end_ns, op->end_ns) : op->end_ns;
        all_ns = rtl_add_capped(all_ns, op->end_ns - op->start_ns);
        seen++;
    }
    for (size_t i = 0; i < checker->dag->steps.list.count; i++) {
        const struct rtl_step *step = &checker->dag->steps.list.items[i];
        start_ns = step->work_count ? RTL_MIN(start_ns, step->gpu_start_ns) : start_ns;
        end_ns = step->work_count ? RTL_MAX(end_ns, step->gpu_end_ns) : end_ns;
        in_steps_ns = rtl_add_capped(in_steps_ns, step->work_ns);
    }
    if (checker->dag->steps.list.count < LEAST_STEPS || in_steps_ns <= all_ns / 2)
        return;
    const size_t warm_up = check_warm_up(checker);
    findings->start_ns =
        warm_up ? checker->dag->steps.list.items[warm_up - 1].gpu_end_ns : start_ns;
    findings->end_ns = end_ns;
    findings->steps = checker->dag->steps.list.count - warm_up;
}

static int by_start(const void *left, const void *right)
{
    const struct rtl_op *a = *(const struct rtl_op *const *)left,
                        *b = *(const struct rtl_op *const *)right;
    return a->start_ns != b->start_ns ? RTL_ORDER(a->start_ns, b->start_ns) : RTL_ORDER(a, b);
}

/*
 * A profiler that starts can hold the GPU up for long: after next to no work, and for far longer
 * than anything later. Returns when the work goes on after that, or else when it first begins.
 */
static int64_t end_of_start_up(const struct lane *lane)
{
    enum { TIMES_ANY_LATER = 10, PART_OF_THE_WORK = 100, LEAST_NS = 1000000 };
    int64_t covered_ns = lane->ops[0]->start_ns, busy_ns = 0, widest_ns = 0, later_ns = 0,
            busy_before_ns = 0, end_ns = covered_ns;
    for (size_t i = 0; i < lane->count; i++) {
        const struct rtl_op *op = lane->ops[i];
        if (op->start_ns - covered_ns > widest_ns) {
            widest_ns = op->start_ns - covered_ns;
            later_ns = 0;
            busy_before_ns = busy_ns;
            end_ns = op->start_ns;
        } else {
            later_ns = RTL_MAX(later_ns, op->start_ns - covered_ns);
        }
        busy_ns += RTL_MAX(op->end_ns - RTL_MAX(op->start_ns, covered_ns), 0);
        covered_ns = RTL_MAX(covered_ns, op->end_ns);
    }
    return widest_ns >= LEAST_NS && widest_ns / TIMES_ANY_LATER > later_ns &&
                   busy_before_ns < busy_ns / PART_OF_THE_WORK
               ? end_ns
               : lane->ops[0]->start_ns;
}

static struct lane lane_at(const struct rtl_trace *trace, const struct rtl_op **ops, size_t count)
{
    struct lane lane = {rtl_op_gpu(trace, ops[0]), ops, 0};
    while (lane.count < count && rtl_op_gpu(trace, ops[lane.count]) == lane.gpu)
        lane.count++;
    return lane;
}

static void check_gpus(struct checker *checker, const struct rtl_op **ops, size_t count)
{
    int64_t begun_ns = INT64_MAX;
    for (size_t first = 0; first < count;) {
        const struct lane lane = lane_at(checker->trace, ops + first, count - first);
        rtl_sort((void *)lane.ops, lane.count, sizeof(void *), by_start);
        begun_ns = RTL_MIN(begun_ns, end_of_start_up(&lane));
        first += lane.count;
    }
    if (begun_ns < checker->findings->end_ns && begun_ns > checker->findings->start_ns) {
        checker->findings->start_up_ns = begun_ns - checker->findings->start_ns;
        checker->findings->start_ns = begun_ns;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t *last = &checker->last_ops[rtl_op_gpu(checker->trace, ops[i])];
        if (checker_covers(checker, ops[i]->end_ns, ops[i]->end_ns) &&
            (!*last || ops[i]->end_ns >= checker->trace->ops.items[*last - 1].end_ns))
            *last = (uint32_t)(ops[i] - checker->trace->ops.items) + 1;
    }
    check_paths(checker);
    for (size_t first = 0; first < count;) {
        const struct lane lane = lane_at(checker->trace, ops + first, count - first);
        struct rtl_gpu_idle idle = {.gpu = lane.gpu};
        first += lane.count;
        check_idle(checker, &lane, &idle);
        check_work(checker, &lane);
        checker->trace->out_of_memory |= !RTL_PUSH(&checker->findings->gpus, idle);
    }
}

/* Each GPU's together. The caller frees them; NULL when out of memory. */
static const struct rtl_op **list_work(const struct rtl_trace *trace, size_t *count)
{
    const struct rtl_op **ops = calloc(trace->ops.count + 1, sizeof(void *));
    size_t *places = calloc(trace->gpus.count + 1, sizeof *places);
    *count = 0;
    for (size_t i = 0; places && i < trace->ops.count; i++)
        places[rtl_op_gpu(trace, &trace->ops.items[i]) + 1] +=
            trace->ops.items[i].kind != RTL_OP_OTHER;
    for (size_t gpu = 0; places && gpu < trace->gpus.count; gpu++)
        places[gpu + 1] += places[gpu];
    for (size_t i = 0; ops && places && i < trace->ops.count; i++)
        if (trace->ops.items[i].kind != RTL_OP_OTHER) {
            ops[places[rtl_op_gpu(trace, &trace->ops.items[i])]++] = &trace->ops.items[i];
            ++*count;
        }
    if (!places)
        free((void *)ops);
    free(places);
    return places ? ops : NULL;
}

static void find_traits(struct checker *checker)
{
    const struct rtl_dag *dag = checker->dag;
    const struct rtl_trace *trace = checker->trace;
    struct rtl_findings *findings = checker->findings;
    int64_t votes = 0; /* for collectives that follow others of their kind in their streams */
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_dependency *edge =
            dag->ops[i].is_collective && dag->ops[i].step >= 0 ? rtl_edge_of_op(dag, i) : NULL;
        const uint32_t call = dag->ops[i].call;
        findings->traits |= call && dag->calls.items[call - 1].role == RTL_CALL_LAUNCHES_GRAPH
                                ? RTL_USES_GRAPHS
                                : 0;
        findings->traits |=
            rtl_kernels_named(trace, trace->ops.items[i].name) > 1 ? RTL_USES_GRAPHS : 0;
        for (uint32_t at = dag->first_edges[rtl_op_start(i)];
             edge && at < dag->first_edges[rtl_op_start(i) + 1]; at++)
            if (dag->edges.items[at].kind == RTL_IN_STREAM)
                votes += dag->ops[dag->edges.items[at].from / 2].is_collective ? 1 : -2;
        if (edge && rtl_op_gpu(trace, &trace->ops.items[i]) == dag->steps.gpu &&
            checker_covers(checker, trace->ops.items[i].start_ns, trace->ops.items[i].end_ns))
            findings->transfer_ns =
                rtl_add_capped(findings->transfer_ns, rtl_own_length(dag, edge));
    }
    findings->traits |= (votes > 0 ? RTL_OVERLAPS_COMMUNICATION : 0) |
                        (dag->meetings.count ? RTL_HAS_ALL_RANKS : 0);
    for (size_t i = 0; i < trace->slices.count && !(findings->traits & RTL_PROFILES_OPERATORS); i++)
        findings->traits |= trace->slices.items[i].flags & RTL_SLICE_OPERATOR
                                ? RTL_USES_PYTORCH | RTL_PROFILES_OPERATORS
                                : 0;
    for (size_t i = 1; i < trace->locations.count; i++)
        findings->traits |= trace->locations.items[i].operator_name ? RTL_USES_PYTORCH : 0;
    for (size_t i = 0; i < findings->bounding.count; i++)
        findings->traits |=
            strstr(rtl_trace_text(trace, findings->bounding.items[i].name), "at::native::")
                ? RTL_USES_PYTORCH
                : 0;
}

bool rtl_find_losses(struct rtl_findings *findings, const struct rtl_dag *dag,
                     const struct rtl_op_roofline *rooflines, bool gaps_are_idle,
                     struct rtl_error *err)
{
    struct rtl_trace *trace = dag->trace;
    struct checker checker = {findings,
                              dag,
                              trace,
                              rooflines,
                              gaps_are_idle,
                              {.dag = dag},
                              calloc(dag->edges.count + 1, sizeof *checker.is_on_path),
                              .last_ops = calloc(trace->gpus.count, sizeof *checker.last_ops)};
    size_t count = 0;
    const struct rtl_op **ops = list_work(trace, &count);
    *findings = (struct rtl_findings){0};
    const bool ok = ((ops && checker.is_on_path && checker.last_ops) || rtl_fail_memory(err)) &&
                    rtl_path_prepare(&checker.path, err);
    if (ok) {
        choose_window(&checker);
        check_gpus(&checker, ops, count);
        if (gaps_are_idle)
            check_host(&checker);
        check_steps(&checker, NULL);
        check_ranks(&checker);
        checker_choose_worst_cases(&checker);
        find_traits(&checker);
        check_gains(&checker);
    }
    free((void *)ops);
    free(checker.is_on_path);
    free(checker.last_ops);
    rtl_map_free(&checker.worst_places);
    free(checker.worst_cases.items);
    for (int rule = 0; rule < RTL_RULES; rule++)
        free(checker.savings[rule].items);
    rtl_path_free(&checker.path);
    return ok && (!trace->out_of_memory || rtl_fail_memory(err));
}
