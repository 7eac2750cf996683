/* The list of a trace's operators from which `rtl replay` writes its scripts. */
#include "reports/report.h"

RTL_LIST(struct rtl_sheet, rtl_replay_sheets, rtl_sheet_replay);

const struct rtl_report rtl_report_replay = {
    .name = "replay",
    .options = RTL_GROUPS(RTL_SELECTION_OPTIONS, RTL_CAPTURE_OPTION),
    .sheets = {rtl_replay_sheets, .is_of_call_tree = true, .skips_tree_remarks = true},
};
