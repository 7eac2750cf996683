/* rtl report critical: what each step's length is made of. */
#include "reports/report.h"

RTL_LIST(struct rtl_sheet, rtl_critical_sheets, rtl_sheet_critical);

static const struct rtl_option options[] = {
    {.name = "list-path",
     .type = RTL_OPTION_FLAG,
     .offset = offsetof(struct rtl_sheet_options, lists_path),
     .help = "add a sheet with every part of the path, in order"},
    {0},
};

const struct rtl_report rtl_report_critical = {
    .name = "critical",
    .command = "report critical",
    .help = "report each step's critical path by class, kernel, operator and line, and the slack "
            "of the rest",
    .options = RTL_GROUPS({options, 0}, RTL_SELECTION_OPTIONS),
    .print = rtl_print_briefly,
    .sheets = {.sheets = rtl_critical_sheets},
};
