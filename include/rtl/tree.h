/*
 * The call tree: Python frames, operators, runtime calls and the GPU work that they launched.
 * The rules of trace.h hold.
 */
#ifndef RTL_TREE_H
#define RTL_TREE_H

#include "models.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct rtl_call_tree;

/* All but `size` may be zero. */
struct rtl_tree_settings {
    size_t size;
    struct rtl_models *models; /* in place of the built-in ones; close them after the tree */
    const char *dtype;         /* of tensors whose type is not recorded: "bf16" */
    const char *gpu;           /* in place of the trace's: a built-in name, or a file of rates */
    bool without_python_frames;
    const char *capture_folder; /* as --capture-folder: graphs get their operators back */
};

/* Its texts are valid until the trace is closed. */
struct rtl_node_info {
    /* "root", "frame", "module", "operator", "call", "kernel", "copy" or "fill" */
    const char *kind;
    const char *name;
    const char *category; /* of an operator; else NULL */
    int64_t start_ns, end_ns;
    int64_t gpu_ns; /* how long any of the GPU work at or below it ran */
    /* Nodes, where 0 also means none. */
    uint64_t parent, first_child, next_sibling;
    uint64_t partner;              /* ties a forward operator and its backward pass, both ways */
    int64_t pid, tid, gpu, stream; /* may be RTL_NOT_RECORDED */
    const char *dims, *types, *strides, *values; /* of an operator, as JSON; or NULL */
    bool recomputed;                             /* within activation checkpointing's second pass */
    int64_t uid; /* as the sheets of the PyTorch report have it; may be RTL_NOT_RECORDED */
};

/* `settings` may be NULL. Close the tree before the trace. */
struct rtl_call_tree *rtl_open_tree(struct rtl_trace *trace,
                                    const struct rtl_tree_settings *settings);
void rtl_close_tree(struct rtl_call_tree *tree); /* accepts NULL */

/* Nodes are numbered from 0, which is the root. */
uint64_t rtl_node_count(const struct rtl_call_tree *tree);
bool rtl_read_node(struct rtl_call_tree *tree, uint64_t node, struct rtl_node_info *info,
                   size_t size);

/* As rtl_estimate_call, for an operator of the trace. */
bool rtl_estimate_node(struct rtl_call_tree *tree, uint64_t node, bool backward,
                       struct rtl_cost *cost, size_t size);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
