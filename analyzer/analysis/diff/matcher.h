/* What the stages of rtl_diff_trees share. Running out of memory sets `out_of_memory`. */
#ifndef RTL_ANALYSIS_DIFF_MATCHER_H
#define RTL_ANALYSIS_DIFF_MATCHER_H

#include "analysis/diff/align.h"
#include "analysis/diff/diff.h"
#include "base/sort.h"

/* A name without addresses and line numbers; or, of a Python frame, its file's name alone. */
enum rtl_naming { RTL_BY_PLAIN_NAME, RTL_BY_FILE_NAME, RTL_NAMINGS };

enum { RTL_OUTLINE_LEVELS = 4 };

/* The names with GPU work on each level below a node, each level sorted and interned. */
struct rtl_outline {
    rtl_str levels[RTL_OUTLINE_LEVELS];
};

struct rtl_diff_side {
    struct rtl_tree *tree;
    rtl_str *names[RTL_NAMINGS]; /* by the trace's string: its id in the matcher's `names` */
    rtl_str *outlines;           /* by node, once known: an id in the matcher's `outlines` */
    rtl_node_id *chain_ends;     /* by node, once known */

    struct rtl_node_list waiting;          /* siblings that have no partner yet, by start */
    RTL_ARRAY(uint32_t) symbols, partners; /* for each of those */
};

struct rtl_matcher {
    struct rtl_diff_side sides[2];
    struct rtl_strtab names, name_lists, outlines;
    RTL_ARRAY(struct rtl_match) children; /* the outcome of pairing siblings */
    bool out_of_memory;

    struct rtl_node_list scratch[2];
    RTL_ARRAY(struct rtl_keyed) keyed;
    RTL_ARRAY(char) text;
    RTL_ARRAY(struct rtl_name_marks) marks; /* by name */
    uint32_t mark;
};

/* A name is in a set if its mark is the matcher's, so sets need no clearing. */
struct rtl_name_marks {
    uint32_t sides[2];
};

static inline void rtl_matcher_push(struct rtl_matcher *matcher, struct rtl_node_list *list,
                                    uint32_t item)
{
    matcher->out_of_memory |= !RTL_PUSH(list, item);
}

/* traits.c: what nodes are compared by. */

rtl_str rtl_matcher_name(struct rtl_matcher *matcher, int side, rtl_node_id id,
                         enum rtl_naming naming);
/* A runtime call, other than a graph's launch, which holds kernels as an operator would. */
bool rtl_is_plain_call(const struct rtl_tree *tree, rtl_node_id id);
/* Appends the children that have GPU work. */
void rtl_matcher_list_children(struct rtl_matcher *matcher, int side, rtl_node_id id,
                               struct rtl_node_list *list);
void rtl_matcher_sort_by_start(struct rtl_matcher *matcher, int side, struct rtl_node_list *list);
/* Whether a chain of only children may go on below the node: it neither launches nor is a call. */
bool rtl_is_chain_link(const struct rtl_tree *tree, rtl_node_id id);
rtl_node_id rtl_matcher_chain_end(struct rtl_matcher *matcher, int side, rtl_node_id id);
rtl_str rtl_matcher_outline(struct rtl_matcher *matcher, int side, rtl_node_id id);

/* namesakes.c: pairs the waiting nodes of each repeated name anew, by what is below them. */
void rtl_matcher_repair_same_names(struct rtl_matcher *matcher);

/* siblings.c: each appends to `children`. */

/* A lone child that only wraps others gives way to them, which moves a node of `match` down. */
void rtl_matcher_pair_children(struct rtl_matcher *matcher, struct rtl_match *match);
/* For the nodes that the caller has put in `waiting`. */
void rtl_matcher_pair_outermost(struct rtl_matcher *matcher);

#endif
