/* What the sheets of one PyTorch report share. */
#ifndef RTL_SHEETS_PYTORCH_VIEW_H
#define RTL_SHEETS_PYTORCH_VIEW_H

#include "analysis/attribution/overlap.h"
#include "sheets/sheet.h"

struct rtl_pytorch_view {
    struct rtl_sheet_input *input;
    const struct rtl_pytorch_options *options;
    struct rtl_tree *tree;
    struct rtl_operators *operators;
    struct rtl_attributor attributor;
    struct rtl_overlaps overlaps; /* if the options ask for them */
    bool counts_unlinked;         /* in the timeline */
    int64_t all_gpus_ns;          /* the span of the timeline's work, for each GPU that has any */
    struct rtl_comparison *comparison; /* if the options name a second trace */
    struct rtl_map literals;           /* for rtl_argument_cell */
};

/* The input's view, made if it is the first call; NULL on failure. The report destroys it. */
struct rtl_pytorch_view *rtl_pytorch_view(struct rtl_sheet_input *input, struct rtl_error *err);

void rtl_pytorch_view_destroy(struct rtl_pytorch_view *view); /* accepts NULL */

/* A report of everything has these sheets only if there are operators, or options for them. */
bool rtl_wants_pytorch_sheet(const struct rtl_sheet_input *input);

static inline bool rtl_view_is_timed(const struct rtl_pytorch_view *view,
                                     const struct rtl_node *node)
{
    return rtl_node_is_work(node) && (node->parent || view->counts_unlinked);
}

/* Says what the trace lacks, and which GPU time the operator sheets do not hold. */
void rtl_view_add_remarks(struct rtl_pytorch_view *view);

/* The next cell: one of an operator's inputs, in Python's spelling with tuples or with lists. */
void rtl_argument_cell(struct rtl_pytorch_view *view, struct rtl_table *table, rtl_str json,
                       bool as_lists);

/* The same for any trace, whose spellings `literals` remembers. */
void rtl_literal_cell(struct rtl_trace *trace, struct rtl_map *literals, struct rtl_table *table,
                      rtl_str json, bool as_lists);

/* The rows of rtl_sheet_class_timeline, or of its twin by GPU, for a table with its columns. */
bool rtl_fill_class_timeline(struct rtl_sheet_input *input, struct rtl_table *table, bool by_gpu,
                             struct rtl_error *err);

/* Says where the peak rates come from, or that they are not known. */
void rtl_view_remark_on_peaks(struct rtl_pytorch_view *view);

/* The next cell: a number, text, or else a Python literal, for which `arena` is used. */
void rtl_add_value_cell(struct rtl_table *table, struct rtl_arena *arena, struct rtl_value value);

#endif
