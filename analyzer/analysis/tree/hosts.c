/* The host's side: which slices are nodes, and how they nest on each thread. */
#include "analysis/tree/builder.h"
#include "base/sort.h"
#include "model/links.h"

/* Profilers stamp an end a little after the next start. */
enum { TOLERATED_OVERLAP_NS = 1000 };

enum { NO_NESTING = RTL_SLICE_INSTANT | RTL_SLICE_ASYNC };

struct hosts {
    struct rtl_tree_builder *builder;
    const struct rtl_trace *trace;
    /* By start. An index past the slices stands for an op's submission. */
    RTL_ARRAY(struct rtl_keyed) events;
    rtl_node_id *open; /* by thread: the latest node, whose ancestors may be open too */
};

/* RTL_NODE_ROOT for a slice that is no node. */
static enum rtl_node_kind kind_of_slice(const struct rtl_slice *slice)
{
    if (slice->kind == RTL_SLICE_CALL)
        return RTL_NODE_CALL;
    if (slice->flags & NO_NESTING)
        return RTL_NODE_ROOT;
    return slice->flags & RTL_SLICE_OPERATOR ? RTL_NODE_OPERATOR
           : slice->flags & RTL_SLICE_FRAME  ? RTL_NODE_FRAME
                                             : RTL_NODE_ROOT;
}

static bool has_profiled_operators(const struct rtl_trace *trace)
{
    for (size_t i = 0; i < trace->slices.count; i++)
        if (kind_of_slice(&trace->slices.items[i]) == RTL_NODE_OPERATOR)
            return true;
    return false;
}

/* PyTorch's profiler has operators of its own, or else was told to leave them out. */
static bool ranges_are_operators(const struct rtl_trace *trace)
{
    return !rtl_trace_property(trace, "schemaVersion") && !has_profiled_operators(trace);
}

bool rtl_trace_has_operators(const struct rtl_trace *trace)
{
    if (!ranges_are_operators(trace))
        return has_profiled_operators(trace);
    for (size_t i = 0; i < trace->slices.count; i++)
        if (rtl_is_range(&trace->slices.items[i]))
            return true;
    return rtl_sites_have_operators(trace);
}

static enum rtl_node_kind kind_of(struct hosts *hosts, const struct rtl_slice *slice)
{
    if (hosts->builder->tree->ranges_are_operators && rtl_is_range(slice))
        return RTL_NODE_OPERATOR;
    enum rtl_node_kind kind = kind_of_slice(slice);
    return kind == RTL_NODE_FRAME && !hosts->builder->python_frames ? RTL_NODE_ROOT : kind;
}

/* Whether an op has no call on record, but still tells where and when it was launched. */
static bool is_bare(const struct rtl_op *op)
{
    return (op->flags & RTL_OP_HAS_LAUNCH) && ((op->flags & RTL_OP_NO_CALL) || !op->correlation) &&
           op->thread && op->kind != RTL_OP_OTHER;
}

static bool list_submissions(struct hosts *hosts)
{
    const struct rtl_trace *trace = hosts->trace;
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_keyed event = {trace->ops.items[i].launch_ns,
                                        (uint32_t)(trace->slices.count + i)};
        if (is_bare(&trace->ops.items[i]) && !RTL_PUSH(&hosts->events, event))
            return false;
    }
    return true;
}

static bool list_events(struct hosts *hosts)
{
    const struct rtl_trace *trace = hosts->trace;
    for (size_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        if (kind_of(hosts, slice) != RTL_NODE_ROOT &&
            !RTL_PUSH(&hosts->events, (struct rtl_keyed){slice->start_ns, (uint32_t)i}))
            return false;
    }
    return list_submissions(hosts) && rtl_sort_keyed(hosts->events.items, hosts->events.count);
}

static struct rtl_node node_of(struct hosts *hosts, const struct rtl_keyed *event)
{
    const struct rtl_trace *trace = hosts->trace;
    if (event->index >= trace->slices.count) {
        uint32_t op = event->index - (uint32_t)trace->slices.count;
        return (struct rtl_node){.start_ns = event->key,
                                 .end_ns = event->key,
                                 .name = rtl_trace_string(hosts->builder->tree->trace, "launch"),
                                 .event = op,
                                 .thread = trace->ops.items[op].thread,
                                 .kind = RTL_NODE_CALL,
                                 .flags = RTL_NODE_MADE_UP};
    }
    const struct rtl_slice *slice = &trace->slices.items[event->index];
    return (struct rtl_node){.start_ns = slice->start_ns,
                             .end_ns = slice->end_ns,
                             .name = slice->name,
                             .uid = slice->order,
                             .event = event->index,
                             .thread = slice->thread,
                             .kind = kind_of(hosts, slice)};
}

/* Of nodes that start together, the longest is outermost, and a call is inside its operator. */
static int outer_first(const void *left, const void *right)
{
    const struct rtl_node *a = left, *b = right;
    if (a->end_ns != b->end_ns)
        return RTL_ORDER(b->end_ns, a->end_ns);
    int a_is_call = a->kind == RTL_NODE_CALL, b_is_call = b->kind == RTL_NODE_CALL;
    return a_is_call != b_is_call ? a_is_call - b_is_call : RTL_ORDER(a->event, b->event);
}

static void add_nodes(struct hosts *hosts)
{
    struct rtl_tree *tree = hosts->builder->tree;
    const struct rtl_keyed *events = hosts->events.items;
    for (size_t first = 0, end = 0; first < hosts->events.count; first = end) {
        struct rtl_node *nodes = &tree->nodes.items[tree->nodes.count];
        for (; end < hosts->events.count && events[end].key == events[first].key; end++)
            nodes[end - first] = node_of(hosts, &events[end]);
        rtl_sort(nodes, end - first, sizeof *nodes, outer_first);
        tree->nodes.count += end - first;
    }
}

/* A node that crosses the end of the one around it belongs nowhere, and stays under the root. */
static void nest(struct rtl_tree *tree, rtl_node_id *open, rtl_node_id id)
{
    struct rtl_node *nodes = tree->nodes.items, *node = &nodes[id];
    while (*open && nodes[*open].end_ns <= node->start_ns)
        *open = nodes[*open].parent;
    if (*open && node->end_ns > nodes[*open].end_ns) {
        if (nodes[*open].end_ns - node->start_ns >= TOLERATED_OVERLAP_NS || !nodes[*open].parent)
            return;
        *open = nodes[*open].parent;
    }
    node->parent = *open;
    *open = id;
}

static void describe_frame(const struct rtl_tree *tree, struct rtl_node *node)
{
    const char *name = rtl_trace_text(tree->trace, node->name);
    if (strncmp(name, "nn.Module:", strlen("nn.Module:")) == 0)
        node->kind = RTL_NODE_MODULE;
    else if (strstr(name, "recompute_fn") && strstr(name, "torch/utils/checkpoint.py"))
        node->flags |= RTL_NODE_RECOMPUTED;
}

static void place_nodes(struct hosts *hosts)
{
    struct rtl_tree *tree = hosts->builder->tree;
    for (rtl_node_id id = 1; id < tree->nodes.count; id++) {
        struct rtl_node *node = rtl_tree_node(tree, id);
        nest(tree, &hosts->open[node->thread], id);
        if (node->kind == RTL_NODE_OPERATOR) {
            tree->operator_count++;
            rtl_tree_describe_operator(hosts->builder, id);
        } else if (node->kind == RTL_NODE_FRAME) {
            tree->frame_count++;
            describe_frame(tree, node);
        }
    }
}

void rtl_tree_nest_hosts(struct rtl_tree_builder *builder)
{
    struct rtl_tree *tree = builder->tree;
    const struct rtl_trace *trace = tree->trace;
    struct hosts hosts = {.builder = builder,
                          .trace = trace,
                          .open = calloc(trace->threads.count, sizeof *hosts.open)};
    tree->ranges_are_operators = ranges_are_operators(trace);
    if (hosts.open && list_events(&hosts) &&
        RTL_RESERVE(&tree->nodes, 1 + hosts.events.count + trace->ops.count)) {
        add_nodes(&hosts);
        place_nodes(&hosts);
    } else {
        tree->out_of_memory = true;
    }
    free(hosts.open);
    free(hosts.events.items);
}
