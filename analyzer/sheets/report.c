#include "sheets/report.h"

#include "analysis/tree/tree.h"
#include "analysis/xla/kernels.h"
#include "base/progress.h"
#include "model/links.h"
#include "model/recording.h"
#include "model/scan.h"
#include "options/report_options.h"
#include "sheets/pytorch/comparison.h"
#include "sheets/sheet.h"

#define KERNEL_SHEETS                                                                      \
    &rtl_sheet_gpu_timeline, &rtl_sheet_gpu_timeline_by_gpu, &rtl_sheet_kernel_summary,    \
        &rtl_sheet_kernel_categories, &rtl_sheet_kernel_details, &rtl_sheet_short_kernels, \
        &rtl_sheet_short_histogram, &rtl_sheet_counters, &rtl_sheet_instructions,          \
        &rtl_sheet_memory
#define ACTIVITY_SHEETS \
    &rtl_sheet_activity_categories, &rtl_sheet_xla_top, &rtl_sheet_kernel_configs, &rtl_sheet_calls
#define OPERATOR_SHEETS                                                                \
    &rtl_sheet_class_timeline, &rtl_sheet_class_timeline_by_gpu, &rtl_sheet_launchers, \
        &rtl_sheet_unified, &rtl_sheet_families, &rtl_sheet_kernels_by_operator,       \
        &rtl_sheet_diff_stats
#define SHEETS(...) ((const struct rtl_sheet *const[]){__VA_ARGS__, NULL})
#define OPTIONS(rows, part) CLI_GROUP(rows, offsetof(struct rtl_report_options, part))
#define KERNEL_OPTIONS OPTIONS(cli_kernel_options, kernels)
#define ACTIVITY_OPTIONS OPTIONS(cli_activity_options, activity)
#define LAUNCH_OPTIONS OPTIONS(cli_launch_options, launches)
#define SHORT_KERNEL_OPTIONS                                                          \
    {                                                                                 \
        cli_kernel_options + CLI_FIRST_SHORT_KERNEL_OPTION, CLI_SHORT_KERNEL_OPTIONS, \
            offsetof(struct rtl_report_options, kernels)                              \
    }
#define INFERENCE_OPTIONS OPTIONS(cli_inference_options, pytorch)
#define PYTORCH_OPTIONS OPTIONS(cli_pytorch_options, pytorch)

const struct rtl_report rtl_report_all = {
    "all",
    SHEETS(KERNEL_SHEETS, ACTIVITY_SHEETS, &rtl_sheet_launches, &rtl_sheet_copies, OPERATOR_SHEETS,
           &rtl_sheet_short_kernels_by_operator, &rtl_sheet_collectives, &rtl_sheet_ranks,
           &rtl_sheet_xla, &rtl_sheet_steps, &rtl_sheet_findings),
    false,
    {KERNEL_OPTIONS, ACTIVITY_OPTIONS, LAUNCH_OPTIONS, PYTORCH_OPTIONS, INFERENCE_OPTIONS}};
const struct rtl_report rtl_report_kernels = {
    "kernels", SHEETS(KERNEL_SHEETS), false, {KERNEL_OPTIONS}};
const struct rtl_report rtl_report_activity = {
    "activity", SHEETS(ACTIVITY_SHEETS), true, {ACTIVITY_OPTIONS}};
const struct rtl_report rtl_report_launches = {
    "launches", SHEETS(&rtl_sheet_launches), true, {LAUNCH_OPTIONS}};
const struct rtl_report rtl_report_copies = {"copies", SHEETS(&rtl_sheet_copies), true, {{0}}};
const struct rtl_report rtl_report_pytorch = {"pytorch",
                                              SHEETS(OPERATOR_SHEETS, &rtl_sheet_short_histogram,
                                                     &rtl_sheet_short_kernels_by_operator,
                                                     &rtl_sheet_collectives),
                                              false,
                                              {PYTORCH_OPTIONS, SHORT_KERNEL_OPTIONS}};

const struct rtl_report rtl_report_inference = {
    "inference",
    SHEETS(OPERATOR_SHEETS, &rtl_sheet_short_histogram, &rtl_sheet_short_kernels_by_operator,
           &rtl_sheet_collectives, &rtl_sheet_steps),
    false,
    {INFERENCE_OPTIONS, PYTORCH_OPTIONS, SHORT_KERNEL_OPTIONS}};

static const struct cli_option keyword_option[] = {
    {.name = "kernel-metadata-keyword-filters",
     .type = CLI_WORDS,
     .value = "WORD...",
     .help = "list only the kernels whose XLA metadata has one of these, such as remat"},
};

const struct rtl_report rtl_report_jax = {
    "jax",
    SHEETS(&rtl_sheet_xla_timeline, &rtl_sheet_xla, &rtl_sheet_steps),
    false,
    {OPTIONS(keyword_option, keywords), PYTORCH_OPTIONS, SHORT_KERNEL_OPTIONS}};

const struct rtl_report rtl_report_replay = {
    "replay",
    SHEETS(&rtl_sheet_replay),
    false,
    {{cli_inference_options + 1, 1, offsetof(struct rtl_report_options, pytorch)}}};

const struct rtl_report rtl_report_explain = {
    "explain",
    SHEETS(&rtl_sheet_findings),
    false,
    {{cli_pytorch_options + CLI_FIRST_PEAK_OPTION, CLI_PEAK_OPTIONS,
      offsetof(struct rtl_report_options, pytorch)}}};

const struct rtl_report rtl_report_diff = {
    "diff",
    SHEETS(&rtl_sheet_diff_by_operator, &rtl_sheet_diff_by_call, &rtl_sheet_diff_tree,
           &rtl_sheet_diff_stats),
    false,
    {OPTIONS(cli_diff_options, pytorch),
     {cli_inference_options + 1, 2, offsetof(struct rtl_report_options, pytorch)}}};

/* Of one trace. The command reads many, side by side. */
static const struct rtl_report collectives_report = {
    "collectives", SHEETS(&rtl_sheet_ranks), false, {OPTIONS(cli_collective_options, collectives)}};

const struct rtl_report *const rtl_reports[] = {
    &rtl_report_all,
    &rtl_report_kernels,
    &rtl_report_activity,
    &rtl_report_launches,
    &rtl_report_copies,
    &rtl_report_pytorch,
    &collectives_report,
    &rtl_report_diff,
    &rtl_report_inference,
    &rtl_report_jax,
    &rtl_report_replay,
    &rtl_report_explain,
    NULL,
};

static const struct {
    const char *lack, *remedy;
} needs[RTL_NEEDS] = {
    [RTL_NEEDS_GPU_WORK] = {"no timed GPU work",
                            "record it with rtl trace, or rocprofv3 --kernel-trace"},
    [RTL_NEEDS_KERNELS] = {"no timed kernels",
                           "record them with rtl trace, or rocprofv3 --kernel-trace"},
    [RTL_NEEDS_KERNEL_TOTALS] = {"no kernels",
                                 "record them with rtl trace, or rocprofv3 --kernel-trace"},
    [RTL_NEEDS_CALLS] = {"no HIP calls", "record them with rtl trace, or rocprofv3 --hip-trace"},
    [RTL_NEEDS_LAUNCHES] = {"no GPU work that is tied to its launch",
                            "record both with rtl trace, or rocprofv3 --hip-trace --kernel-trace"},
    [RTL_NEEDS_COPY_SIZES] = {"no copies with their sizes",
                              "record them with rtl trace, or rocprofv3 --memory-copy-trace"},
    [RTL_NEEDS_GPU_EVENTS] = {"no GPU events (kernels, copies or fills)",
                              "record them with rtl trace, or with ProfilerActivity.CUDA among "
                              "torch.profiler's activities and no CUPTI counters"},
    [RTL_NEEDS_OPERATORS] = {"no operators",
                             "record them with ProfilerActivity.CPU among torch.profiler's "
                             "activities, or with emit_nvtx or roctx ranges under rtl trace"},
};

struct stock {
    bool has[RTL_NEEDS];
    int64_t kernels;
};

static struct stock take_stock(const struct rtl_sheet_input *input)
{
    const struct rtl_trace *trace = input->trace;
    struct stock stock = {.has[RTL_NEEDS_NOTHING] = true};
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        stock.kernels += op->kind == RTL_OP_KERNEL ? rtl_kernels_named(trace, op->name) : 0;
        stock.has[RTL_NEEDS_GPU_WORK] |= op->kind != RTL_OP_OTHER;
        stock.has[RTL_NEEDS_LAUNCHES] |= (op->flags & RTL_OP_HAS_LAUNCH) != 0;
        stock.has[RTL_NEEDS_COPY_SIZES] |= op->kind == RTL_OP_COPY && op->flags & RTL_OP_HAS_BYTES;
    }
    stock.has[RTL_NEEDS_KERNELS] = stock.has[RTL_NEEDS_KERNEL_TOTALS] = stock.kernels > 0;
    for (size_t i = 0; i < trace->totals.count; i++)
        stock.has[RTL_NEEDS_KERNEL_TOTALS] |= trace->totals.items[i].kind == RTL_TOTAL_KERNEL;
    for (size_t i = 0; i < trace->slices.count; i++)
        stock.has[RTL_NEEDS_CALLS] |= rtl_is_runtime_call(&trace->slices.items[i]);
    stock.has[RTL_NEEDS_LAUNCHES] |=
        input->options->launches.every_call && stock.has[RTL_NEEDS_CALLS];
    stock.has[RTL_NEEDS_GPU_EVENTS] = stock.has[RTL_NEEDS_GPU_WORK];
    stock.has[RTL_NEEDS_OPERATORS] =
        stock.has[RTL_NEEDS_GPU_WORK] &&
        (input->options->pytorch.capture_folder || rtl_trace_has_operators(trace));
    return stock;
}

static bool add_notes(struct rtl_sheet_input *input, struct rtl_error *err)
{
    static const struct rtl_column column = {RTL_NOTES_COLUMN, RTL_COL_TEXT,
                                             "what the trace lacks"};
    const struct rtl_coverage *coverage = &input->coverage;
    const struct rtl_trace *trace = input->trace;
    struct rtl_table *table = rtl_book_add(input->book, RTL_NOTES_SHEET, &column, 1);
    if (!table)
        return rtl_fail_memory(err);
    for (size_t i = 0; i < coverage->incidents.count; i++)
        rtl_table_text(table, coverage->incidents.items[i]);
    if (coverage->headline)
        rtl_table_text(table, coverage->headline);
    for (size_t i = 0; i < coverage->lines.count; i++)
        rtl_table_text(table, coverage->lines.items[i]);
    for (size_t i = 0; i < trace->warnings.count; i++)
        rtl_table_format(table, "Warning: %s", rtl_trace_text(trace, trace->warnings.items[i]));
    return !table->out_of_memory || rtl_fail_memory(err);
}

bool rtl_sheet_add(struct rtl_sheet_input *input, const struct rtl_sheet *sheet,
                   struct rtl_error *err)
{
    if (sheet->add)
        return sheet->add(input, err) && (!input->trace->out_of_memory || rtl_fail_memory(err));
    const char *name =
        input->everything && sheet->name_among_all ? sheet->name_among_all : sheet->name;
    struct rtl_table *table = rtl_book_add(input->book, name, sheet->columns, sheet->column_count);
    if (table && !sheet->fill(input, table, err))
        return false;
    if (!table || table->out_of_memory || input->trace->out_of_memory)
        return rtl_fail_memory(err);
    if (sheet->omitted_if_empty)
        rtl_book_drop_last_if_empty(input->book);
    return true;
}

static bool add_sheets(struct rtl_sheet_input *input, const struct rtl_report *report,
                       const struct stock *stock, struct rtl_error *err)
{
    const char *subject = input->trace->selection ? "the selection" : "the trace";
    bool keep_empty = input->options->compat && report->may_be_empty, any = keep_empty;
    bool remarked[RTL_NEEDS] = {false};
    const struct rtl_sheet *first_lacking = NULL;
    for (const struct rtl_sheet *const *each = report->sheets; *each; each++) {
        enum rtl_need need = (*each)->need;
        if ((*each)->wanted && !(*each)->wanted(input))
            continue;
        if (!stock->has[need] && !remarked[need])
            rtl_book_remark(input->book, "%s is %s: %s has %s; %s", (*each)->name,
                            keep_empty ? "empty" : "left out", subject, needs[need].lack,
                            needs[need].remedy);
        else if (need == RTL_NEEDS_CALLS && rtl_trace_omits(input->trace, RTL_RECORDS_HIP_RUNTIME))
            rtl_book_remark(input->book,
                            "%s has only the calls that launch, copy, record or wait; "
                            "--hip-trace records the others",
                            (*each)->name);
        remarked[need] = true;
        if (!stock->has[need] && !first_lacking)
            first_lacking = *each;
        any |= stock->has[need];
        if ((stock->has[need] || keep_empty) && !rtl_sheet_add(input, *each, err))
            return false;
    }
    if (any || !first_lacking)
        return true;
    const char *headline = input->coverage.headline;
    return rtl_fail(err, "%s: %s has %s; %s", input->trace->path, subject,
                    needs[first_lacking->need].lack,
                    input->trace->selection ? "widen it"
                    : headline              ? headline
                                            : needs[first_lacking->need].remedy);
}

static bool is_of_operators(const struct rtl_report *report)
{
    return report == &rtl_report_pytorch || report == &rtl_report_inference ||
           report == &rtl_report_diff || report == &rtl_report_replay;
}

static bool fill_book(struct rtl_sheet_input *input, const struct rtl_report *report,
                      struct rtl_error *err)
{
    struct rtl_trace *trace = input->trace;
    bool builds_tree_alone = is_of_operators(report); /* which does its own linking */
    if (!rtl_pytorch_options_check(&input->options->pytorch, err) || !rtl_trace_load(trace, err) ||
        (!builds_tree_alone && !rtl_link_launches(trace, err)))
        return false;
    struct stock stock = take_stock(input);
    input->has_operators = stock.has[RTL_NEEDS_OPERATORS];
    if (!rtl_coverage_of(trace, stock.kernels, &input->coverage, err))
        return false;
    bool notes_first = input->coverage.incomplete || input->coverage.incidents.count;
    bool notes_last = !notes_first && !input->options->compat &&
                      (input->coverage.lines.count || trace->warnings.count);
    if (input->coverage.incidents.count)
        rtl_book_remark(input->book, "%s", input->coverage.incidents.items[0]);
    if (input->coverage.incomplete)
        rtl_book_remark(input->book, "%s", input->coverage.headline);
    return (!notes_first || add_notes(input, err)) && add_sheets(input, report, &stock, err) &&
           (!notes_last || add_notes(input, err)) &&
           (!input->options->charts || rtl_sheet_add_charts(input, err));
}

bool rtl_report_needs_frames(const struct rtl_report *report,
                             const struct rtl_report_options *options)
{
    return report == &rtl_report_diff || rtl_pytorch_needs_frames(&options->pytorch);
}

unsigned rtl_report_unwanted(const struct rtl_report *report,
                             const struct rtl_report_options *options)
{
    if (!is_of_operators(report))
        return 0;
    return RTL_UNWANTED_ALLOCATIONS |
           (rtl_report_needs_frames(report, options) ? 0 : RTL_UNWANTED_FRAMES);
}

bool rtl_report_run(const struct rtl_report *report, struct rtl_trace *trace,
                    const struct rtl_report_options *options, struct rtl_book *book,
                    struct rtl_error *err)
{
    if (report == &rtl_report_jax && !rtl_trace_load(trace, err))
        return false;
    if (report == &rtl_report_jax && !rtl_trace_is_of_xla(trace) &&
        rtl_trace_has_operators(trace)) {
        rtl_book_remark(book, "the trace is not of JAX, so this is its PyTorch report%s",
                        options->keywords.count
                            ? ", which does not use --kernel-metadata-keyword-filters"
                            : "");
        report = &rtl_report_pytorch;
    }
    struct rtl_sheet_input input = {.trace = trace,
                                    .report = report,
                                    .options = options,
                                    .book = book,
                                    .everything = report == &rtl_report_all};
    rtl_progress_enter("analysing");
    bool ok = fill_book(&input, report, err) && rtl_book_check(book, err);
    rtl_progress_leave();
    rtl_pytorch_view_destroy(input.pytorch);
    rtl_coverage_free(&input.coverage);
    rtl_map_free(&input.full_names);
    rtl_map_free(&input.gpu_numbers);
    rtl_map_free(&input.activities);
    rtl_map_free(&input.merged_names);
    return ok;
}
