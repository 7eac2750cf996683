/* The three ways in which GPU time is attributed to operators. */
#include "analysis/attribution/attribution.h"

struct rtl_attribution rtl_attribution_of(struct rtl_attributor *attributor, rtl_node_id id)
{
    struct rtl_tree *tree = attributor->tree;
    const struct rtl_node *node = rtl_tree_node(tree, id);
    return (struct rtl_attribution){.node = id,
                                    .uid = node->uid,
                                    .name = node->name,
                                    .work = node->work_count ? &tree->work.items[node->first_work]
                                                             : NULL,
                                    .work_count = node->work_count,
                                    .busy_ns = rtl_tree_busy(tree, id)};
}

/* Returns the name and the category, as a pair. */
static uint64_t describe_kernel(struct rtl_attributor *attributor, rtl_node_id parent,
                                rtl_node_id id)
{
    struct rtl_tree *tree = attributor->tree;
    const char *kernel = rtl_tree_name(tree, id);
    const char *name = rtl_arena_format(&attributor->arena, "%s->%s (Synthetic Op)",
                                        rtl_tree_name(tree, parent), kernel);
    if (!name) {
        tree->out_of_memory = true;
        return 0;
    }
    /* A graph replays many operators, so only a kernel's name can say what kind its own was. */
    const char *category = rtl_operators_category(
        attributor->options.operators, rtl_is_graph_launch(tree, parent) ? kernel : name, kernel);
    if (strcmp(category, "other") == 0)
        category = rtl_category_by_kernel(
            kernel, rtl_is_graph_launch(tree, parent) ? NULL : rtl_tree_name(tree, parent));
    return rtl_map_pair(rtl_trace_string(tree->trace, name),
                        rtl_trace_string(tree->trace, category));
}

struct rtl_attribution rtl_attribution_of_kernel(struct rtl_attributor *attributor,
                                                 rtl_node_id parent, const rtl_node_id *kernel)
{
    struct rtl_tree *tree = attributor->tree;
    uint64_t names =
        rtl_map_pair(rtl_tree_node(tree, parent)->name, rtl_tree_node(tree, *kernel)->name);
    uint64_t described = rtl_map_get(&attributor->synthetic_names, names);
    if (!described) {
        described = describe_kernel(attributor, parent, *kernel);
        tree->out_of_memory |= !rtl_map_put(&attributor->synthetic_names, names, described);
    }
    return (struct rtl_attribution){.node = parent,
                                    .uid = rtl_tree_node(tree, *kernel)->uid,
                                    .name = (rtl_str)(described >> 32),
                                    .category = (rtl_str)described,
                                    .work = kernel,
                                    .work_count = 1,
                                    .is_synthetic = true,
                                    .busy_ns = rtl_tree_busy_of(tree, kernel, 1)};
}

/* Counts the work of the wrappers tied to `top` or to a node below it, and lists it if asked. */
static uint32_t gather_backward(const struct rtl_tree *tree, rtl_node_id top, rtl_node_id *work)
{
    uint32_t count = 0;
    for (rtl_node_id id = top; id; id = rtl_tree_next(tree, id, top)) {
        const struct rtl_node *node = rtl_tree_node(tree, id);
        if (!node->partner || (node->flags & RTL_NODE_BACKWARD))
            continue;
        const struct rtl_node *wrapper = rtl_tree_node(tree, node->partner);
        for (uint32_t i = 0; work && i < wrapper->work_count; i++)
            work[count + i] = tree->work.items[wrapper->first_work + i];
        count += wrapper->work_count;
    }
    return count;
}

struct rtl_attribution rtl_attribution_of_backward(struct rtl_attributor *attributor,
                                                   rtl_node_id forward)
{
    struct rtl_tree *tree = attributor->tree;
    struct rtl_attribution attribution = rtl_attribution_of(attributor, forward);
    rtl_node_id *work =
        rtl_attributor_alloc(attributor, gather_backward(tree, forward, NULL), sizeof *work);
    attribution.is_backward = true;
    attribution.work = work;
    attribution.work_count = work ? gather_backward(tree, forward, work) : 0;
    attribution.busy_ns = rtl_tree_busy_of(tree, work, attribution.work_count);
    return attribution;
}

void rtl_attribution_sort_work(struct rtl_attributor *attributor,
                               struct rtl_attribution *attribution)
{
    const struct rtl_node *nodes = attributor->tree->nodes.items;
    uint32_t ordered = 1;
    while (ordered < attribution->work_count && nodes[attribution->work[ordered - 1]].start_ns <=
                                                    nodes[attribution->work[ordered]].start_ns)
        ordered++;
    if (ordered >= attribution->work_count)
        return;
    rtl_node_id *work = rtl_attributor_alloc(attributor, attribution->work_count, sizeof *work);
    bool ok = work && RTL_RESERVE(&attributor->sorted, attribution->work_count);
    struct rtl_keyed *sorted = attributor->sorted.items;
    for (uint32_t i = 0; ok && i < attribution->work_count; i++)
        sorted[i] = (struct rtl_keyed){nodes[attribution->work[i]].start_ns, attribution->work[i]};
    if (!ok || !rtl_sort_keyed(sorted, attribution->work_count)) {
        attributor->tree->out_of_memory = true;
        return;
    }
    for (uint32_t i = 0; i < attribution->work_count; i++)
        work[i] = sorted[i].index;
    attribution->work = work;
}
