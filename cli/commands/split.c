/* rtl split: writes a trace's steps as traces of their own. */
#include "rewrite/split.h"
#include "formats.h"
#include "input.h"
#include "output.h"
#include "target.h"

#define AT(name) .offset = offsetof(struct rtl_split_options, name)
static const struct rtl_option options[] = {
    {.name = "output-dir",
     .letter = 'o',
     .type = RTL_OPTION_TEXT,
     AT(folder),
     .value = "FOLDER",
     .help = "where the pieces go; needed"},
    {.name = "format",
     .letter = 'f',
     .type = RTL_OPTION_TEXT,
     AT(format),
     .value = "FORMAT",
     .help = "the pieces' format, one of those above (default: perfetto)"},
    {.name = "iterations",
     .letter = 'i',
     .type = RTL_OPTION_TEXT,
     AT(iterations),
     .value = "RANGE",
     .help = "which steps, from 0: all, 50 or 10:20; they then count as the steady state"},
    RTL_STEP_MARKER_OPTION(offsetof(struct rtl_split_options, step_marker)),
    {.name = "dummy",
     .letter = 'd',
     .type = RTL_OPTION_TEXT,
     AT(dummy),
     .value = "RANGE",
     .help = "likewise, which of vLLM's dummy runs; each becomes a file"},
    {.name = "store-single-iteration",
     .type = RTL_OPTION_FLAG,
     AT(singly),
     .help = "write a file for each step, as is done if nothing else is asked for"},
    {.name = "find-steady-state",
     .type = RTL_OPTION_FLAG,
     AT(steady_state),
     .help = "write a typical window of the steady state, one of decoding and one with prefill"},
    {.name = "num-steps",
     .type = RTL_OPTION_COUNT,
     AT(wanted_steps),
     .least = 1,
     .most = INT32_MAX,
     .fallback = "32",
     .help = "the steps in such a window"},
    {.name = "divide-phases",
     .type = RTL_OPTION_FLAG,
     AT(by_phase),
     .help = "write each steady run of like steps into prefilldecodemix/ or decode_only/"},
    {.name = "CONC",
     .type = RTL_OPTION_COUNT,
     AT(concurrency),
     .least = 1,
     .help = "the expected peak of concurrent requests"},
    {.name = "OSL",
     .type = RTL_OPTION_REAL,
     AT(output_length),
     .value = "TOKENS",
     .help = "the longest output; with --CONC and --R, it says what window is typical"},
    {.name = "R",
     .type = RTL_OPTION_REAL,
     AT(length_ratio),
     .value = "RATIO",
     .help = "the shortest output over the longest, from 0 to 1"},
    {.name = "json", .type = RTL_OPTION_FLAG, AT(json), .help = "print what was written as JSON"},
    CLI_FORCE_OPTION(offsetof(struct rtl_split_options, force)),
    {0},
};

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct rtl_split_options *args = call->args;
    const struct rtl_exporter *exporter = cli_choose_exporter(args->format, NULL, err);
    const struct rtl_selection_options selection = {RTL_UNKNOWN, RTL_UNKNOWN,
                                                    .step_marker = args->step_marker};
    if (!exporter || !rtl_split_options_check(args, err) ||
        !rtl_selection_options_check(&selection, err))
        return CLI_USAGE;
    if (args->concurrency != RTL_UNKNOWN && !args->steady_state)
        cli_say("--CONC, --OSL and --R are not used without --find-steady-state");
    if (!rtl_split_check_targets(args, err))
        return CLI_FAILED;
    struct rtl_trace *trace;
    struct rtl_book book = {0};
    const bool ok = cli_open_trace(call->operands[0], &selection, &trace, err) &&
                    rtl_split(trace, args, exporter, &book, err);
    cli_say_warnings(&book);
    if (ok)
        cli_say_remarks(&book);
    rtl_book_free(&book);
    rtl_trace_destroy(trace);
    return cli_status_of(ok, err);
}

const struct cli_command cli_split = {
    .name = "split",
    .compat_name = "TraceLens_split_inference_trace",
    .operands = "TRACE",
    .least_operands = 1,
    .most_operands = 1,
    .help = "write a trace's steps, phases or steady state as traces of their own",
    .print_details = cli_print_formats,
    .groups = RTL_GROUPS({options, 0}),
    .args_size = sizeof(struct rtl_split_options),
    .run = run,
};
