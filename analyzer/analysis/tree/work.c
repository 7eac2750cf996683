/* The GPU's side: each kernel, copy and fill goes under the call that launched it. */
#include "analysis/collective.h"
#include "analysis/tree/builder.h"
#include "base/sort.h"

struct launches {
    struct rtl_tree *tree;
    struct rtl_map by_correlation, by_external_id;
    struct rtl_map submissions; /* by the op's index */
    struct rtl_map collectives; /* by name: 1 + whether it is one */
    rtl_str external_id_key;
};

static uint64_t external_id(const struct launches *launches, const struct rtl_arg *args,
                            size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (args[i].key == launches->external_id_key && args[i].type == RTL_ARG_INT)
            return (uint64_t)args[i].integer;
    return 0;
}

/* Where a runtime call shares its number with the driver's calls inside it, it comes first. */
static void keep_first(struct rtl_tree *tree, struct rtl_map *map, uint64_t key, rtl_node_id id)
{
    uint64_t *known = rtl_map_at(map, key);
    if (known && !*known)
        *known = id;
    tree->out_of_memory |= !known;
}

/* With HSA traced too, work carries the number of the HSA call inside the HIP call. */
static rtl_node_id above_hsa(const struct rtl_tree *tree, rtl_node_id call)
{
    enum { MOST_LAYERS = 16 };
    for (int layer = 0; layer < MOST_LAYERS; layer++) {
        const struct rtl_slice *slice = rtl_tree_slice(tree, call);
        rtl_node_id parent = rtl_tree_node(tree, call)->parent;
        if ((slice && slice->domain != RTL_DOMAIN_HSA) ||
            rtl_tree_node(tree, parent)->kind != RTL_NODE_CALL)
            break;
        call = parent;
    }
    return call;
}

static void index_launches(struct launches *launches)
{
    struct rtl_tree *tree = launches->tree;
    tree->out_of_memory |= !rtl_map_reserve(&launches->by_correlation, tree->trace->ops.count);
    for (rtl_node_id id = 1; id < tree->nodes.count; id++) {
        if (rtl_tree_node(tree, id)->kind != RTL_NODE_CALL)
            continue;
        const struct rtl_slice *call = rtl_tree_slice(tree, id);
        if (!call)
            keep_first(tree, &launches->submissions, rtl_tree_node(tree, id)->event, id);
        else if (call->correlation)
            keep_first(tree, &launches->by_correlation, call->correlation, id);
        else
            keep_first(tree, &launches->by_external_id,
                       external_id(launches, call->args, call->arg_count), id);
    }
}

static rtl_node_id launch_of(const struct launches *launches, uint32_t index)
{
    const struct rtl_op *op = &launches->tree->trace->ops.items[index];
    uint64_t call = rtl_map_get(&launches->submissions, index);
    if (!call)
        call = rtl_map_get(&launches->by_correlation, op->correlation);
    uint64_t external = call ? 0 : external_id(launches, op->args, op->arg_count);
    if (external)
        call = rtl_map_get(&launches->by_external_id, external);
    return call ? above_hsa(launches->tree, (rtl_node_id)call) : 0;
}

static bool is_collective(struct launches *launches, rtl_str name)
{
    uint64_t *known = rtl_map_at(&launches->collectives, name);
    if (known && !*known)
        *known = 1 + rtl_is_collective(rtl_trace_text(launches->tree->trace, name));
    launches->tree->out_of_memory |= !known;
    return known && *known > 1;
}

static void add_work(struct launches *launches, uint32_t index, bool keeps_spelling)
{
    static const uint8_t kinds[] = {[RTL_OP_KERNEL] = RTL_NODE_KERNEL,
                                    [RTL_OP_COPY] = RTL_NODE_COPY,
                                    [RTL_OP_FILL] = RTL_NODE_FILL};
    struct rtl_tree *tree = launches->tree;
    const struct rtl_op *op = &tree->trace->ops.items[index];
    const struct rtl_node node = {
        .start_ns = op->start_ns,
        .end_ns = op->end_ns,
        .name = keeps_spelling && op->spelling ? op->spelling : op->name,
        .uid = op->order,
        .event = index,
        .parent = launch_of(launches, index),
        .kind = kinds[op->kind],
        .flags = is_collective(launches, op->name) ? RTL_NODE_COLLECTIVE : 0,
    };
    tree->out_of_memory |= !RTL_PUSH(&tree->nodes, node);
}

void rtl_tree_adopt_work(struct rtl_tree_builder *builder)
{
    struct rtl_tree *tree = builder->tree;
    struct rtl_trace *trace = tree->trace;
    struct launches launches = {.tree = tree,
                                .external_id_key = rtl_trace_string(trace, "External id")};
    struct rtl_keyed *order = malloc((trace->ops.count + 1) * sizeof *order);
    size_t count = 0;
    for (size_t i = 0; order && i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        if (op->kind != RTL_OP_OTHER)
            order[count++] =
                (struct rtl_keyed){trace->record_count ? op->order : op->start_ns, (uint32_t)i};
    }
    tree->out_of_memory |= !order || !rtl_sort_keyed(order, count);
    index_launches(&launches);
    tree->first_gpu_node = (rtl_node_id)tree->nodes.count;
    /* Users look for the names that PyTorch's profiler shows them, mangled or not. */
    for (size_t i = 0; i < count; i++)
        add_work(&launches, order[i].index, !tree->ranges_are_operators);
    free(order);
    rtl_map_free(&launches.by_correlation);
    rtl_map_free(&launches.by_external_id);
    rtl_map_free(&launches.submissions);
    rtl_map_free(&launches.collectives);
}
