/* Giving a replayed graph's kernels the operators that ran when it was captured. */
#ifndef RTL_ANALYSIS_TREE_CAPTURE_H
#define RTL_ANALYSIS_TREE_CAPTURE_H

#include "analysis/tree/tree.h"

/* What ran between the beginning and the end of one stream capture. */
struct rtl_captured_graph {
    RTL_ARRAY(rtl_node_id) nodes;              /* parents first */
    RTL_ARRAY(struct rtl_captured_call) calls; /* that make GPU work, in order */
};

struct rtl_captured_call {
    rtl_node_id node;
    uint8_t kind;       /* of the work: enum rtl_node_kind */
    const char *kernel; /* or NULL if it is not on record */
};

/* A trace of one or more captures. It borrows the tree. */
struct rtl_capture {
    struct rtl_tree *tree;
    RTL_ARRAY(struct rtl_captured_graph) graphs;
    uint32_t *places; /* by node: 1 + its place among its graph's, if a replay needs a copy of it */
    rtl_node_id *copies; /* by node, during a restoration */
};

/* False when out of memory. Free it whatever the result. */
bool rtl_capture_init(struct rtl_capture *capture, struct rtl_tree *tree);
void rtl_capture_free(struct rtl_capture *capture);

/*
 * Copies a graph's operators under a launch, and moves the launch's work under their calls. False,
 * with nothing changed, if the two do not fit. Call rtl_tree_link after the last.
 */
bool rtl_capture_restore(struct rtl_capture *capture, size_t graph, struct rtl_tree *tree,
                         rtl_node_id launch);

#endif
