/* What a page tells of each op: its launch, its operator's roofline, and what it waited for. */
#include "analysis/attribution/attribution.h"
#include "analysis/attribution/rooflines.h"
#include "model/links.h"
#include "model/stacks.h"
#include "sheets/critical.h"
#include "sheets/page/page.h"
#include "sheets/pytorch/view.h"
#include "sheets/rooflines.h"

static void add_cause(const struct rtl_dag *dag, size_t index, struct rtl_op_facts *facts)
{
    const struct rtl_op *op = &dag->trace->ops.items[index];
    const struct rtl_dependency *cause = rtl_cause_of(dag, rtl_op_start(index));
    facts->step = dag->has_steps ? dag->ops[index].step : -1;
    facts->has_path = rtl_op_gpu(dag->trace, op) == dag->steps.gpu && dag->ops[index].step >= 0;
    if (cause) {
        facts->cause = cause->kind + 1;
        facts->awaited = rtl_op_at(dag, cause->from) ? cause->from / 2 + 1 : 0;
        facts->gap_ns = op->start_ns - dag->times.items[cause->from];
    }
    const uint32_t place = dag->ops[index].meeting;
    const struct rtl_meeting *meeting = place ? &dag->meetings.items[place - 1] : NULL;
    if (meeting && meeting->last_op != index) {
        facts->last_rank = (uint32_t)meeting->last_rank + 1;
        facts->rank_wait_ns = RTL_MAX(op->end_ns - op->start_ns - meeting->transfer_ns, 0);
    }
}

static void add_call(const struct rtl_attributor *attributor, const struct rtl_attribution *call,
                     const struct rtl_op *op, struct rtl_op_facts *facts)
{
    const struct rtl_tree *tree = attributor->tree;
    const struct rtl_node *node = rtl_tree_node(tree, call->node);
    if (node->kind != RTL_NODE_OPERATOR)
        return;
    facts->operator_name = call->is_synthetic ? node->name : call->name;
    facts->dims = tree->inputs.items[node->inputs].dims;
    facts->types = tree->inputs.items[node->inputs].types;
    if (call->is_synthetic || !call->estimate || !call->estimate->work.known)
        return;
    const struct rtl_peaks *peaks = &attributor->peaks[rtl_op_gpu(tree->trace, op)];
    const struct rtl_work *work = &call->estimate->work;
    struct rtl_roofline roofline;
    facts->call_ns = call->busy_ns;
    facts->flops = work->flops;
    facts->bytes = work->bytes;
    facts->least_ns = rtl_least_ns(peaks, work) > 0 ? rtl_least_ns(peaks, work) : NAN;
    facts->is_bound_by_compute = rtl_roofline_of(peaks, work, &roofline) && roofline.compute_bound;
}

static bool add_operators(struct rtl_sheet_input *input, struct rtl_op_facts *facts,
                          struct rtl_error *err)
{
    struct rtl_attributions calls = {0};
    struct rtl_pytorch_view *view = rtl_pytorch_view(input, err);
    const bool ok = view && rtl_attribute_to_outermost(&view->attributor, &calls, err);
    for (size_t i = 0; ok && i < calls.list.count; i++) {
        const struct rtl_attribution *call = &calls.list.items[i];
        for (uint32_t at = 0; at < call->work_count; at++) {
            const struct rtl_op *op = rtl_tree_op(view->tree, call->work[at]);
            if (op)
                add_call(&view->attributor, call, op, &facts[op - input->trace->ops.items]);
        }
    }
    free(calls.list.items);
    return ok;
}

struct rtl_op_facts *rtl_page_find_facts(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct rtl_trace *trace = input->trace;
    struct rtl_op_facts *facts =
        rtl_book_allocate(input->book, (trace->ops.count + 1) * sizeof *facts, free);
    uint32_t *launchers = NULL;
    bool ok = (facts || rtl_fail_memory(err)) && rtl_find_stacks(trace, err) &&
              rtl_sheet_dag(input, err) && rtl_link_ranges(trace, err) &&
              rtl_find_launchers(trace, RTL_PROGRAMS_CALL, &launchers, err);
    for (size_t i = 0; ok && i < trace->ops.count; i++) {
        facts[i].launcher = launchers[i];
        facts[i].flops = facts[i].bytes = facts[i].least_ns = NAN;
        add_cause(input->dag, i, &facts[i]);
    }
    free(launchers);
    ok = ok && (!rtl_may_have_rooflines(input) || add_operators(input, facts, err));
    return ok ? facts : NULL;
}
