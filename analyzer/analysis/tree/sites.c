/* Operators and frames that the trace has no slices for, made up from the sites of its ops. */
#include "analysis/tree/builder.h"
#include "base/sort.h"

/* A node that later launches may belong to as well. */
struct open_call {
    uint32_t frame;        /* 0 for a library's call */
    uint32_t first_launch; /* the frame of that launch */
    rtl_node_id node;
};

struct making {
    struct rtl_tree *tree;
    bool python_frames;
    rtl_node_id base;                 /* what the open calls are under */
    RTL_ARRAY(struct open_call) open; /* from the outermost */
    RTL_ARRAY(uint32_t) wanted;       /* the frames of one launch, from the innermost */
    uint32_t *nearest;                /* by frame: itself or the nearest above it that is a node */
};

static bool find_nearest(struct making *making)
{
    const struct rtl_trace *trace = making->tree->trace;
    uint32_t *nearest = making->nearest = calloc(trace->frames.count, sizeof *nearest);
    for (uint32_t frame = 1; nearest && frame < trace->frames.count; frame++) {
        const struct rtl_location *location = rtl_frame_location(trace, frame);
        const uint32_t above = nearest[trace->frames.items[frame].caller];
        /* PyTorch's dispatcher passes through an operator several times. */
        const bool is_node =
            location->operator_name
                ? location->operator_name != rtl_frame_location(trace, above)->operator_name
                : making->python_frames && (location->language == RTL_PYTHON || location->is_own);
        nearest[frame] = is_node ? frame : above;
    }
    return nearest != NULL;
}

static struct rtl_node node_for(struct making *making, uint32_t frame, const struct rtl_site *site)
{
    struct rtl_tree *tree = making->tree;
    const struct rtl_location *location = rtl_frame_location(tree->trace, frame);
    const struct rtl_library_call *call = &tree->trace->library_calls.items[site->library_call];
    if (frame)
        return (struct rtl_node){.name = location->name,
                                 .kind =
                                     location->operator_name ? RTL_NODE_OPERATOR : RTL_NODE_FRAME,
                                 .flags = RTL_NODE_FROM_STACK};
    return (struct rtl_node){
        .name = call->function,
        .inputs =
            rtl_tree_inputs(tree, &(struct rtl_inputs){call->dims, call->types, call->strides,
                                                       call->values, .command = call->command}),
        .kind = RTL_NODE_OPERATOR};
}

/*
 * A stack does not tell two launches of one call from two calls. The call is taken to be a new one
 * when the stack of its first launch comes again.
 */
static bool belongs(const struct open_call *open, uint32_t frame, const struct rtl_site *site)
{
    return open->frame == frame &&
           (site->continues || (frame && open->first_launch != site->frame));
}

static bool has_operator_at(const struct rtl_tree *tree, rtl_node_id id)
{
    while (rtl_node_is_frame(rtl_tree_node(tree, id)))
        id = rtl_tree_node(tree, id)->parent;
    return rtl_tree_node(tree, id)->kind == RTL_NODE_OPERATOR;
}

/* Returns the innermost of the nodes around that launch, or the base. */
static rtl_node_id open_calls(struct making *making, const struct rtl_node *launch,
                              const struct rtl_site *site)
{
    struct rtl_tree *tree = making->tree;
    tree->out_of_memory |= site->library_call && !RTL_PUSH(&making->wanted, 0);
    for (uint32_t frame = making->nearest[site->frame]; frame;
         frame = making->nearest[tree->trace->frames.items[frame].caller])
        tree->out_of_memory |= !RTL_PUSH(&making->wanted, frame);
    rtl_node_id parent = making->base;
    size_t depth = 0;
    for (; making->wanted.count; depth++) {
        const uint32_t frame = making->wanted.items[--making->wanted.count];
        if (depth >= making->open.count || !belongs(&making->open.items[depth], frame, site)) {
            struct rtl_node node = node_for(making, frame, site);
            node.start_ns = launch->start_ns;
            node.thread = launch->thread;
            node.parent = parent;
            /* The operator or range around a library's call stays the one that launched its work.
             */
            node.flags |= (launch->flags & RTL_NODE_RESTORED) |
                          (!frame && has_operator_at(tree, parent) ? RTL_NODE_PSEUDO : 0);
            tree->frame_count += node.kind == RTL_NODE_FRAME;
            making->open.count = depth;
            if (!RTL_PUSH(&making->open,
                          (struct open_call){frame, site->frame, rtl_tree_add(tree, &node)}))
                tree->out_of_memory = true;
        }
        if (tree->out_of_memory)
            return making->base;
        parent = making->open.items[depth].node;
        rtl_tree_node(tree, parent)->end_ns = launch->end_ns;
    }
    making->open.count = depth;
    return parent;
}

static void place_work(struct making *making, rtl_node_id work, bool is_of_graph)
{
    struct rtl_tree *tree = making->tree;
    const rtl_node_id call = rtl_tree_node(tree, work)->parent;
    const struct rtl_site *site = &tree->trace->sites.items[rtl_tree_op(tree, work)->site];
    struct rtl_node launch = *rtl_tree_node(tree, call);
    const rtl_node_id base = is_of_graph ? call : launch.parent;
    if (base != making->base)
        making->open.count = 0;
    making->base = base;
    if (is_of_graph)
        launch = (struct rtl_node){
            launch.start_ns,         launch.start_ns,       rtl_trace_string(tree->trace, "launch"),
            .thread = launch.thread, .kind = RTL_NODE_CALL, .flags = RTL_NODE_RESTORED};
    launch.parent = open_calls(making, &launch, site);
    if (!is_of_graph) {
        rtl_tree_node(tree, call)->parent = launch.parent;
    } else if (has_operator_at(tree, launch.parent)) {
        const rtl_node_id added = rtl_tree_add(tree, &launch);
        rtl_tree_node(tree, work)->parent = added;
    }
}

bool rtl_sites_have_operators(const struct rtl_trace *trace)
{
    for (size_t i = 1; i < trace->locations.count; i++)
        if (trace->locations.items[i].operator_name)
            return true;
    return trace->library_calls.count > 1;
}

void rtl_tree_add_sites(struct rtl_tree_builder *builder)
{
    struct rtl_tree *tree = builder->tree;
    if (!tree->ranges_are_operators ||
        !(builder->python_frames ? tree->trace->sites.count > 1
                                 : rtl_sites_have_operators(tree->trace)))
        return;
    struct making making = {tree, .python_frames = builder->python_frames};
    RTL_ARRAY(struct rtl_keyed) work = {0};
    bool ok = find_nearest(&making);
    /* By thread, and then in the order of their calls. */
    for (rtl_node_id id = tree->first_gpu_node; ok && id < tree->nodes.count; id++) {
        const rtl_node_id call = rtl_tree_node(tree, id)->parent;
        ok = !call ||
             RTL_PUSH(&work,
                      (struct rtl_keyed){
                          (int64_t)rtl_map_pair(rtl_tree_node(tree, call)->thread, call), id});
    }
    ok = ok && rtl_sort_keyed(work.items, work.count);
    for (size_t i = 0; ok && !tree->out_of_memory && i < work.count; i++) {
        const bool is_of_graph =
            rtl_is_graph_launch(tree, rtl_tree_node(tree, work.items[i].index)->parent);
        if (is_of_graph || !i || work.items[i].key != work.items[i - 1].key)
            place_work(&making, work.items[i].index, is_of_graph);
    }
    tree->out_of_memory |= !ok;
    free(work.items);
    free(making.nearest);
    free(making.open.items);
    free(making.wanted.items);
}
