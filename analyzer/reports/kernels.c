/* rtl report kernels: busy time, and kernels by name and category. */
#include "reports/report.h"
#include "reports/sheet_groups.h"

RTL_LIST(struct rtl_sheet, rtl_kernels_sheets, RTL_KERNEL_SHEETS);

const struct rtl_report rtl_report_kernels = {
    .name = "kernels",
    .command = "report kernels",
    .compat_name = "TraceLens_generate_perf_report_rocprof",
    .help = "report busy and idle time, and kernels by name and category",
    .options = RTL_GROUPS(RTL_TRACE_OPTIONS, RTL_KERNEL_OPTIONS, RTL_SHORT_KERNEL_OPTIONS),
    .workbook = "_perf_report.xlsx",
    .input_ending = "_results.json",
    .sheets = {.sheets = rtl_kernels_sheets},
};
