/* The steps that build a call tree, in order. */
#include "analysis/intervals.h"
#include "analysis/tree/builder.h"
#include "model/scan.h"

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
    rtl_tree_add_sites(&builder);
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
