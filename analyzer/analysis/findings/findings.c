/* Where a trace loses time, by the fixed rules of docs/explain.md. */
#include "analysis/findings/checker.h"

#include <stdlib.h>

enum { LEAST_PERCENT = 2 };

void rtl_findings_note(struct rtl_findings *findings, enum rtl_rule rule, struct rtl_case found)
{
    struct rtl_finding *finding = &findings->all[rule];
    if (found.ns <= 0)
        return;
    uint64_t *part = rtl_map_at(&finding->culprits, found.culprit);
    findings->out_of_memory |=
        !part || !RTL_PUSH(&findings->claims, (struct rtl_claim_on_time){found.end_ns, found.ns});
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

size_t rtl_findings_rank(struct rtl_findings *findings, const struct rtl_finding *ranked[RTL_RULES])
{
    const int64_t least_ns =
        RTL_MAX((findings->end_ns - findings->start_ns) / 100 * LEAST_PERCENT, 10 * MICROSECOND);
    size_t count = 0;
    for (int rule = 0; rule < RTL_RULES; rule++)
        if (findings->all[rule].cases >= rtl_rules[rule].least_cases &&
            rtl_finding_win(findings, &findings->all[rule]) >= least_ns)
            ranked[count++] = &findings->all[rule];
    rtl_sort((void *)ranked, count, sizeof(void *), largest_first);
    /* A late rank's own idle time is also the others' wait, and can be won only once. */
    double left_ns = (double)(findings->end_ns - findings->start_ns) * (double)findings->gpus.count;
    for (size_t i = 0; i < count; i++) {
        struct rtl_finding *finding = &findings->all[ranked[i]->rule];
        finding->ns = (double)finding->ns > left_ns ? (int64_t)left_ns : finding->ns;
        left_ns -= (double)finding->ns;
        if (rtl_finding_win(findings, finding) < least_ns)
            return i;
    }
    return count;
}

void rtl_findings_free(struct rtl_findings *findings)
{
    for (int rule = 0; rule < RTL_RULES; rule++)
        rtl_map_free(&findings->all[rule].culprits);
    free(findings->gpus.items);
    free(findings->claims.items);
    free(findings->claimed_of_op);
}
