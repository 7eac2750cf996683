/* Adds a node for each kernel, copy and fill, under that of the call that the linker gives it. */
#include "analysis/collective.h"
#include "analysis/tree/builder.h"
#include "base/sort.h"
#include "model/links.h"

struct adding {
    struct rtl_tree *tree;
    rtl_node_id *parents;       /* by op */
    struct rtl_map collectives; /* by name: 1 + whether it is one */
};

/* Turns each op's call from a slice into a node. One with no call may have a made-up launch. */
static bool find_parents(const struct rtl_tree *tree, uint32_t *calls)
{
    rtl_node_id *nodes = calloc(tree->trace->slices.count + 1, sizeof *nodes);
    for (rtl_node_id id = 1; nodes && id < tree->nodes.count; id++)
        if (rtl_tree_node(tree, id)->kind == RTL_NODE_CALL && rtl_tree_slice(tree, id))
            nodes[rtl_tree_node(tree, id)->event + 1] = id;
    for (size_t i = 0; nodes && i < tree->trace->ops.count; i++)
        calls[i] = nodes[calls[i]];
    for (rtl_node_id id = 1; nodes && id < tree->nodes.count; id++)
        if (rtl_tree_node(tree, id)->flags & RTL_NODE_MADE_UP)
            calls[rtl_tree_node(tree, id)->event] = id;
    const bool ok = nodes != NULL;
    free(nodes);
    return ok;
}

static bool is_collective(struct adding *adding, rtl_str name)
{
    uint64_t *known = rtl_map_at(&adding->collectives, name);
    if (known && !*known)
        *known = 1 + rtl_is_collective(rtl_trace_text(adding->tree->trace, name));
    adding->tree->out_of_memory |= !known;
    return known && *known > 1;
}

static void add_work(struct adding *adding, uint32_t index, bool keeps_spelling)
{
    static const uint8_t kinds[] = {[RTL_OP_KERNEL] = RTL_NODE_KERNEL,
                                    [RTL_OP_COPY] = RTL_NODE_COPY,
                                    [RTL_OP_FILL] = RTL_NODE_FILL};
    struct rtl_tree *tree = adding->tree;
    const struct rtl_op *op = &tree->trace->ops.items[index];
    const struct rtl_node node = {
        .start_ns = op->start_ns,
        .end_ns = op->end_ns,
        .name = keeps_spelling && op->spelling ? op->spelling : op->name,
        .uid = op->order,
        .event = index,
        .parent = adding->parents[index],
        .kind = kinds[op->kind],
        .flags = is_collective(adding, op->name) ? RTL_NODE_COLLECTIVE : 0,
    };
    tree->out_of_memory |= !RTL_PUSH(&tree->nodes, node);
}

void rtl_tree_add_gpu_nodes(struct rtl_tree_builder *builder)
{
    struct rtl_tree *tree = builder->tree;
    struct rtl_trace *trace = tree->trace;
    struct adding adding = {.tree = tree};
    struct rtl_keyed *order = malloc((trace->ops.count + 1) * sizeof *order);
    size_t count = 0;
    for (size_t i = 0; order && i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        if (op->kind != RTL_OP_OTHER)
            order[count++] =
                (struct rtl_keyed){trace->record_count ? op->order : op->start_ns, (uint32_t)i};
    }
    const bool ok =
        order && rtl_sort_keyed(order, count) &&
        rtl_find_launchers(trace, RTL_PROGRAMS_CALL, &adding.parents, &(struct rtl_error){0}) &&
        find_parents(tree, adding.parents);
    tree->out_of_memory |= !ok;
    tree->first_gpu_node = (rtl_node_id)tree->nodes.count;
    /* Users look for the names that PyTorch's profiler shows them, mangled or not. */
    for (size_t i = 0; ok && i < count; i++)
        add_work(&adding, order[i].index, !tree->ranges_are_operators);
    free(order);
    free(adding.parents);
    rtl_map_free(&adding.collectives);
}
