/* rtl report copies: copies by size and direction. */
#include "reports/report.h"

RTL_LIST(struct rtl_sheet, rtl_copies_sheets, rtl_sheet_copies);

const struct rtl_report rtl_report_copies = {
    .name = "copies",
    .command = "report copies",
    .compat_name = "TraceLens_generate_perf_report_pftrace_memory_copy",
    .help = "report copies by size and direction",
    .options = RTL_GROUPS(RTL_TRACE_OPTIONS),
    .workbook = "_pftrace_memory_copy_report.xlsx",
    .sheets = {rtl_copies_sheets, .may_be_empty = true},
};
