/* Who called what, from Python frames through operators and runtime calls to GPU work. */
#include "analysis/intervals.h"
#include "analysis/tree/builder.h"

/* Nodes and uids count in 32 bits, with room for those that are made up. */

void rtl_tree_destroy(struct rtl_tree *tree)
{
    if (!tree)
        return;
    free(tree->nodes.items);
    free(tree->inputs.items);
    free(tree->work.items);
    free(tree->sums.items);
    rtl_strtab_free(&tree->input_keys);
    rtl_map_free(&tree->pseudo_parts);
    rtl_map_free(&tree->captured_batches);
    free(tree);
}

const struct rtl_slice *rtl_tree_slice(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_node *node = rtl_tree_node(tree, id);
    if (!id || rtl_node_is_work(node) || (node->flags & RTL_NODE_MADE_UP))
        return NULL;
    return &tree->trace->slices.items[node->event];
}

const struct rtl_op *rtl_tree_op(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_node *node = rtl_tree_node(tree, id);
    if (!rtl_node_is_work(node) || (node->flags & RTL_NODE_MADE_UP))
        return NULL;
    return &tree->trace->ops.items[node->event];
}

bool rtl_is_graph_launch(const struct rtl_tree *tree, rtl_node_id id)
{
    return rtl_tree_node(tree, id)->kind == RTL_NODE_CALL &&
           strstr(rtl_tree_name(tree, id), "GraphLaunch");
}

int64_t rtl_tree_stream(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_op *op = rtl_tree_op(tree, id);
    const struct rtl_queue *queue = &tree->trace->queues.items[op ? op->queue : 0];
    return queue->stream != RTL_UNKNOWN ? queue->stream : queue->id;
}

rtl_node_id rtl_tree_forward(const struct rtl_tree *tree, rtl_node_id id)
{
    enum { MOST_LEVELS = 5 };
    for (int level = 0; level < MOST_LEVELS && id; level++) {
        id = rtl_tree_node(tree, id)->parent;
        if (rtl_tree_node(tree, id)->flags & RTL_NODE_BACKWARD)
            return rtl_tree_node(tree, id)->partner;
    }
    return 0;
}

uint32_t rtl_tree_gpu(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_op *op = rtl_tree_op(tree, id);
    return op ? rtl_op_gpu(tree->trace, op) : 0;
}

int64_t rtl_tree_busy_of(struct rtl_tree *tree, const rtl_node_id *work, size_t count)
{
    if (count == 1)
        return rtl_tree_node(tree, *work)->end_ns - rtl_tree_node(tree, *work)->start_ns;
    struct rtl_intervals set = {0};
    int64_t length = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const struct rtl_node *node = rtl_tree_node(tree, work[i]);
        ok = rtl_intervals_add(&set, node->start_ns, node->end_ns);
    }
    tree->out_of_memory |= !ok || !rtl_intervals_length(&set, &length);
    rtl_intervals_free(&set);
    return length;
}

bool rtl_tree_runs_in_order(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_node *node = rtl_tree_node(tree, id);
    return !node->work_count ||
           tree->sums.items[node->first_work].reversals ==
               tree->sums.items[node->first_work + node->work_count - 1].reversals;
}

int64_t rtl_tree_busy(struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_node *node = rtl_tree_node(tree, id);
    if (!node->work_count)
        return 0;
    const rtl_node_id *work = &tree->work.items[node->first_work];
    const struct rtl_work_sums *first = &tree->sums.items[node->first_work];
    const struct rtl_work_sums *last = first + node->work_count - 1;
    if (!rtl_tree_runs_in_order(tree, id))
        return rtl_tree_busy_of(tree, work, node->work_count);
    return rtl_tree_busy_of(tree, work, 1) + (last->added_ns - first->added_ns);
}

rtl_node_id rtl_tree_add(struct rtl_tree *tree, const struct rtl_node *like)
{
    struct rtl_node node = *like;
    node.uid = tree->next_uid++;
    node.flags = (node.flags | RTL_NODE_MADE_UP) & ~RTL_NODE_BACKWARD;
    node.partner = 0;
    if (!RTL_PUSH(&tree->nodes, node)) {
        tree->out_of_memory = true;
        return 0;
    }
    tree->operator_count += node.kind == RTL_NODE_OPERATOR;
    return (rtl_node_id)tree->nodes.count - 1;
}
