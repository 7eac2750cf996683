/* The stages of rtl_tree_build. Running out of memory sets the tree's `out_of_memory`. */
#ifndef RTL_ANALYSIS_TREE_BUILDER_H
#define RTL_ANALYSIS_TREE_BUILDER_H

#include "analysis/tree/tree.h"

/* Running totals over `work`, with which most busy times are a subtraction. */
struct rtl_work_sums {
    int64_t added_ns;   /* what each adds to the one before it */
    uint32_t reversals; /* how many start or end earlier than the one before */
};

/* An operator with autograd's sequence number. */
struct rtl_numbered {
    int64_t sequence;
    rtl_node_id node;
    uint32_t process;
};

struct rtl_tree_builder {
    struct rtl_tree *tree;
    bool python_frames;
    RTL_ARRAY(struct rtl_numbered) numbered;

    struct rtl_strtab input_addresses; /* readers share equal texts, so addresses find them fast */
    RTL_ARRAY(uint32_t) inputs_by_address;
};

/* Adds the host's nodes, each with its parent. */
void rtl_tree_nest_hosts(struct rtl_tree_builder *builder);
/* Gives an operator its inputs and a range its bare name, and notes its sequence number. */
void rtl_tree_describe_operator(struct rtl_tree_builder *builder, rtl_node_id id);
/* Adds the GPU's nodes, each with its parent. */
void rtl_tree_add_gpu_nodes(struct rtl_tree_builder *builder);
/* Adds the operators, and the frames if they are wanted, that only the ops' sites tell of. */
void rtl_tree_add_sites(struct rtl_tree_builder *builder);
bool rtl_sites_have_operators(const struct rtl_trace *trace);
void rtl_tree_tie_backward(struct rtl_tree_builder *builder);
/* Gives ranges shared names, if they have too many different ones. */
void rtl_tree_fold_ranges(struct rtl_tree *tree);

#endif
