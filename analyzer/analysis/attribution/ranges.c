/* Attributes GPU work to marker ranges, a backward pass's to those around its forward operator. */
#include "analysis/attribution/ranges.h"

#include "analysis/tree/tree.h"
#include "model/links.h"
#include "model/nesting.h"

/* Autograd launches from threads of its own, which are in none of the program's ranges. */
static bool give_backward_ranges(struct rtl_tree *tree, const struct rtl_nesting *ranges)
{
    const struct rtl_node *nodes = tree->nodes.items;
    rtl_node_id *forwards = calloc(tree->nodes.count, sizeof *forwards);
    uint32_t *callers =
        calloc(tree->trace->threads.count, sizeof *callers); /* of each such thread */
    for (rtl_node_id id = 0; forwards && callers && (id = rtl_tree_next(tree, id, 0));) {
        forwards[id] =
            nodes[id].flags & RTL_NODE_BACKWARD ? nodes[id].partner : forwards[nodes[id].parent];
        if (nodes[id].flags & RTL_NODE_BACKWARD)
            callers[nodes[id].thread] = nodes[nodes[id].partner].thread;
    }
    for (rtl_node_id id = tree->first_gpu_node; forwards && callers && id < tree->nodes.count;
         id++) {
        struct rtl_op *op =
            rtl_node_is_work(&nodes[id]) ? &tree->trace->ops.items[nodes[id].event] : NULL;
        if (!op || op->range || !(op->flags & RTL_OP_HAS_LAUNCH) || !callers[op->thread])
            continue;
        const struct rtl_node *forward = &nodes[forwards[id]];
        const struct rtl_slice *range =
            forwards[id] ? rtl_nesting_around(ranges, forward->thread, forward->start_ns) : NULL;
        /* Such as the adding up of gradients, which has no forward operator. */
        range = range ? range : rtl_nesting_around(ranges, callers[op->thread], op->launch_ns);
        op->range = range ? range->name : 0;
    }
    const bool ok = forwards && callers;
    free(forwards);
    free(callers);
    return ok;
}

bool rtl_attribute_to_ranges(struct rtl_trace *trace, struct rtl_error *err)
{
    struct rtl_tree *tree = NULL;
    struct rtl_nesting ranges = {0};
    const bool ok = rtl_link_ranges(trace, err) &&
                    (!rtl_trace_has_operators(trace) ||
                     (rtl_tree_build(trace, &(struct rtl_tree_options){0}, &tree, err) &&
                      rtl_nesting_build(&ranges, trace, rtl_is_range, err) &&
                      (give_backward_ranges(tree, &ranges) || rtl_fail_memory(err))));
    rtl_tree_destroy(tree);
    rtl_nesting_free(&ranges);
    return ok;
}
