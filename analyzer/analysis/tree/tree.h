/*
 * Who called what, from Python frames through operators and runtime calls to GPU work.
 * Single-threaded. It borrows a trace, which it loads, and must not outlive it.
 *
 * Ids are stable. Nothing here recurses, so any depth will do. To visit all that is below `top`:
 *
 *     for (rtl_node_id id = top; (id = rtl_tree_next(tree, id, top));)
 */
#ifndef RTL_ANALYSIS_TREE_TREE_H
#define RTL_ANALYSIS_TREE_TREE_H

#include "model/trace.h"

/* Node 0 is the root, which is no event. So in a link, 0 also means "none". */
typedef uint32_t rtl_node_id;

enum rtl_node_kind {
    RTL_NODE_ROOT,
    RTL_NODE_FRAME,    /* a Python function */
    RTL_NODE_MODULE,   /* the frame of an nn.Module */
    RTL_NODE_OPERATOR, /* a framework's; in a trace that has none, a marker range */
    RTL_NODE_CALL,     /* of the GPU runtime, or a bare submission, which is named "launch" */
    RTL_NODE_KERNEL,
    RTL_NODE_COPY,
    RTL_NODE_FILL,
};

enum rtl_node_flag {
    RTL_NODE_RECOMPUTED = 1 << 0, /* within activation checkpointing's second forward pass */
    RTL_NODE_BACKWARD = 1 << 1,   /* autograd's wrapper, whose partner is the forward operator */
    RTL_NODE_MADE_UP = 1 << 2,    /* has no event in the trace */
    RTL_NODE_COLLECTIVE = 1 << 3, /* a kernel that communicates */
    RTL_NODE_PSEUDO = 1 << 4,     /* an operator added to stand for part of another's work */
    RTL_NODE_RESTORED = 1 << 5,   /* copied from a graph's capture, so it took no time here */
    RTL_NODE_FROM_STACK = 1 << 6, /* known by a call stack alone, which has no arguments */
};

struct rtl_node {
    int64_t start_ns, end_ns;
    rtl_str name;
    uint32_t uid;    /* its record's place in the file, or else a number that no record has */
    uint32_t event;  /* its index among the trace's ops, if it is GPU work, or else its slices */
    uint32_t thread; /* of a host node */
    uint32_t inputs; /* of an operator: an index into `inputs`, 0 if none are on record */
    rtl_node_id parent, first_child, next_sibling; /* siblings are in the order of their calls */
    rtl_node_id owner;                             /* the nearest operator above it */
    rtl_node_id module;                            /* likewise, the nearest nn.Module */
    rtl_node_id partner;             /* ties a forward operator and its backward wrapper */
    uint32_t first_work, work_count; /* the GPU work at or below it: a range of `work` */
    uint8_t kind;                    /* enum rtl_node_kind */
    uint8_t flags;                   /* enum rtl_node_flag */
};

/* What an operator was called with. 0 is "not on record". */
struct rtl_inputs {
    rtl_str dims, types, strides, values; /* JSON lists, with one item for each argument */
    rtl_str command;                      /* of a library's call: that runs it alone */
    uint32_t experts_per_token, query_heads, head_size; /* found out for a pseudo operator */
};

struct rtl_tree {
    struct rtl_trace *trace;
    RTL_ARRAY(struct rtl_node) nodes;
    RTL_ARRAY(struct rtl_inputs) inputs; /* each distinct set once */
    RTL_ARRAY(rtl_node_id) work;         /* all GPU nodes, depth first */
    rtl_node_id first_gpu_node;          /* they follow each other from here, in file order */
    uint32_t next_uid;
    size_t operator_count, frame_count;
    size_t folded_names; /* how many the ranges had, if they now share fewer; else 0 */
    bool ranges_are_operators;
    bool out_of_memory;              /* set by the functions that have no way to fail */
    struct rtl_map captured_batches; /* by step: the size of the graphs that it replays */
    struct rtl_map pseudo_parts;     /* by operator: the first pseudo operator that it owns */

    struct rtl_strtab input_keys;
    RTL_ARRAY(struct rtl_work_sums) sums; /* for rtl_tree_busy */
};

struct rtl_tree_options {
    bool python_frames; /* without them there are no modules, and no recomputation is found */
};

/* The caller destroys `*tree`. GPU work whose launch is not on record hangs from the root. */
bool rtl_tree_build(struct rtl_trace *trace, const struct rtl_tree_options *options,
                    struct rtl_tree **tree, struct rtl_error *err);
void rtl_tree_destroy(struct rtl_tree *tree); /* accepts NULL */

/* Whether the tree of a loaded trace would have any operator. */
bool rtl_trace_has_operators(const struct rtl_trace *trace);

/* The pointer lasts until a node is added. */
static inline struct rtl_node *rtl_tree_node(const struct rtl_tree *tree, rtl_node_id id)
{
    return &tree->nodes.items[id];
}

static inline const char *rtl_tree_name(const struct rtl_tree *tree, rtl_node_id id)
{
    return rtl_trace_text(tree->trace, tree->nodes.items[id].name);
}

static inline bool rtl_node_is_work(const struct rtl_node *node)
{
    return node->kind >= RTL_NODE_KERNEL;
}

static inline bool rtl_node_is_frame(const struct rtl_node *node)
{
    return node->kind == RTL_NODE_FRAME || node->kind == RTL_NODE_MODULE;
}

/* The first node below `top` that comes after `id` and all that is below `id`; or 0. */
static inline rtl_node_id rtl_tree_skip(const struct rtl_tree *tree, rtl_node_id id,
                                        rtl_node_id top)
{
    while (id != top && !tree->nodes.items[id].next_sibling)
        id = tree->nodes.items[id].parent;
    return id == top ? 0 : tree->nodes.items[id].next_sibling;
}

/* The node below `top` that follows `id`, parents first; or 0. */
static inline rtl_node_id rtl_tree_next(const struct rtl_tree *tree, rtl_node_id id,
                                        rtl_node_id top)
{
    rtl_node_id child = tree->nodes.items[id].first_child;
    return child ? child : rtl_tree_skip(tree, id, top);
}

/* Its event. NULL for a node of the other kind, and for one that is made up. */
const struct rtl_slice *rtl_tree_slice(const struct rtl_tree *tree, rtl_node_id id);
const struct rtl_op *rtl_tree_op(const struct rtl_tree *tree, rtl_node_id id);

bool rtl_is_graph_launch(const struct rtl_tree *tree, rtl_node_id id);

/* Of GPU work: its stream, or its queue where streams are not on record; or RTL_UNKNOWN. */
int64_t rtl_tree_stream(const struct rtl_tree *tree, rtl_node_id id);

/* The forward operator of the autograd wrapper that is closely around a node, or 0. */
rtl_node_id rtl_tree_forward(const struct rtl_tree *tree, rtl_node_id id);

/* Of GPU work: an index into the trace's GPUs. */
uint32_t rtl_tree_gpu(const struct rtl_tree *tree, rtl_node_id id);

/* Whether the GPU work at or below a node starts, and ends, in the order of its launches. */
bool rtl_tree_runs_in_order(const struct rtl_tree *tree, rtl_node_id id);

/* The length of the union of the GPU work at or below a node, and of any list of GPU nodes. */
int64_t rtl_tree_busy(struct rtl_tree *tree, rtl_node_id id);
int64_t rtl_tree_busy_of(struct rtl_tree *tree, const rtl_node_id *work, size_t count);

/*
 * Changing the tree: add nodes, set any node's `parent`, and then call rtl_tree_link, which works
 * out the other links and the ranges of work anew. The new node is a made-up copy of `like`, with
 * a uid of its own; 0 when out of memory.
 */
rtl_node_id rtl_tree_add(struct rtl_tree *tree, const struct rtl_node *like);
bool rtl_tree_link(struct rtl_tree *tree, struct rtl_error *err);
/* The index of these inputs, added if they are new. */
uint32_t rtl_tree_inputs(struct rtl_tree *tree, const struct rtl_inputs *inputs);

#endif
