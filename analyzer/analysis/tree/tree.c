#include "analysis/intervals.h"
#include "analysis/tree/builder.h"
#include "model/scan.h"

/* Nodes and uids count in 32 bits, with room for those that are made up. */
#define MOST_EVENTS ((size_t)1 << 30)

static void assign_uids(struct rtl_tree *tree)
{
    uint32_t records = tree->trace->record_count;
    tree->next_uid = records;
    for (rtl_node_id id = 1; id < tree->nodes.count; id++)
        if (!records || (tree->nodes.items[id].flags & RTL_NODE_MADE_UP))
            tree->nodes.items[id].uid = tree->next_uid++;
}

static bool fill(struct rtl_tree *tree, const struct rtl_tree_options *options,
                 struct rtl_error *err)
{
    struct rtl_trace *trace = tree->trace;
    struct rtl_tree_builder builder = {
        .tree = tree,
        .python_frames = options->python_frames,
    };
    if (trace->slices.count + trace->ops.count > MOST_EVENTS)
        return rtl_fail(err, "has over %zu events, too many for a call tree", MOST_EVENTS);
    if (!RTL_EXTEND(&tree->nodes, 1) || !RTL_EXTEND(&tree->inputs, 1))
        return rtl_fail_memory(err);
    rtl_tree_nest_hosts(&builder);
    rtl_tree_add_gpu_nodes(&builder);
    rtl_tree_tie_backward(&builder);
    rtl_tree_fold_ranges(tree);
    assign_uids(tree);
    free(builder.numbered.items);
    free(builder.inputs_by_address.items);
    rtl_strtab_free(&builder.input_addresses);
    return rtl_tree_link(tree, err);
}

bool rtl_tree_build(struct rtl_trace *trace, const struct rtl_tree_options *options,
                    struct rtl_tree **tree, struct rtl_error *err)
{
    *tree = NULL;
    if (!rtl_trace_load(trace, err))
        return false;
    struct rtl_tree *built = calloc(1, sizeof *built);
    if (!built)
        return rtl_fail_memory(err);
    built->trace = trace;
    if (!fill(built, options, err)) {
        rtl_tree_destroy(built);
        return false;
    }
    *tree = built;
    return true;
}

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
