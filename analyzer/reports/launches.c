/* rtl report launches: where each launch's time goes. */
#include "reports/report.h"

RTL_LIST(struct rtl_sheet, rtl_launches_sheets, rtl_sheet_launches);

const struct rtl_report rtl_report_launches = {
    .name = "launches",
    .command = "report launches",
    .compat_name = "TraceLens_generate_perf_report_pftrace_hip_api",
    .help = "report each launch's time in the call, in the queue and on the GPU",
    .options = RTL_GROUPS(RTL_TRACE_OPTIONS, RTL_LAUNCH_OPTIONS),
    .workbook = "_pftrace_hip_api_report.xlsx",
    .sheets = {rtl_launches_sheets, .may_be_empty = true},
};
