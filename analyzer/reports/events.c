/* rtl report events: every event as a row. */
#include "reports/report.h"

RTL_LIST(struct rtl_sheet, rtl_events_sheets, rtl_sheet_events);

const struct rtl_report rtl_report_events = {
    .name = "events",
    .command = "report events",
    .help = "list every event, in order of its start",
    .options = RTL_GROUPS(RTL_TRACE_OPTIONS),
    .workbook = "_events.xlsx",
    .sheets = {.sheets = rtl_events_sheets},
};
