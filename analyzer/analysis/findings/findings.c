#include "analysis/findings/survey.h"

#include <stdlib.h>

enum { LEAST_PERCENT = 2, LEAST_STEPS = 3 };

void rtl_findings_note(struct rtl_findings *findings, enum rtl_rule rule, struct rtl_case found)
{
    struct rtl_finding *finding = &findings->all[rule];
    if (found.ns <= 0)
        return;
    uint64_t *part = rtl_map_at(&finding->culprits, found.culprit);
    findings->out_of_memory |= !part;
    if (part)
        *part = (uint64_t)rtl_add_capped((int64_t)*part, found.ns);
    finding->rule = rule;
    finding->cases++;
    finding->ns = rtl_add_capped(finding->ns, found.ns);
    if (found.ns > finding->worst.ns)
        finding->worst = found;
}

rtl_str rtl_finding_culprit(const struct rtl_finding *finding, int64_t *ns)
{
    struct rtl_map_slot most = {0};
    for (size_t i = 0; i < finding->culprits.capacity; i++) {
        const struct rtl_map_slot slot = finding->culprits.slots[i];
        if (slot.key &&
            (slot.value > most.value || (slot.value == most.value && slot.key < most.key)))
            most = slot;
    }
    *ns = (int64_t)most.value;
    return (rtl_str)most.key;
}

static int largest_first(const void *left, const void *right)
{
    const struct rtl_finding *a = *(const struct rtl_finding *const *)left,
                             *b = *(const struct rtl_finding *const *)right;
    return a->ns != b->ns ? RTL_ORDER(b->ns, a->ns) : RTL_ORDER(a->rule, b->rule);
}

size_t rtl_findings_rank(const struct rtl_findings *findings,
                         const struct rtl_finding *ranked[RTL_RULES])
{
    const int64_t least_ns =
        RTL_MAX((findings->end_ns - findings->start_ns) / 100 * LEAST_PERCENT, 10 * MICROSECOND);
    size_t count = 0;
    for (int rule = 0; rule < RTL_RULES; rule++)
        if (findings->all[rule].cases >= rtl_rules[rule].least_cases &&
            rtl_finding_win(findings, &findings->all[rule]) >= least_ns)
            ranked[count++] = &findings->all[rule];
    rtl_sort((void *)ranked, count, sizeof(void *), largest_first);
    return count;
}

void rtl_findings_free(struct rtl_findings *findings)
{
    for (int rule = 0; rule < RTL_RULES; rule++)
        rtl_map_free(&findings->all[rule].culprits);
    free(findings->gpus.items);
}

/* Start-up and shutdown say nothing of a loop, if it holds most of the work. */
static void choose_window(struct survey *survey)
{
    struct rtl_findings *findings = survey->findings;
    int64_t start_ns = INT64_MAX, end_ns = INT64_MIN, all_ns = 0, in_steps_ns = 0;
    for (size_t i = 0, seen = 0; i < survey->trace->ops.count; i++) {
        const struct rtl_op *op = &survey->trace->ops.items[i];
        if (op->kind == RTL_OP_OTHER)
            continue;
        findings->start_ns = seen ? RTL_MIN(findings->start_ns, op->start_ns) : op->start_ns;
        findings->end_ns = seen ? RTL_MAX(findings->end_ns, op->end_ns) : op->end_ns;
        all_ns = rtl_add_capped(all_ns, op->end_ns - op->start_ns);
        seen++;
    }
    for (size_t i = 0; i < survey->steps.list.count; i++) {
        const struct rtl_step *step = &survey->steps.list.items[i];
        start_ns = step->work_count ? RTL_MIN(start_ns, step->gpu_start_ns) : start_ns;
        end_ns = step->work_count ? RTL_MAX(end_ns, step->gpu_end_ns) : end_ns;
        in_steps_ns = rtl_add_capped(in_steps_ns, step->work_ns);
    }
    findings->work_share = 1;
    if (survey->steps.list.count < LEAST_STEPS || in_steps_ns <= all_ns / 2)
        return;
    findings->work_share = RTL_MIN((double)in_steps_ns / (double)all_ns, 1.0);
    const size_t warm_up = survey_warm_up(survey);
    findings->start_ns = warm_up ? survey->steps.list.items[warm_up - 1].gpu_end_ns : start_ns;
    findings->end_ns = end_ns;
    findings->steps = survey->steps.list.count - warm_up;
}

static int by_start(const void *left, const void *right)
{
    const struct rtl_op *a = *(const struct rtl_op *const *)left,
                        *b = *(const struct rtl_op *const *)right;
    return a->start_ns != b->start_ns ? RTL_ORDER(a->start_ns, b->start_ns) : RTL_ORDER(a, b);
}

static void survey_gpus(struct survey *survey, const struct rtl_op **ops, size_t count)
{
    for (size_t first = 0, end; first < count; first = end) {
        const uint32_t gpu = rtl_op_gpu(survey->trace, ops[first]);
        for (end = first; end < count && rtl_op_gpu(survey->trace, ops[end]) == gpu;)
            end++;
        const struct lane lane = {gpu, ops + first, end - first};
        struct rtl_gpu_idle idle = {.gpu = gpu};
        rtl_sort((void *)lane.ops, lane.count, sizeof(void *), by_start);
        survey_idle(survey, &lane, &idle);
        survey_work(survey, &lane);
        survey->findings->out_of_memory |= !RTL_PUSH(&survey->findings->gpus, idle);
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

static bool is_host_work(const struct rtl_slice *slice)
{
    return !(slice->flags & (RTL_SLICE_INSTANT | RTL_SLICE_ASYNC));
}

bool rtl_findings_survey(struct rtl_findings *findings, struct rtl_trace *trace, bool gaps_are_idle,
                         struct rtl_error *err)
{
    struct survey survey = {findings, trace, .gaps_are_idle = gaps_are_idle};
    size_t count = 0;
    *findings = (struct rtl_findings){0};
    bool ok = rtl_find_steps(trace, &survey.steps, err) &&
              rtl_find_launchers(trace, RTL_NUMBERED_CALL, &survey.calls, err) &&
              rtl_nesting_build(&survey.host_work, trace, is_host_work, err);
    const struct rtl_op **ops = ok ? list_work(trace, &count) : NULL;
    ok = ok && ((ops && survey_list_holds(&survey)) || rtl_fail_memory(err));
    if (ok) {
        choose_window(&survey);
        survey_gpus(&survey, ops, count);
        survey_steps(&survey);
        ok = survey_ranks(&survey, err);
    }
    free((void *)ops);
    free(survey.steps.list.items);
    free((void *)survey.holds.items);
    free(survey.calls);
    rtl_map_free(&survey.collectives);
    rtl_nesting_free(&survey.host_work);
    return ok && (!findings->out_of_memory || rtl_fail_memory(err));
}
