/* The cases and savings that rules note. */
#include "analysis/findings/checker.h"

void checker_add_part(struct checker *checker, struct rtl_map *parts, rtl_str name, int64_t ns)
{
    uint64_t *part = rtl_map_at(parts, name);
    checker->trace->out_of_memory |= !part;
    if (part)
        *part = (uint64_t)rtl_add_capped((int64_t)*part, RTL_MAX(ns, 0));
}

void checker_add_case(struct checker *checker, enum rtl_rule rule, struct rtl_case found)
{
    struct rtl_finding *finding = &checker->findings->all[rule];
    finding->cases++;
    finding->ns = rtl_add_capped(finding->ns, RTL_MAX(found.ns, 0));
    if (found.ns > finding->worst.ns)
        finding->worst = found;
}

void checker_add_case_of(struct checker *checker, enum rtl_rule rule, struct rtl_case found,
                         rtl_str culprit)
{
    uint64_t *place = rtl_map_at(&checker->worst_places, rtl_map_pair(rule, culprit));
    checker_add_case(checker, rule, found);
    checker_add_part(checker, &checker->findings->all[rule].culprits, culprit, found.ns);
    if (place && !*place && RTL_PUSH(&checker->worst_cases, found))
        *place = checker->worst_cases.count;
    checker->trace->out_of_memory |= !place || !*place;
    if (place && *place && found.ns > checker->worst_cases.items[*place - 1].ns)
        checker->worst_cases.items[*place - 1] = found;
}

void checker_choose_worst_cases(struct checker *checker)
{
    for (enum rtl_rule rule = 0; rule < RTL_RULES; rule++) {
        struct rtl_finding *finding = &checker->findings->all[rule];
        struct rtl_map_slot first;
        const uint64_t place =
            rtl_largest_parts(&finding->culprits, &first, 1)
                ? rtl_map_get(&checker->worst_places, rtl_map_pair(rule, (rtl_str)first.key))
                : 0;
        finding->worst = place ? checker->worst_cases.items[place - 1] : finding->worst;
    }
}

struct rtl_case checker_case_of(const struct checker *checker, const struct rtl_dependency *edge,
                                int64_t ns)
{
    enum { MOST_CALLS = 64 };
    const struct rtl_dag *dag = checker->dag;
    const struct rtl_op *op =
        rtl_op_at(dag, edge->to) ? rtl_op_at(dag, edge->to) : rtl_op_at(dag, edge->from);
    const struct rtl_dag_call *call = rtl_call_at(dag, edge->to);
    for (int i = 0;
         !op && call && i < MOST_CALLS && call + i < dag->calls.items + dag->calls.count &&
         call[i].thread == call->thread;
         i++)
        op = call[i].op ? &dag->trace->ops.items[call[i].op - 1] : NULL;
    const int64_t start_ns =
                      dag->times.items[edge->kind == RTL_TRANSFERRED ? edge->to - 1 : edge->from],
                  end_ns = dag->times.items[edge->to];
    return (struct rtl_case){ns, start_ns, op ? RTL_MAX(end_ns, op->start_ns) : end_ns,
                             op ? rtl_op_gpu(dag->trace, op) : 0};
}

void checker_save(struct checker *checker, enum rtl_rule rule, const struct rtl_dependency *edge,
                  int64_t ns)
{
    checker->trace->out_of_memory |=
        edge && ns && !RTL_PUSH(&checker->savings[rule], (struct saving){edge, ns});
}

void checker_blame(struct checker *checker, enum rtl_rule rule, const struct rtl_dependency *edge,
                   int64_t ns, rtl_str culprit)
{
    checker_save(checker, rule, edge, ns);
    if (!edge || !ns || !checker_is_on_path(checker, edge))
        return;
    ns = ns > 0 ? ns : rtl_own_length(checker->dag, edge);
    checker_add_case_of(checker, rule, checker_case_of(checker, edge, ns), culprit);
}

size_t rtl_largest_parts(const struct rtl_map *parts, struct rtl_map_slot *largest, size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < parts->capacity; i++) {
        const struct rtl_map_slot slot = parts->slots[i];
        size_t at = count;
        for (; slot.key && at &&
               (slot.value > largest[at - 1].value ||
                (slot.value == largest[at - 1].value && slot.key < largest[at - 1].key));
             at--)
            if (at < most)
                largest[at] = largest[at - 1];
        if (slot.key && at < most)
            largest[at] = slot;
        count += slot.key && count < most;
    }
    return count;
}

void rtl_findings_free(struct rtl_findings *findings)
{
    for (int rule = 0; rule < RTL_RULES; rule++)
        rtl_map_free(&findings->all[rule].culprits);
    free(findings->gpus.items);
    free(findings->bounding.items);
}
