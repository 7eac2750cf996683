/* rtl convert, merge and split: the reports whose result is another trace. */
#include "command.h"
#include "formats.h"
#include "tables/tables.h"

extern const struct rtl_report rtl_report_convert, rtl_report_merge, rtl_report_split;

static const struct rtl_option options[] = {
    {.name = "json", .type = RTL_OPTION_FLAG, .help = "print what was written as JSON"}, {0}};

static bool print(const struct rtl_request *request, struct rtl_result *result, bool as_json,
                  struct rtl_error *err)
{
    const struct rtl_report *report = request->report;
    if (as_json && report->print_json) {
        result->book.asides.count = 0; /* it has those */
        return report->print_json(request, result, stdout, err);
    }
    return report->print_json ||
           rtl_book_write(&result->book, as_json ? &rtl_format_json : &rtl_format_text,
                          &(struct rtl_destination){"-", .is_brief = true}, err);
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const bool as_json = *(const bool *)call->args;
    struct rtl_result result = {0};
    call->request->audience = as_json ? RTL_FOR_PROGRAMS : RTL_FOR_TERMINAL;
    bool ok = rtl_request_check(call->request, call->program, err) &&
              rtl_report_run(call->request, &result, err);
    cli_say_warnings(&result.book);
    if ((ok = ok && print(call->request, &result, as_json, err)))
        cli_say_remarks(&result.book);
    rtl_result_free(call->request, &result);
    return cli_status_of(ok, err);
}

#define RUNS(its_report)                                                                    \
    .report = &(its_report), .print_details = cli_print_formats, .args_size = sizeof(bool), \
    .run = run

const struct cli_command cli_convert = {
    .name = "convert",
    .operands = "TRACE",
    .least_operands = 1,
    .most_operands = 1,
    .help = "write a trace in another format, by default a timeline for Perfetto",
    .groups = RTL_GROUPS({options, 0}),
    RUNS(rtl_report_convert),
};

const struct cli_command cli_merge = {
    .name = "merge",
    .operands = "TRACE...",
    .most_operands = CLI_ANY_NUMBER,
    .help = "join the traces of many ranks and hosts into one, on one clock",
    .groups = RTL_GROUPS({options, 0}),
    RUNS(rtl_report_merge),
};

const struct cli_command cli_split = {
    .name = "split",
    .compat_name = "TraceLens_split_inference_trace",
    .operands = "TRACE",
    .least_operands = 1,
    .most_operands = 1,
    .help = "write a trace's steps, phases or steady state as traces of their own",
    RUNS(rtl_report_split),
};
