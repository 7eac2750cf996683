/* Fills a list of sheets from a trace, and says why those that it cannot give are missing. */
#include "sheets/fill.h"

#include "analysis/dag/dag.h"
#include "io/progress.h"
#include "model/cell.h"
#include "model/links.h"
#include "model/scan.h"
#include "sheets/charts.h"
#include "sheets/part.h"
#include "sheets/pytorch/view.h"
#include "sheets/scanners.h"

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

static bool has(const struct rtl_sheet_input *input, enum rtl_need need)
{
    const struct rtl_contents *contents = &input->contents;
    bool has_totals = false;
    switch (need) {
    case RTL_NEEDS_GPU_WORK:
    case RTL_NEEDS_GPU_EVENTS:
        return contents->has_work;
    case RTL_NEEDS_KERNELS:
        return contents->kernels;
    case RTL_NEEDS_KERNEL_TOTALS:
        for (size_t i = 0; i < input->trace->totals.count; i++)
            has_totals |= input->trace->totals.items[i].kind == RTL_TOTAL_KERNEL;
        return contents->kernels || has_totals;
    case RTL_NEEDS_CALLS:
        return contents->has_calls;
    case RTL_NEEDS_LAUNCHES:
        return contents->has_launches ||
               (input->options->launches.every_call && contents->has_calls);
    case RTL_NEEDS_COPY_SIZES:
        return contents->has_copy_sizes;
    case RTL_NEEDS_OPERATORS:
        return input->has_operators;
    default:
        return true;
    }
}

bool rtl_add_notes(struct rtl_book *book, const struct rtl_trace *trace,
                   const struct rtl_coverage *coverage, struct rtl_error *err)
{
    static const struct rtl_column column = {RTL_NOTES_COLUMN, RTL_COL_TEXT,
                                             "what the trace lacks"};
    struct rtl_table *table = rtl_book_add(book, RTL_NOTES_SHEET, &column, 1);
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

static bool keeps_empty(const struct rtl_sheet_input *input)
{
    return input->options->compat && input->list->may_be_empty;
}

struct filling {
    struct rtl_sheet_input *input;
    const char *subject;
    struct rtl_scanners scanners;
};

/* In their order, with a place kept for each that scans. */
static bool add_sheets(void *context, struct rtl_error *err)
{
    struct filling *filling = context;
    struct rtl_sheet_input *input = filling->input;
    bool keep_empty = keeps_empty(input), any = keep_empty;
    bool remarked[RTL_NEEDS] = {false};
    const struct rtl_sheet *first_lacking = NULL;
    for (const struct rtl_sheet *const *each = input->list->sheets; *each; each++) {
        const enum rtl_need need = (*each)->need;
        const bool is_possible = has(input, need);
        if ((*each)->wanted && !(*each)->wanted(input))
            continue;
        if (!is_possible && !remarked[need])
            rtl_book_remark(input->book, "%s is %s: %s has %s; %s", (*each)->name,
                            keep_empty ? "empty" : "left out", filling->subject, needs[need].lack,
                            needs[need].remedy);
        else if (need == RTL_NEEDS_CALLS && rtl_trace_omits(input->trace, RTL_RECORDS_HIP_RUNTIME))
            rtl_book_remark(input->book,
                            "%s has only the calls that launch, copy, record or wait; "
                            "--hip-trace records the others",
                            (*each)->name);
        remarked[need] = true;
        if (!is_possible && !first_lacking)
            first_lacking = *each;
        any |= is_possible;
        if ((*each)->scans)
            rtl_scanners_keep_place(&filling->scanners, *each, input->book);
        else if ((is_possible || keep_empty) && !rtl_sheet_add(input, *each, err))
            return false;
    }
    if (any || !first_lacking)
        return true;
    const char *headline = input->coverage.headline;
    return rtl_fail(err, "%s: %s has %s; %s", input->trace->path, filling->subject,
                    needs[first_lacking->need].lack,
                    input->trace->selection ? "widen it"
                    : headline              ? headline
                                            : needs[first_lacking->need].remedy);
}

static bool list_scanners(struct filling *filling, struct rtl_error *err)
{
    const struct rtl_sheet_input *input = filling->input;
    for (const struct rtl_sheet *const *each = input->list->sheets; *each; each++)
        if ((*each)->scans && (!(*each)->wanted || (*each)->wanted(input)) &&
            (has(input, (*each)->need) || keeps_empty(input)) &&
            !RTL_PUSH(&filling->scanners, (struct rtl_scanner){.sheet = *each}))
            return rtl_fail_memory(err);
    return true;
}

static bool needs_loading(const struct rtl_sheet_input *input)
{
    const struct rtl_sheet *const *each = input->list->sheets;
    while (*each && (*each)->scans)
        each++;
    return *each || input->options->charts;
}

static bool load(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct rtl_trace *trace = input->trace;
    if (!rtl_trace_load(trace, err) ||
        (!input->list->is_of_call_tree && !rtl_link_launches(trace, err)))
        return false;
    trace->is_settled = !input->list->is_of_call_tree;
    return true;
}

static void look_for_operators(struct rtl_sheet_input *input)
{
    input->has_operators = input->contents.has_work && (input->options->pytorch.capture_folder ||
                                                        rtl_trace_has_operators(input->trace));
}

/* Lists the contents, and loads the trace unless it is a database with too many events. */
static bool survey(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct rtl_trace *trace = input->trace;
    const int64_t most = needs_loading(input) ? input->list->most_events : RTL_MOST_EVENTS;
    if (most && trace->source && trace->source->bound_events(trace->source) > most) {
        if (!rtl_list_contents(trace, rtl_part_stride(most), &input->contents, err))
            return false;
        if (input->contents.events > most)
            return true;
        free(input->contents.starts.items);
        input->contents.starts.items = NULL;
    }
    return load(input, err) && rtl_list_contents(trace, 0, &input->contents, err);
}

static bool add_all(struct filling *filling, struct rtl_error *err)
{
    struct rtl_sheet_input *input = filling->input;
    struct rtl_book *book = input->book;
    if (!list_scanners(filling, err))
        return false;
    if (!input->trace->source) {
        look_for_operators(input);
        return rtl_scanners_run_beside(&filling->scanners, input, add_sheets, filling, err);
    }
    const size_t first_of_part = book->tables.count;
    if (!rtl_scanners_run(&filling->scanners, input, err) ||
        (needs_loading(input) && !(rtl_part_select(input, err) && load(input, err))))
        return false;
    look_for_operators(input);
    if (!add_sheets(filling, err))
        return false;
    rtl_part_name_sheets(input, first_of_part);
    return true;
}

static bool fill_book(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct rtl_trace *trace = input->trace;
    struct rtl_coverage *coverage = &input->coverage;
    struct filling filling = {input, trace->selection ? "the selection" : "the trace", {0}};
    if (!survey(input, err) || !rtl_coverage_of(trace, input->contents.kernels, coverage, err))
        return false;
    bool notes_first = coverage->incomplete || coverage->incidents.count;
    bool notes_last =
        !notes_first && !input->options->compat && (coverage->lines.count || trace->warnings.count);
    if (coverage->incidents.count)
        rtl_book_remark(input->book, "%s", coverage->incidents.items[0]);
    if (coverage->incomplete)
        rtl_book_remark(input->book, "%s", coverage->headline);
    const bool ok = (!notes_first || rtl_add_notes(input->book, trace, coverage, err)) &&
                    add_all(&filling, err);
    rtl_scanners_finish(&filling.scanners, ok ? input->book : NULL);
    return ok && (!notes_last || rtl_add_notes(input->book, trace, coverage, err)) &&
           (!input->options->charts || rtl_sheet_add_charts(input, err));
}

unsigned rtl_sheets_unwanted(const struct rtl_sheet_list *list,
                             const struct rtl_sheet_options *options)
{
    if (!list->is_of_call_tree)
        return 0;
    return RTL_UNWANTED_ALLOCATIONS |
           (rtl_sheets_need_frames(list, options) ? 0 : RTL_UNWANTED_FRAMES);
}

/* Nothing runs faster than its GPU can, so the figure that says so is wrong. */
static void remark_on_rates_over_peak(struct rtl_book *book)
{
    for (size_t i = 0; i < book->tables.count; i++) {
        const struct rtl_table *table = book->tables.items[i];
        const int column = rtl_table_column(table, "Pct Roofline_mean");
        size_t count = 0, worst = 0;
        for (size_t row = 0; column >= 0 && row < rtl_table_rows(table); row++)
            if (rtl_table_number(table, row, column) > 100 &&
                (!count++ ||
                 rtl_table_number(table, row, column) > rtl_table_number(table, worst, column)))
                worst = row;
        if (count) {
            rtl_book_remark(book,
                            "%s: %zu row%s over the GPU's peak, up to %.0f%% for %.100s; the model "
                            "counts too much, or the peak is too low, as for data in cache or TF32",
                            table->name, count, count == 1 ? " is" : "s are",
                            rtl_table_number(table, worst, column),
                            rtl_table_text_at(table, worst, "name"));
            return;
        }
    }
}

bool rtl_fill_sheets(const struct rtl_sheet_list *list, struct rtl_sheet_sources *sources,
                     const struct rtl_sheet_options *options, struct rtl_book *book,
                     struct rtl_error *err)
{
    struct rtl_sheet_input input = {sources->subjects[0].trace, sources, list, options,
                                    .book = book};
    rtl_progress_enter("analysing");
    bool ok = fill_book(&input, err);
    if (ok)
        remark_on_rates_over_peak(book);
    ok = ok && rtl_book_check(book, err);
    rtl_progress_leave();
    rtl_pytorch_view_destroy(input.pytorch);
    if (input.dag)
        rtl_dag_free(input.dag);
    free(input.dag);
    rtl_coverage_free(&input.coverage);
    rtl_sheet_free_names(&input);
    free(input.steps.list.items);
    free(input.contents.starts.items);
    input.trace->is_settled = false;
    return ok;
}
