/* A second trace, whose call tree is matched with that of a report's own. */
#ifndef RTL_SHEETS_PYTORCH_COMPARISON_H
#define RTL_SHEETS_PYTORCH_COMPARISON_H

#include "analysis/diff/diff.h"
#include "sheets/pytorch/view.h"

struct rtl_comparison {
    struct rtl_trace *trace;
    struct rtl_tree *tree;
    struct rtl_diff diff;
    struct rtl_map literals;     /* for rtl_argument_cell */
    struct rtl_strtab names;     /* of both traces, so that they can be compared */
    struct rtl_map joined_names; /* by a name of each side */
};

/* Matches two trees, which it borrows. Destroy `*comparison` whatever the outcome. */
bool rtl_compare_trees(struct rtl_tree *tree, struct rtl_tree *other_tree, struct rtl_book *book,
                       struct rtl_comparison **comparison, struct rtl_error *err);
void rtl_comparison_destroy(struct rtl_comparison *comparison); /* accepts NULL */

/* "a", or "a | b" if the two differ, without line numbers; an id in `names`. Either may be 0. */
rtl_str rtl_comparison_name(struct rtl_comparison *comparison, const rtl_node_id nodes[2]);

static inline const char *rtl_comparison_text(const struct rtl_comparison *comparison, rtl_str name)
{
    return rtl_strtab_text(&comparison->names, name);
}

/* TraceLens counts the merged tree's nodes from 0, without its root. */
static inline int64_t rtl_meeting_number(const struct rtl_meeting *meeting)
{
    return (int64_t)meeting->match - 1;
}

/* The next cell: one of an operator's inputs, in Python's spelling. */
void rtl_comparison_argument_cell(struct rtl_pytorch_view *view, int side, struct rtl_table *table,
                                  rtl_str json);

#endif
