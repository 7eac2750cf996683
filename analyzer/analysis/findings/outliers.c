/* The rules on whole steps and ranks. */
#include "analysis/findings/checker.h"
#include "analysis/statistics.h"

#include <inttypes.h>

#define SLOW 1.5 /* times the median */
enum { LEAST_STEPS = 5 };

/*
 * From the end of the step before to its own end, on the GPU, as the host may be steps ahead. A
 * step that reads a prompt is as long as its prompt, and has no like, so its length is 0. After
 * them comes their median, or 0 if there are too few. The caller frees them; NULL without memory.
 */
static double *find_lengths(struct checker *checker, const int64_t *times)
{
    const struct rtl_dag *dag = checker->dag;
    const size_t count = dag->steps.list.count;
    struct rtl_step_work *work = calloc(count, sizeof *work);
    double *lengths = work ? calloc(2 * count + 1, sizeof *lengths) : NULL;
    size_t known = 0;
    for (size_t i = 0; lengths && i < dag->trace->ops.count; i++)
        if (dag->ops[i].step >= 0)
            rtl_step_work_add(&work[dag->ops[i].step], 0, times[rtl_op_start(i) + 1]);
    for (size_t i = 1; lengths && i < count; i++)
        if (work[i - 1].count && work[i].count && work[i].end_ns > work[i - 1].end_ns &&
            !dag->steps.list.items[i].load.requests[RTL_PREFILL])
            lengths[count + 1 + known++] = lengths[i] =
                (double)(work[i].end_ns - work[i - 1].end_ns);
    if (known + 1 >= LEAST_STEPS)
        lengths[count] = rtl_statistics_of(lengths + count + 1, known).median;
    checker->trace->out_of_memory |= !lengths;
    free(work);
    return lengths;
}

size_t check_warm_up(struct checker *checker)
{
    const size_t count = checker->dag->steps.list.count;
    double *lengths = find_lengths(checker, checker->dag->times.items);
    size_t next = 1;
    while (lengths && lengths[count] > 0 && next <= count / 4 &&
           lengths[next] > SLOW * lengths[count])
        next++;
    free(lengths);
    return next > 1 ? next : 0;
}

int64_t check_steps(struct checker *checker, const int64_t *times)
{
    const struct rtl_step *steps = checker->dag->steps.list.items;
    const size_t count = checker->dag->steps.list.count;
    double *lengths = find_lengths(checker, times ? times : checker->dag->times.items);
    int64_t all_ns = 0;
    for (size_t i = 1; lengths && lengths[count] > 0 && i < count; i++) {
        if (lengths[i] <= SLOW * lengths[count] ||
            !checker_covers(checker, steps[i - 1].gpu_end_ns, steps[i].gpu_end_ns))
            continue;
        const int64_t ns = (int64_t)RTL_MIN(lengths[i] - lengths[count], 0x1p62);
        all_ns = rtl_add_capped(all_ns, ns);
        if (times)
            continue;
        checker_add_case(
            checker, RTL_OUTLIER_STEPS,
            (struct rtl_case){ns, steps[i - 1].gpu_end_ns, .end_ns = steps[i].gpu_end_ns});
        checker_add_part(checker, &checker->findings->all[RTL_OUTLIER_STEPS].culprits,
                         rtl_trace_format(checker->trace, "step %zu", i), ns);
    }
    free(lengths);
    return all_ns;
}

void check_ranks(struct checker *checker)
{
    const struct rtl_dag *dag = checker->dag;
    for (size_t i = 0; dag->has_straggler && i < dag->meetings.count; i++) {
        const struct rtl_meeting *meeting = &dag->meetings.items[i];
        const rtl_point point = rtl_meeting_point(dag, i);
        const int64_t arrival_ns = dag->times.items[point];
        if (!meeting->stragglers_op || !checker_covers(checker, arrival_ns, arrival_ns))
            continue;
        for (uint32_t at = dag->first_edges[point]; at < dag->first_edges[point + 1]; at++)
            if (dag->edges.items[at].from == rtl_op_start(meeting->stragglers_op - 1))
                checker_save(checker, RTL_STRAGGLER, &dag->edges.items[at], REMOVES_EDGE);
        if (meeting->stragglers_op != meeting->last_op + 1)
            continue;
        checker_add_case(checker, RTL_STRAGGLER,
                         (struct rtl_case){meeting->delay_ns,
                                           arrival_ns - RTL_MIN(meeting->delay_ns, RTL_TIME_LIMIT),
                                           .end_ns = arrival_ns});
        checker_add_part(checker, &checker->findings->all[RTL_STRAGGLER].culprits,
                         rtl_trace_format(checker->trace, "rank %" PRId64, dag->straggler),
                         meeting->delay_ns);
    }
}
