/* The command of each report: it checks the outputs, runs the report and writes the result. */
#include "output.h"

static int run(const struct cli_call *call, struct rtl_error *err)
{
    struct rtl_request *request = call->request;
    struct rtl_result result = {0};
    if (!cli_output_args_check(call->args, err))
        return CLI_USAGE;
    cli_tell_outputs(call->args, request);
    bool ok = rtl_request_check(request, call->program, err) &&
              cli_check_outputs(call->args, request->paths.items[0], err) &&
              rtl_report_run(request, &result, err);
    cli_say_warnings(&result.book);
    ok = ok && cli_write_result(request, &result, call->args, err);
    const int status = ok && result.is_over_limit ? CLI_OVER_LIMIT : cli_status_of(ok, err);
    rtl_result_free(request, &result);
    return status;
}

struct cli_command cli_command_of_report(const struct rtl_report *report)
{
    static const struct rtl_option_group groups[] = {{cli_output_option_rows, 0}, {0}};
    static const struct {
        const char *usage;
        int most;
    } operands[] = {
        [RTL_ONE_TRACE] = {"TRACE", 1},
        [RTL_TRACE_PAIR] = {"BASELINE OTHER", 2},
        [RTL_RANKS] = {"TRACE...", CLI_ANY_NUMBER},
        [RTL_RUNS] = {"BASELINE RUN...", CLI_ANY_NUMBER},
    };
    const struct rtl_options options = {.parts = {{report->options, NULL}}};
    const bool may_have_none = report->inputs == RTL_RANKS ||
                               rtl_option_named(&options, "trace-path", strlen("trace-path"), NULL);
    return (struct cli_command){
        .name = report->command,
        .compat_name = report->compat_name,
        .operands = operands[report->inputs].usage,
        .least_operands = !may_have_none,
        .most_operands = operands[report->inputs].most,
        .help = report->help,
        .details = report->details,
        .groups = groups,
        .report = report,
        .args_size = sizeof(struct cli_output_args),
        .run = run,
    };
}
