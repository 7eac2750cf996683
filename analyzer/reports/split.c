/* rtl split: writes a trace's steps as traces of their own. */
#include "rewrite/split.h"
#include "inputs/trace.h"
#include "reports/report.h"
#include "targets/target.h"

struct split_request {
    struct rtl_request common;
    struct rtl_split_options split;
    const struct rtl_exporter *exporter;
};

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
    RTL_FORCE_OPTION(offsetof(struct rtl_split_options, force)),
    {0},
};

static bool check(struct rtl_request *common, struct rtl_error *err)
{
    struct split_request *request = (struct split_request *)common;
    common->selection.step_marker = request->split.step_marker;
    return ((common->paths.count == 1 && !common->open[0]) ||
            rtl_fail(err, "give the path of one trace")) &&
           (request->exporter = rtl_choose_exporter(request->split.format, NULL, err)) &&
           rtl_split_options_check(&request->split, err) &&
           rtl_selection_options_check(&common->selection, err);
}

static bool fill(struct rtl_request *common, struct rtl_result *result, struct rtl_error *err)
{
    const struct split_request *request = (struct split_request *)common;
    struct rtl_trace **trace = &result->sources.subjects[0].trace;
    if (request->split.concurrency != RTL_UNKNOWN && !request->split.steady_state)
        rtl_book_warn(&result->book,
                      "--CONC, --OSL and --R are not used without --find-steady-state");
    const bool ok = rtl_split_check_targets(&request->split, err) &&
                    rtl_open_selected(*common->paths.items, 0, &common->selection, trace, err);
    rtl_pass_on_warnings(*trace, &result->book);
    return ok && rtl_split(*trace, &request->split, request->exporter, &result->book, err);
}

const struct rtl_report rtl_report_split = {
    .name = "split",
    .inputs = RTL_ANY_TRACES,
    .options = RTL_GROUPS({options, offsetof(struct split_request, split)}),
    .request_size = sizeof(struct split_request),
    .check = check,
    .fill = fill,
};
