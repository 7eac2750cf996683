#include "analysis/coverage.h"
#include "document.h"
#include "input.h"
#include "model/recording.h"
#include "outputs.h"

struct summary_args {
    int64_t limit, width;
    int split;
    bool json;
    struct cli_selection selection;
};

static const char *const splits[] = {"gpu", "process", "range", NULL};

#define FIELD(name) offsetof(struct summary_args, name)

static const struct cli_option options[] = {
    {.name = "limit",
     .letter = 'n',
     .type = CLI_COUNT,
     .offset = FIELD(limit),
     .fallback = "20",
     .help = "how many rows to list; 0 lists all"},
    {.name = "by",
     .type = CLI_CHOICE,
     .offset = FIELD(split),
     .choices = splits,
     .help = "split the totals by GPU, process or innermost marker range"},
    {.name = "width",
     .type = CLI_COUNT,
     .offset = FIELD(width),
     .help = "shorten names to fit this many columns, not the terminal's; 0 leaves them whole"},
    {.name = "json", .type = CLI_FLAG, .offset = FIELD(json), .help = "print JSON"},
};

static void add_tallies(cJSON *parent, const char *key, const struct rtl_tallies *tallies,
                        size_t limit)
{
    cJSON *rows = cli_add_array(parent, key);
    for (size_t i = 0; i < RTL_MIN(limit, tallies->by_name.count); i++) {
        const struct rtl_tally *tally = &tallies->by_name.items[i];
        cJSON *row = cli_add_object(rows, NULL);
        cli_add_text(row, "name", tally->name);
        cli_add_integer(row, "calls", tally->count);
        cli_add_integer(row, "total_ns", tally->total_ns);
        cli_add_real(row, "mean_ns", (double)tally->total_ns / (double)RTL_MAX(tally->count, 1));
        cli_add_integer(row, "min_ns", tally->min_ns);
        cli_add_integer(row, "max_ns", tally->max_ns);
        cli_add_real(row, "percent",
                     100.0 * (double)tally->total_ns / (double)RTL_MAX(tallies->total_ns, 1));
    }
}

static void add_work(cJSON *row, const struct rtl_trace *trace, int64_t kernels, int64_t kernel_ns,
                     int64_t copies, int64_t copy_ns)
{
    cli_add_integer(row, "kernels", rtl_if_recorded(trace, RTL_RECORDS_KERNELS, kernels));
    cli_add_integer(row, "kernel_ns", rtl_if_recorded(trace, RTL_RECORDS_KERNELS, kernel_ns));
    cli_add_integer(row, "copies_and_fills", rtl_if_recorded(trace, RTL_RECORDS_COPIES, copies));
    cli_add_integer(row, "copy_and_fill_ns", rtl_if_recorded(trace, RTL_RECORDS_COPIES, copy_ns));
}

static void add_gpus(cJSON *rows, const struct rtl_trace *trace, const struct rtl_summary *summary)
{
    for (size_t i = 0; i < summary->gpus.count; i++) {
        const struct rtl_gpu_use *use = &summary->gpus.items[i];
        cJSON *row = cli_add_object(rows, NULL);
        cli_add_integer(row, "gpu", trace->gpus.items[use->gpu].id);
        add_work(row, trace, use->kernels, use->kernel_ns, use->copies, use->copy_ns);
        cli_add_integer(row, "span_ns", use->end_ns - use->start_ns);
        cli_add_integer(row, "busy_ns", use->busy_ns);
    }
}

static void add_shares(cJSON *rows, const struct rtl_trace *trace,
                       const struct rtl_summary *summary, const struct cli_summary_style *style)
{
    for (size_t i = 0; i < summary->shares.count; i++) {
        const struct rtl_share *share = &summary->shares.items[i];
        cJSON *row = cli_add_object(rows, NULL);
        if (style->split != RTL_SPLIT_RANGE)
            cli_add_integer(row, style->split == RTL_SPLIT_GPU ? "gpu" : "pid", share->number);
        cli_add_text(row, "name", share->name);
        add_work(row, trace, share->kernels.count, share->kernels.total_ns, share->copies,
                 share->copy_ns);
        add_tallies(row, "top_kernels", &share->kernels, style->rows);
    }
}

static cJSON *describe(const struct rtl_trace *trace, const struct rtl_summary *summary,
                       const struct rtl_coverage *coverage, const struct cli_summary_style *style)
{
    cJSON *document = cli_document_create();
    cJSON *incidents = cli_add_array(document, "incidents");
    for (size_t i = 0; i < trace->incidents.count; i++) {
        cJSON *incident = cli_add_object(incidents, NULL);
        cli_add_text(incident, "kind", rtl_trace_text(trace, trace->incidents.items[i].kind));
        cli_add_integer(incident, "time_ns", trace->incidents.items[i].time_ns);
        cli_add_text(incident, "text", rtl_trace_text(trace, trace->incidents.items[i].text));
    }
    cli_add_bool(document, "incomplete", coverage->incomplete);
    cli_add_integer(document, "untimed_kernels", coverage->untimed);
    add_work(document, trace, summary->kernels.count, summary->kernels.total_ns,
             summary->copies.count, summary->copies.total_ns);
    cli_add_integer(document, "batches", summary->kernels.batches);
    cli_add_integer(document, "kernels_in_batches", summary->kernels.batched);
    cli_add_integer(document, "distinct_kernels", (int64_t)summary->kernels.by_name.count);
    add_tallies(document, "top_kernels", &summary->kernels, style->rows);
    add_tallies(document, "top_copies", &summary->copies, style->rows);
    add_tallies(document, "top_host_slices", &summary->host, style->rows);
    add_gpus(cli_add_array(document, "gpu_use"), trace, summary);
    cJSON *peaks = cli_add_array(document, "memory_peaks");
    for (size_t i = 0; i < summary->memory.count; i++) {
        cJSON *peak = cli_add_object(peaks, NULL);
        cli_add_integer(peak, "gpu", trace->gpus.items[summary->memory.items[i].gpu].id);
        cli_add_integer(peak, "bytes", summary->memory.items[i].bytes);
    }
    if (summary->steps.count) {
        cJSON *steps = cli_add_object(document, "steps");
        cli_add_integer(steps, "count", (int64_t)summary->steps.count);
        cli_add_text(steps, "found_by", summary->steps.source);
        cli_add_real(steps, "median_ns", summary->steps.median_ns);
        cli_add_real(steps, "p99_ns", summary->steps.p99_ns);
        cli_add_bool(steps, "partial", summary->steps.is_partial);
    }
    if (style->split != RTL_SPLIT_NONE) {
        cli_add_text(document, "by", splits[style->split]);
        add_shares(cli_add_array(document, "groups"), trace, summary, style);
    }
    cli_add_shortfalls(document, trace);
    return document;
}

static bool print_json(struct rtl_trace *trace, const struct cli_summary_style *style,
                       struct rtl_error *err)
{
    struct rtl_summary summary;
    struct rtl_coverage coverage = {0};
    bool ok = rtl_summarise(trace, style->split, &summary, err) &&
              rtl_coverage_of(trace, summary.kernels.count, &coverage, err) &&
              cli_document_print(describe(trace, &summary, &coverage, style), err);
    rtl_coverage_free(&coverage);
    rtl_summary_free(&summary);
    return ok;
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct summary_args *args = call->args;
    const struct cli_summary_style style = {
        .split = args->split,
        .rows = args->limit ? (size_t)args->limit : SIZE_MAX,
        .width = args->width == CLI_UNSET ? cli_width_of(stdout) : (size_t)args->width,
    };
    struct rtl_trace *trace;
    int status = cli_open_trace(call->operands[0], &args->selection, &trace, err);
    if (status == CLI_DONE && !(args->json ? print_json(trace, &style, err)
                                           : cli_print_summary(trace, &style, stdout, err)))
        status = CLI_FAILED;
    rtl_trace_destroy(trace);
    return status;
}

const struct cli_command cli_summary = {
    .name = "summary",
    .operands = "TRACE",
    .least_operands = 1,
    .most_operands = 1,
    .help = "show the top kernels and how busy each GPU was",
    .groups = {CLI_GROUP(options, 0), CLI_GROUP(cli_selection_options, FIELD(selection))},
    .args_size = sizeof(struct summary_args),
    .run = run,
};
