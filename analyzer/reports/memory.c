/* rtl report memory: what was in use when, and whose it was. */
#include "reports/report.h"

RTL_LIST(struct rtl_sheet, rtl_memory_sheets, rtl_sheet_memory_use);

const struct rtl_report rtl_report_memory = {
    .name = "memory",
    .command = "report memory",
    .help =
        "report memory in use: its peak by operator and line, its growth, and running out of it",
    .details = "It also reads PyTorch's memory snapshot (.pickle), as data alone.",
    .options = RTL_GROUPS(RTL_SELECTION_OPTIONS),
    .print = rtl_print_briefly,
    .sheets = {.sheets = rtl_memory_sheets},
};
