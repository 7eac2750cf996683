/* rtl diff: where two traces' call trees differ. */
#include "reports/report.h"

RTL_LIST(struct rtl_sheet, rtl_diff_sheets, rtl_sheet_diff_by_operator, rtl_sheet_diff_by_call,
         rtl_sheet_diff_tree, rtl_sheet_diff_stats);

static const struct rtl_option options[] = {
    {.name = "tree",
     .type = RTL_OPTION_FLAG,
     .offset = offsetof(struct rtl_pytorch_options, diff_tree),
     .help = "print the merged call tree, not the operators"},
    {.name = "limit",
     .letter = 'n',
     .type = RTL_OPTION_COUNT,
     .offset = offsetof(struct rtl_pytorch_options, diff_rows),
     .fallback = "20",
     .help = "how many operators to print; 0 prints all"},
    {0},
};

const struct rtl_report rtl_report_diff = {
    .name = "diff",
    .command = "diff",
    .help = "match two traces' call trees, and show where their GPU time differs",
    .title = "Call trees compared",
    .inputs = RTL_TRACE_PAIR,
    .options = RTL_GROUPS({rtl_against_option_rows, 0}, RTL_SHEET_OPTIONS(options, pytorch),
                          RTL_CAPTURE_OPTIONS, RTL_SELECTION_OPTIONS),
    .sheets = {rtl_diff_sheets, .is_of_call_tree = true, .needs_frames = true,
               .skips_tree_remarks = true},
};
