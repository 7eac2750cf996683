/* rtl report collectives: the latency, bandwidth and skew of a job's collectives. */
#include "inputs/trace.h"
#include "reports/report.h"
#include "sheets/page/page.h"

struct collectives_request {
    struct rtl_request common;
    struct rtl_collective_options sheets;
};

static bool check(struct rtl_request *request, struct rtl_error *err)
{
    struct rtl_collective_options *sheets = &((struct collectives_request *)request)->sheets;
    sheets->charts = request->sheets.charts;
    request->world_size = sheets->world_size;
    return rtl_collective_options_check(sheets, err);
}

static bool take_open_trace(struct rtl_world *world, struct rtl_trace *trace, struct rtl_book *book,
                            struct rtl_error *err)
{
    if (!rtl_world_add_trace(world, trace, false, err))
        return false;
    rtl_world_number_ranks(world, &(struct rtl_rank_hint){RTL_UNKNOWN, false});
    rtl_pass_on_warnings(trace, book);
    return true;
}

static bool fill(struct rtl_request *request, struct rtl_result *result, struct rtl_error *err)
{
    struct rtl_rank_traces *ranks = &request->rank_traces;
    if (request->sheets.charts)
        rtl_page_add_inputs(&result->book, request->paths.items, request->paths.count);
    return (request->open[0] ? take_open_trace(&ranks->world, request->open[0], &result->book, err)
                             : rtl_read_ranks(ranks, &request->ranks, &request->selection, err)) &&
           rtl_add_collective_sheets(&ranks->world,
                                     &((struct collectives_request *)request)->sheets,
                                     request->sheets.compat, &result->book, err);
}

const struct rtl_report rtl_report_collectives = {
    .name = "collectives",
    .command = "report collectives",
    .compat_name = "TraceLens_generate_multi_rank_collective_report_pytorch",
    .help = "report the latency, bandwidth and skew of collectives, and the rank that is late",
    .details = "It takes a trace for each rank, a folder of them, or one trace with several ranks.",
    .title = "Collectives",
    .inputs = RTL_RANKS,
    .options =
        RTL_GROUPS({rtl_rank_option_rows, offsetof(struct rtl_request, ranks)},
                   {rtl_collective_option_rows, offsetof(struct collectives_request, sheets)},
                   RTL_SELECTION_OPTIONS),
    .request_size = sizeof(struct collectives_request),
    .check = check,
    .fill = fill,
    .workbook = "nccl_analysis_report.xlsx",
};
