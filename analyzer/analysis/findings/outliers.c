/* The rules on whole steps and ranks. What they lose, every GPU loses. */
#include "analysis/collectives/measures.h"
#include "analysis/findings/checker.h"
#include "analysis/groups.h"
#include "analysis/statistics.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEAST_STEPS = 5 };

static void note_for_all(struct checker *checker, enum rtl_rule rule, struct rtl_case found,
                         const char *what, int64_t number)
{
    char name[48];
    snprintf(name, sizeof name, "%s %" PRId64, what, number);
    found.culprit = rtl_trace_string(checker->trace, name);
    if (__builtin_mul_overflow(found.ns, (int64_t)checker->findings->gpus.count, &found.ns))
        found.ns = INT64_MAX;
    rtl_findings_note(checker->findings, rule, found);
}

/*
 * From the end of the step before to its own end, on the GPU, as the host may be steps ahead. A
 * step that reads a prompt is as long as its prompt, and has no like.
 */
static int64_t length_of(const struct rtl_step *step)
{
    return step[-1].work_count && step->work_count && !step->load.requests[RTL_PREFILL]
               ? step->gpu_end_ns - step[-1].gpu_end_ns
               : 0;
}

/* 0 if there are too few steps to tell. */
static double median_length(struct checker *checker)
{
    const struct rtl_step *steps = checker->steps.list.items;
    struct rtl_series lengths = {0};
    for (size_t i = 1; i < checker->steps.list.count; i++)
        if (length_of(&steps[i]) > 0)
            checker->findings->out_of_memory |= !RTL_PUSH(&lengths, length_of(&steps[i]));
    const double median_ns = lengths.count + 1 >= LEAST_STEPS ? rtl_stats_of(&lengths).median : 0;
    free(lengths.items);
    return median_ns;
}

static bool is_slow(const struct rtl_step *step, double median_ns)
{
    return median_ns > 0 && (double)length_of(step) > 1.5 * median_ns;
}

size_t check_warm_up(struct checker *checker)
{
    const double median_ns = median_length(checker);
    size_t next = 1;
    while (next <= checker->steps.list.count / 4 &&
           is_slow(&checker->steps.list.items[next], median_ns))
        next++;
    return next > 1 ? next : 0;
}

/* What other rules have claimed in each step, on the mean GPU. NULL when out of memory. */
static double *claims_by_step(const struct checker *checker)
{
    const struct rtl_findings *findings = checker->findings;
    const struct rtl_step *steps = checker->steps.list.items;
    double *claimed = calloc(2 * checker->steps.list.count + 1, sizeof *claimed);
    for (size_t i = 0; claimed && i < findings->claims.count; i++) {
        size_t step = 0;
        for (size_t end = checker->steps.list.count; step < end;) {
            const size_t middle = step + (end - step) / 2;
            if (steps[middle].gpu_end_ns < findings->claims.items[i].end_ns)
                step = middle + 1;
            else
                end = middle;
        }
        claimed[step] += (double)findings->claims.items[i].ns / (double)findings->gpus.count;
    }
    return claimed;
}

/* A slow step's excess is a finding only as far as no other rule has found its cause. */
void check_steps(struct checker *checker)
{
    const struct rtl_step *steps = checker->steps.list.items;
    const size_t count = checker->steps.list.count;
    const double median_ns = median_length(checker);
    double *claimed = median_ns > 0 ? claims_by_step(checker) : NULL;
    checker->findings->out_of_memory |= median_ns > 0 && !claimed;
    if (!claimed)
        return;
    const double usual_ns =
        rtl_statistics_of(memcpy(claimed + count, claimed, count * sizeof *claimed), count).median;
    for (size_t i = 1; i < count; i++)
        if (is_slow(&steps[i], median_ns) &&
            checker_covers(checker, steps[i - 1].gpu_end_ns, steps[i].gpu_end_ns))
            note_for_all(
                checker, RTL_OUTLIER_STEPS,
                (struct rtl_case){length_of(&steps[i]) -
                                      (int64_t)(median_ns + RTL_MAX(claimed[i] - usual_ns, 0.0)),
                                  steps[i - 1].gpu_end_ns, .end_ns = steps[i].gpu_end_ns},
                "step", (int64_t)i);
    free(claimed);
}

/* The others' waiting is then not their communication's fault. */
static void blame_rank(struct checker *checker, const struct rtl_world *world, uint32_t rank)
{
    struct rtl_finding *exposed = &checker->findings->all[RTL_EXPOSED_COMMUNICATION];
    for (size_t i = 0; i < world->collectives.count; i++) {
        const struct rtl_collective *collective = &world->collectives.items[i];
        if (!rtl_synchronises(world, collective))
            continue;
        const struct rtl_measures measures = rtl_measure(world, collective);
        const int64_t arrival_ns = measures.last_start_ns - world->ranks.items[rank].shift_ns;
        if (measures.last_rank != rank || !checker_covers(checker, arrival_ns, arrival_ns))
            continue;
        note_for_all(checker, RTL_STRAGGLER,
                     (struct rtl_case){measures.delay_ns, arrival_ns - measures.delay_ns,
                                       .end_ns = arrival_ns},
                     "rank", world->ranks.items[rank].number);
        exposed->ns = (int64_t)RTL_MAX(
            (double)exposed->ns - (double)measures.delay_ns * (collective->part_count - 1), 0.0);
    }
}

bool check_ranks(struct checker *checker, struct rtl_error *err)
{
    struct rtl_world world = {0};
    if (checker->findings->gpus.count < 2 ||
        !checker->findings->all[RTL_EXPOSED_COMMUNICATION].cases)
        return true;
    bool ok = rtl_world_add_trace(&world, checker->trace, false, err);
    if (ok)
        rtl_world_number_ranks(&world, &(struct rtl_rank_hint){RTL_UNKNOWN, false});
    ok = ok && rtl_world_match(&world, RTL_UNKNOWN, err);
    if (ok)
        rtl_world_align(&world);
    struct rtl_punctuality *ranks = ok ? rtl_punctuality_of(&world) : NULL;
    const struct rtl_punctuality *late =
        ranks && !rtl_world_clocks_disagree(&world) ? rtl_straggler(&world, ranks) : NULL;
    if (late)
        blame_rank(checker, &world, late->rank);
    ok = ok && (ranks || rtl_fail_memory(err));
    free(ranks);
    rtl_world_free(&world);
    return ok;
}
