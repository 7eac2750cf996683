/* From each node's parent to its children, its owner and its range of GPU work. */
#include "analysis/tree/builder.h"
#include "base/sort.h"

static void put_first(struct rtl_node *nodes, rtl_node_id id)
{
    nodes[id].next_sibling = nodes[nodes[id].parent].first_child;
    nodes[nodes[id].parent].first_child = id;
}

/* Ids give the order of siblings, except that a host node added later goes by its start. */
static bool link_children(struct rtl_tree *tree)
{
    struct rtl_node *nodes = tree->nodes.items;
    RTL_ARRAY(struct rtl_keyed) late = {0};
    bool ok = true;
    nodes->first_child = 0;
    for (rtl_node_id id = 1; ok && id < tree->nodes.count; id++) {
        nodes[id].first_child = 0;
        if (id >= tree->first_gpu_node && !rtl_node_is_work(&nodes[id]))
            ok = RTL_PUSH(&late, (struct rtl_keyed){nodes[id].start_ns, id});
    }
    ok = ok && rtl_sort_keyed(late.items, late.count);
    for (rtl_node_id id = (rtl_node_id)tree->nodes.count; ok && id-- > tree->first_gpu_node;)
        if (rtl_node_is_work(&nodes[id]))
            put_first(nodes, id);
    for (rtl_node_id id = tree->first_gpu_node - 1; ok && (id || late.count);) {
        if (late.count && (!id || late.items[late.count - 1].key >= nodes[id].start_ns))
            put_first(nodes, late.items[--late.count].index);
        else
            put_first(nodes, id--);
    }
    free(late.items);
    return ok;
}

static bool list_work(struct rtl_tree *tree, rtl_node_id id)
{
    struct rtl_work_sums sums = {0};
    if (tree->work.count) {
        const struct rtl_node *node = rtl_tree_node(tree, id);
        const struct rtl_node *last = rtl_tree_node(tree, tree->work.items[tree->work.count - 1]);
        sums = tree->sums.items[tree->sums.count - 1];
        int64_t added_ns = node->end_ns - RTL_MAX(node->start_ns, last->end_ns);
        if (node->start_ns < last->start_ns || added_ns < 0)
            sums = (struct rtl_work_sums){.reversals = sums.reversals + 1};
        else
            sums.added_ns += added_ns;
    }
    return RTL_PUSH(&tree->work, id) && RTL_PUSH(&tree->sums, sums);
}

static bool enter(struct rtl_tree *tree, rtl_node_id id)
{
    struct rtl_node *node = rtl_tree_node(tree, id);
    const struct rtl_node *parent = rtl_tree_node(tree, node->parent);
    node->owner = parent->kind == RTL_NODE_OPERATOR ? node->parent : parent->owner;
    node->module = parent->kind == RTL_NODE_MODULE ? node->parent : parent->module;
    if (node->flags & RTL_NODE_BACKWARD && !node->module)
        node->module = rtl_tree_node(tree, node->partner)->module;
    node->flags |= parent->flags & RTL_NODE_RECOMPUTED;
    node->first_work = (uint32_t)tree->work.count;
    return !rtl_node_is_work(node) || list_work(tree, id);
}

bool rtl_tree_link(struct rtl_tree *tree, struct rtl_error *err)
{
    if (tree->out_of_memory || tree->trace->out_of_memory || !link_children(tree))
        return rtl_fail_memory(err);
    struct rtl_node *nodes = tree->nodes.items;
    tree->work.count = tree->sums.count = 0;
    for (rtl_node_id id = nodes->first_child; id;) {
        if (!enter(tree, id))
            return rtl_fail_memory(err);
        rtl_node_id next = nodes[id].first_child;
        for (; id && !next; id = nodes[id].parent) {
            nodes[id].work_count = (uint32_t)tree->work.count - nodes[id].first_work;
            next = nodes[id].next_sibling;
        }
        id = next;
    }
    nodes->work_count = (uint32_t)tree->work.count;
    return true;
}
