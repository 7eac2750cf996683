/* rtl report: every sheet that a trace supports. */
#include "reports/report.h"
#include "reports/sheet_groups.h"
#include "sheets/fill.h"
#include "sheets/part.h"

RTL_LIST(struct rtl_sheet, rtl_all_sheets, RTL_KERNEL_SHEETS, RTL_ACTIVITY_SHEETS, rtl_sheet_bounds,
         rtl_sheet_occupancy, rtl_sheet_launches, rtl_sheet_copies, RTL_OPERATOR_SHEETS,
         rtl_sheet_short_kernels_by_operator, rtl_sheet_collectives, rtl_sheet_ranks, rtl_sheet_xla,
         rtl_sheet_steps, rtl_sheet_serving, rtl_sheet_memory_use, rtl_sheet_critical,
         rtl_sheet_findings);

struct all_request {
    struct rtl_request common;
    int64_t most_events;
};

#define AS_TEXT(number) #number
#define TEXT_OF(number) AS_TEXT(number)

static const struct rtl_option options[] = {
    {.name = "most-events",
     .type = RTL_OPTION_COUNT,
     .offset = offsetof(struct all_request, most_events),
     .fallback = TEXT_OF(RTL_MOST_EVENTS),
     .help = "of a longer database, load only so many for the sheets of launches, operators, steps "
             "and findings; 0 loads all"},
    {0},
};

static bool fill(struct rtl_request *request, struct rtl_result *result, struct rtl_error *err)
{
    struct rtl_sheet_list list = request->report->sheets;
    /* A program's own trace must stay whole. */
    list.most_events = request->open[0] ? 0 : ((struct all_request *)request)->most_events;
    return rtl_fill_sheets(&list, &result->sources, &request->sheets, &result->book, err);
}

const struct rtl_report rtl_report_all = {
    .name = "all",
    .command = "report",
    .help = "write every sheet that a trace supports",
    .details = "For some of them, see 'rtl report kernels', 'activity', 'launches', 'copies', "
               "'pytorch', 'inference', 'jax', 'collectives', 'memory', 'counters' and 'critical'.",
    .options = RTL_GROUPS(RTL_TRACE_OPTIONS, RTL_KERNEL_OPTIONS, RTL_SHORT_KERNEL_OPTIONS,
                          RTL_ACTIVITY_OPTIONS, RTL_LAUNCH_OPTIONS, RTL_PYTORCH_OPTIONS,
                          RTL_INFERENCE_OPTIONS, {options, 0}),
    .request_size = sizeof(struct all_request),
    .fill = fill,
    .workbook = "_report.xlsx",
    .sheets = {rtl_all_sheets, .is_exhaustive = true},
};
