/* rtl report: every sheet that a trace supports. */
#include "reports/report.h"
#include "reports/sheet_groups.h"

RTL_LIST(struct rtl_sheet, rtl_all_sheets, RTL_KERNEL_SHEETS, RTL_ACTIVITY_SHEETS,
         rtl_sheet_launches, rtl_sheet_copies, RTL_OPERATOR_SHEETS,
         rtl_sheet_short_kernels_by_operator, rtl_sheet_collectives, rtl_sheet_ranks, rtl_sheet_xla,
         rtl_sheet_steps, rtl_sheet_serving, rtl_sheet_memory_use, rtl_sheet_critical,
         rtl_sheet_findings);

const struct rtl_report rtl_report_all = {
    .name = "all",
    .command = "report",
    .help = "write every sheet that a trace supports",
    .details = "For some of them, see 'rtl report kernels', 'activity', 'launches', 'copies', "
               "'pytorch', 'inference', 'jax', 'collectives', 'memory' and 'critical'.",
    .options = RTL_GROUPS(RTL_TRACE_OPTIONS, RTL_KERNEL_OPTIONS, RTL_SHORT_KERNEL_OPTIONS,
                          RTL_ACTIVITY_OPTIONS, RTL_LAUNCH_OPTIONS, RTL_PYTORCH_OPTIONS,
                          RTL_INFERENCE_OPTIONS),
    .workbook = "_report.xlsx",
    .sheets = {rtl_all_sheets, .is_exhaustive = true},
};
