/* rtl report activity: each GPU's time by class, and the HIP calls. */
#include "reports/report.h"
#include "reports/sheet_groups.h"

RTL_LIST(struct rtl_sheet, rtl_activity_sheets, RTL_ACTIVITY_SHEETS);

const struct rtl_report rtl_report_activity = {
    .name = "activity",
    .command = "report activity",
    .compat_name = "TraceLens_generate_perf_report_pftrace_hip_activity",
    .help = "report each GPU's time by class, kernels by configuration, and HIP calls",
    .options = RTL_GROUPS(RTL_TRACE_OPTIONS, RTL_ACTIVITY_OPTIONS),
    .workbook = "_pftrace_activity_report.xlsx",
    .sheets = {rtl_activity_sheets, .may_be_empty = true},
};
