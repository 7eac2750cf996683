/* Attributes each kernel to the innermost operator around its launch. */
#include "analysis/attribution/attribution.h"

static bool is_passed_through(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_node *node = rtl_tree_node(tree, id);
    return rtl_node_is_frame(node) ||
           (node->kind == RTL_NODE_OPERATOR &&
            ((node->flags & RTL_NODE_PSEUDO) || strcmp(rtl_tree_name(tree, id), "execute") == 0));
}

static rtl_node_id launcher_of(const struct rtl_tree *tree, rtl_node_id work)
{
    rtl_node_id call = rtl_tree_node(tree, work)->parent;
    if (!rtl_tree_node(tree, call)->owner)
        return call;
    rtl_node_id above = rtl_tree_node(tree, call)->parent;
    while (is_passed_through(tree, above))
        above = rtl_tree_node(tree, above)->parent;
    return rtl_tree_node(tree, above)->kind == RTL_NODE_OPERATOR ? above : call;
}

static rtl_node_id attributed_launcher(const struct rtl_tree *tree, rtl_node_id id)
{
    const struct rtl_node *node = rtl_tree_node(tree, id);
    bool is_attributed = rtl_node_is_work(node) && !(node->flags & RTL_NODE_COLLECTIVE);
    return is_attributed ? launcher_of(tree, id) : 0;
}

/* NULL when out of memory. */
static rtl_node_id *find_first_kernels(const struct rtl_tree *tree)
{
    rtl_node_id *first = calloc(tree->nodes.count, sizeof *first);
    for (rtl_node_id id = tree->first_gpu_node; first && id < tree->nodes.count; id++) {
        rtl_node_id launcher = attributed_launcher(tree, id);
        if (launcher && (!first[launcher] || rtl_tree_node(tree, id)->start_ns <
                                                 rtl_tree_node(tree, first[launcher])->start_ns))
            first[launcher] = id;
    }
    return first;
}

rtl_str rtl_launcher_category(struct rtl_attributor *attributor, rtl_node_id id)
{
    if (!attributor->first_kernels && !attributor->tree->out_of_memory)
        attributor->first_kernels = find_first_kernels(attributor->tree);
    attributor->tree->out_of_memory |= !attributor->first_kernels;
    return rtl_attributor_category(attributor, id,
                                   attributor->first_kernels ? attributor->first_kernels[id] : 0);
}

static bool add_launcher(struct rtl_attributor *attributor, struct rtl_attributions *attributions,
                         rtl_node_id id, const rtl_node_id *work, uint32_t count)
{
    struct rtl_tree *tree = attributor->tree;
    const struct rtl_node *node = rtl_tree_node(tree, id);
    struct rtl_attribution attribution = {
        .node = id, .uid = node->uid, .name = node->name, .work = work, .work_count = count};
    rtl_attribution_sort_work(attributor, &attribution);
    if (rtl_is_graph_launch(tree, id)) {
        for (uint32_t i = 0; i < count; i++)
            if (!RTL_PUSH(&attributions->list,
                          rtl_attribution_of_kernel(attributor, id, &attribution.work[i])))
                return false;
        return true;
    }
    attribution.category = rtl_attributor_category(attributor, id, attribution.work[0]);
    attribution.busy_ns =
        count == node->work_count ? rtl_tree_busy(tree, id) : rtl_tree_busy_of(tree, work, count);
    return RTL_PUSH(&attributions->list, attribution);
}

bool rtl_attribute_to_launchers(struct rtl_attributor *attributor,
                                struct rtl_attributions *attributions, struct rtl_error *err)
{
    struct rtl_tree *tree = attributor->tree;
    struct rtl_keyed *launched = malloc((tree->work.count + 1) * sizeof *launched);
    rtl_node_id *work = rtl_attributor_alloc(attributor, tree->work.count, sizeof *work);
    size_t count = 0;
    bool ok = launched && work;
    for (rtl_node_id id = tree->first_gpu_node; ok && id < tree->nodes.count; id++) {
        rtl_node_id launcher = attributed_launcher(tree, id);
        if (launcher)
            launched[count++] = (struct rtl_keyed){launcher, id};
    }
    /* The ids of host nodes rise with their starts. */
    ok = ok && rtl_sort_keyed(launched, count);
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        for (; end < count && launched[end].key == launched[first].key; end++)
            work[end] = launched[end].index;
        ok = add_launcher(attributor, attributions, (rtl_node_id)launched[first].key, &work[first],
                          (uint32_t)(end - first));
    }
    free(launched);
    return (ok && !tree->out_of_memory) || rtl_fail_memory(err);
}
