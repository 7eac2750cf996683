/* rtl diff: where two traces' call trees differ. */
#include "report_job.h"

static int run(const struct cli_call *call, struct rtl_error *err)
{
    struct cli_report_job job = {.report = &rtl_report_diff,
                                 .args = *(const struct cli_report_args *)call->args,
                                 .input = call->operands[0],
                                 .title = "Call trees compared"};
    const char **other = &job.args.sheets.pytorch.comparison_path;
    if (!cli_book_args_check(&job.args.outputs, err))
        return CLI_USAGE;
    if (call->operand_count + !!*other != 2) {
        rtl_error_set(err, "name two traces; usage: %s [options] BASELINE OTHER", call->program);
        return CLI_USAGE;
    }
    if (!*other)
        *other = call->operands[1];
    return cli_run_report(&job, err);
}

const struct cli_command cli_diff = {
    .name = "diff",
    .operands = "BASELINE OTHER",
    .least_operands = 1,
    .most_operands = 2,
    .help = "match two traces' call trees, and show where their GPU time differs",
    .groups = {CLI_REPORT_GROUPS},
    .more_groups = rtl_report_diff.options,
    .args_size = sizeof(struct cli_report_args),
    .run = run,
};
