/*
 * Two call trees as one. It borrows both, which must not change meanwhile. Arrays of two are
 * by side: 0 is the baseline. Nothing recurses on a tree's depth.
 */
#ifndef RTL_ANALYSIS_DIFF_DIFF_H
#define RTL_ANALYSIS_DIFF_DIFF_H

#include "analysis/tree/tree.h"

/* A node of the merged tree. */
struct rtl_match {
    rtl_node_id nodes[2]; /* one is 0 if only the other trace has it; the root has neither */
    uint32_t parent;
};

/*
 * Where the trees stop agreeing: a match with the work of its unpaired children, or a pair of
 * kernels. An outermost node without a partner is one too. All GPU work is in exactly one.
 */
struct rtl_meeting {
    uint32_t match;
    uint32_t first_work[2], work_count[2]; /* ranges of the diff's `work` */
    int64_t busy_ns[2];
};

struct rtl_node_list {
    rtl_node_id *items;
    size_t count, capacity;
};

struct rtl_diff {
    struct rtl_tree *trees[2];
    RTL_ARRAY(struct rtl_match) matches;    /* parents first, from the root */
    RTL_ARRAY(struct rtl_meeting) meetings; /* in the same order */
    struct rtl_node_list work[2];
    uint32_t *meeting_of; /* by the baseline's GPU node: an index into `meetings` */
};

/* Free it whatever the result. */
bool rtl_diff_trees(struct rtl_diff *diff, struct rtl_tree *baseline, struct rtl_tree *variant,
                    struct rtl_error *err);
void rtl_diff_free(struct rtl_diff *diff);

static inline bool rtl_match_is_pair(const struct rtl_match *match)
{
    return match->nodes[0] && match->nodes[1];
}

#endif
