/* The summary as people read it. */
#include "reports/summary/summary.h"

#include "model/cell.h"
#include "model/recording.h"
#include "tables/tables.h"
#include "text/escape.h"
#include "text/shorten.h"

#include <inttypes.h>
#include <math.h>

/* What the columns before a name usually take. */
enum { FIGURES_WIDTH = 54, PERCENTILES_WIDTH = 18, WIDE = 120 };

struct printer {
    struct rtl_trace *trace;
    struct rtl_summary *summary;
    enum rtl_breakdown by;
    size_t rows, width;
    FILE *file;
    struct rtl_arena arena;
    bool is_split, shows_percentiles, out_of_memory;
};

static size_t rows_shown(const struct printer *printer, size_t count)
{
    return RTL_MIN(count, printer->rows);
}

/* GPUs, processes, streams and ranks are few, and are all shown. */
static size_t shares_shown(const struct printer *printer)
{
    const size_t count = printer->summary->shares.count;
    return printer->by >= RTL_BY_RANGE || printer->by == RTL_BY_STEP ? rows_shown(printer, count)
                                                                     : count;
}

struct name_list {
    RTL_ARRAY(const char **) places;
    RTL_ARRAY(const char *) names;
};

static bool list_name(struct printer *printer, struct name_list *list, const char **place)
{
    const char *printable = rtl_printable(&printer->arena, *place);
    return printable && RTL_PUSH(&list->places, place) && RTL_PUSH(&list->names, printable);
}

static bool list_names(struct printer *printer, struct name_list *list, struct rtl_tallies *tallies)
{
    bool ok = true;
    for (size_t i = 0; ok && i < rows_shown(printer, tallies->by_name.count); i++)
        ok = list_name(printer, list, &tallies->by_name.items[i].name);
    return ok;
}

/* All at once, so that a name reads the same in every list, and no two read alike. */
static void shorten_names(struct printer *printer)
{
    struct rtl_summary *summary = printer->summary;
    struct name_list list = {0};
    size_t width = printer->width;
    bool ok = list_names(printer, &list, &summary->kernels) &&
              list_names(printer, &list, &summary->copies) &&
              list_names(printer, &list, &summary->host);
    for (size_t i = 0; ok && i < shares_shown(printer); i++) {
        struct rtl_share *share = &summary->shares.items[i];
        /* A path stays whole, to be clicked on. */
        ok = (printer->by >= RTL_BY_LINE
                  ? (share->name = rtl_printable(&printer->arena, share->name)) != NULL
                  : list_name(printer, &list, &share->name)) &&
             list_names(printer, &list, &share->kernels);
    }
    ok = ok &&
         (!width ||
          rtl_shorten_names(
              &printer->arena, list.names.items, list.names.count,
              width - RTL_MIN(width, (size_t)FIGURES_WIDTH +
                                         (printer->shows_percentiles ? PERCENTILES_WIDTH : 0))));
    for (size_t i = 0; ok && i < list.names.count; i++)
        *list.places.items[i] = list.names.items[i];
    printer->out_of_memory |= !ok;
    free(list.places.items);
    free(list.names.items);
}

static struct rtl_table *begin_table(struct printer *printer, const struct rtl_column *columns,
                                     size_t count)
{
    struct rtl_table *table = rtl_table_create("");
    if (table)
        rtl_table_add_columns(table, columns, count);
    printer->out_of_memory |= !table;
    return table;
}

static void end_table(struct printer *printer, struct rtl_table *table, size_t left_out)
{
    printer->out_of_memory |= !rtl_table_print(table, printer->file);
    if (left_out)
        fprintf(printer->file, "... and %zu more; -n shows them\n", left_out);
    rtl_table_destroy(table);
}

static void add_percent(struct rtl_table *table, int64_t part, int64_t whole)
{
    if (whole > 0)
        rtl_table_real(table, 100.0 * (double)part / (double)whole);
    else
        rtl_table_empty(table);
}

static void add_count(struct printer *printer, struct rtl_table *table, enum rtl_recordable what,
                      int64_t count)
{
    if (rtl_if_recorded(printer->trace, what, count) == RTL_UNKNOWN)
        rtl_table_text(table, "not recorded");
    else
        rtl_table_integer(table, count);
}

static void print_tallies(struct printer *printer, const struct rtl_tallies *tallies,
                          const char *what)
{
    const struct rtl_column columns[] = {
        {"Calls", RTL_COL_INTEGER, NULL},      {"Total", RTL_COL_DURATION, NULL},
        {"Share", RTL_COL_PERCENT_TEXT, NULL}, {"Mean", RTL_COL_DURATION, NULL},
        {"Min", RTL_COL_DURATION, NULL},       {"Max", RTL_COL_DURATION, NULL},
        {"Median", RTL_COL_DURATION, NULL},    {"P99", RTL_COL_DURATION, NULL},
    };
    struct rtl_table *table =
        begin_table(printer, columns, RTL_COUNT(columns) - (printer->shows_percentiles ? 0 : 2));
    if (table)
        rtl_table_add_columns(table, &(struct rtl_column){what, RTL_COL_TEXT, NULL}, 1);
    size_t shown = rows_shown(printer, tallies->by_name.count);
    for (size_t i = 0; table && i < shown; i++) {
        const struct rtl_tally *row = &tallies->by_name.items[i];
        rtl_table_integer(table, row->count);
        rtl_table_integer(table, row->total_ns);
        add_percent(table, row->total_ns, tallies->total_ns);
        rtl_table_real(table, (double)row->total_ns / (double)RTL_MAX(row->count, 1));
        rtl_table_integer(table, row->min_ns);
        rtl_table_integer(table, row->max_ns);
        if (printer->shows_percentiles) {
            rtl_table_real(table, row->median_ns);
            rtl_table_real(table, row->p99_ns);
        }
        rtl_table_text(table, row->name);
    }
    if (table)
        end_table(printer, table, tallies->by_name.count - shown);
}

static void print_section(struct printer *printer, const struct rtl_tallies *tallies,
                          const char *what)
{
    if (!tallies->by_name.count)
        return;
    fputc('\n', printer->file);
    print_tallies(printer, tallies, what);
}

static void print_gpus(struct printer *printer, bool gaps_are_idle)
{
    const struct rtl_column columns[] = {
        {"GPU", RTL_COL_INTEGER, NULL},
        {"Kernels", RTL_COL_INTEGER, NULL},
        {"Copies+fills", RTL_COL_INTEGER, NULL},
        {"Span", RTL_COL_DURATION, NULL},
        {"Busy", RTL_COL_DURATION, NULL},
        {gaps_are_idle ? "Idle" : "Unaccounted", RTL_COL_DURATION, NULL},
        {"Utilization", RTL_COL_PERCENT_TEXT, NULL},
        {"", RTL_COL_TEXT, NULL},
    };
    struct rtl_table *table = begin_table(printer, columns, RTL_COUNT(columns));
    if (!table)
        return;
    for (size_t i = 0; i < printer->summary->gpus.count; i++) {
        const struct rtl_gpu_use *use = &printer->summary->gpus.items[i];
        const struct rtl_gpu *gpu = &printer->trace->gpus.items[use->gpu];
        int64_t span_ns = use->end_ns - use->start_ns;
        rtl_table_integer(table, gpu->id);
        add_count(printer, table, RTL_RECORDS_KERNELS, use->kernels);
        add_count(printer, table, RTL_RECORDS_COPIES, use->copies);
        rtl_table_integer(table, span_ns);
        rtl_table_integer(table, use->busy_ns);
        rtl_table_integer(table, span_ns - use->busy_ns);
        add_percent(table, use->busy_ns, span_ns);
        rtl_table_text(
            table, rtl_trace_text(printer->trace, gpu->product ? gpu->product : gpu->architecture));
    }
    fputc('\n', printer->file);
    end_table(printer, table, 0);
}

static const char *share_label(struct printer *printer, const struct rtl_share *share)
{
    enum rtl_breakdown by = printer->by;
    if (by >= RTL_BY_RANGE)
        return *share->name         ? share->name
               : by == RTL_BY_RANGE ? "(outside any range)"
                                    : "(no code of your own)";
    if (share->number == RTL_UNKNOWN)
        return by == RTL_BY_STEP ? "(outside any step)" : "(unknown)";
    const char *label = rtl_arena_format(&printer->arena, "%" PRId64 "%s%s", share->number,
                                         *share->name ? " " : "", share->name);
    printer->out_of_memory |= !label;
    return label ? label : "";
}

static void print_shares(struct printer *printer, bool with_kernels)
{
    static const char *const titles[] = {"GPU",   "Process",  "Step", "Stream",  "Rank",
                                         "Range", "Category", "Line", "Function"};
    const char *title = titles[printer->by];
    const struct rtl_column columns[] = {
        {"Kernels", RTL_COL_INTEGER, NULL},     {"Kernel time", RTL_COL_DURATION, NULL},
        {"Share", RTL_COL_PERCENT_TEXT, NULL},  {"Copies+fills", RTL_COL_INTEGER, NULL},
        {"Their time", RTL_COL_DURATION, NULL}, {title, RTL_COL_TEXT, NULL},
    };
    const struct rtl_summary *summary = printer->summary;
    struct rtl_table *table = begin_table(printer, columns, RTL_COUNT(columns));
    if (!table)
        return;
    for (size_t i = 0; i < shares_shown(printer); i++) {
        const struct rtl_share *share = &summary->shares.items[i];
        add_count(printer, table, RTL_RECORDS_KERNELS, share->kernels.count);
        add_count(printer, table, RTL_RECORDS_KERNELS, share->kernels.total_ns);
        add_percent(table, share->kernels.total_ns, summary->kernels.total_ns);
        add_count(printer, table, RTL_RECORDS_COPIES, share->copies);
        add_count(printer, table, RTL_RECORDS_COPIES, share->copy_ns);
        rtl_table_text(table, share_label(printer, share));
    }
    fputc('\n', printer->file);
    end_table(printer, table, summary->shares.count - shares_shown(printer));
    for (size_t i = 0; with_kernels && i < shares_shown(printer); i++) {
        const struct rtl_share *share = &summary->shares.items[i];
        if (!share->kernels.count)
            continue;
        fprintf(printer->file, "\n%s %s\n", title, share_label(printer, share));
        print_tallies(printer, &share->kernels, "Kernel");
    }
}

static void print_title(const struct printer *printer)
{
    const struct rtl_summary *summary = printer->summary;
    rtl_cell_buffer time;
    rtl_print_text(printer->file, printer->trace->path);
    if (rtl_trace_omits(printer->trace, RTL_RECORDS_KERNELS)) {
        fputs(": kernels were not recorded\n", printer->file);
        return;
    }
    if (!summary->kernels.count && !summary->copies.count) {
        fprintf(printer->file, ": no GPU work%s%s\n",
                printer->trace->losses.count ? " was timed" : "",
                printer->trace->selection ? " in the selection" : "");
        return;
    }
    fprintf(printer->file, ": %" PRId64 " kernel%s ", summary->kernels.count,
            summary->kernels.count == 1 ? "" : "s");
    if (summary->kernels.batches)
        fprintf(printer->file, "(%" PRId64 " of them in %" PRId64 " batch%s)",
                summary->kernels.batched, summary->kernels.batches,
                summary->kernels.batches == 1 ? "" : "es");
    else
        fprintf(printer->file, "(%zu distinct)", summary->kernels.by_name.count);
    fprintf(printer->file, ", %s of kernel time%s\n",
            rtl_format_duration((double)summary->kernels.total_ns, time),
            printer->trace->selection ? ", in the selection" : "");
}

static void print_steps(const struct printer *printer)
{
    const struct rtl_step_times *steps = &printer->summary->steps;
    rtl_cell_buffer median, slow, host;
    if (!steps->count)
        return;
    fprintf(printer->file, "\n%s%zu step%s (by %s%s): median %s, 99th percentile %s",
            steps->is_count_estimated ? "About " : "", steps->count, steps->count == 1 ? "" : "s",
            steps->source, steps->is_partial ? "; sampled" : "",
            rtl_format_duration(steps->median_ns, median),
            rtl_format_duration(steps->p99_ns, slow));
    if (steps->median_host_ns < 0.9 * steps->median_ns)
        fprintf(printer->file, "; the host queues one in %s",
                rtl_format_duration(steps->median_host_ns, host));
    fputc('\n', printer->file);
}

static void print_memory(const struct printer *printer)
{
    const struct rtl_memory_peaks *peaks = &printer->summary->memory;
    for (size_t i = 0; i < peaks->count; i++)
        fprintf(printer->file, "%sGPU %" PRId64 ": at most %.1f MiB allocated\n", i ? "" : "\n",
                printer->trace->gpus.items[peaks->items[i].gpu].id,
                (double)peaks->items[i].bytes / (1 << 20));
}

static void print_all(struct printer *printer, const struct rtl_coverage *coverage)
{
    const struct rtl_summary *summary = printer->summary;
    for (size_t i = 0; i < coverage->incidents.count; i++) {
        rtl_print_text(printer->file, coverage->incidents.items[i]);
        fputs(i + 1 < coverage->incidents.count ? "\n" : "\n\n", printer->file);
    }
    if (coverage->headline)
        fprintf(printer->file, "%s\n\n", coverage->headline);
    print_title(printer);
    if (!printer->is_split)
        print_section(printer, &summary->kernels, "Kernel");
    if (summary->shares.count)
        print_shares(printer, printer->is_split);
    print_section(printer, &summary->copies, "Copy or fill");
    print_section(printer, &summary->host, "Host slice");
    if (summary->gpus.count)
        print_gpus(printer, coverage->gaps_are_idle);
    print_steps(printer);
    print_memory(printer);
    for (size_t i = 0; i < coverage->lines.count; i++) {
        fputs(i ? "" : "\n", printer->file);
        rtl_print_line(printer->file, coverage->lines.items[i]);
    }
}

bool rtl_summary_print(struct rtl_summary_page *summed, size_t width, FILE *file,
                       struct rtl_error *err)
{
    struct printer printer = {summed->trace,
                              &summed->summary,
                              summed->options.by == RTL_BY_NOTHING ? RTL_BY_LINE
                                                                   : summed->options.by,
                              summed->rows,
                              width,
                              .file = file,
                              .is_split = summed->options.by != RTL_BY_NOTHING};
    const struct rtl_tallies *kernels = &summed->summary.kernels;
    printer.shows_percentiles = kernels->by_name.count &&
                                !isnan(kernels->by_name.items->median_ns) &&
                                (summed->options.needs_percentiles || !width || width >= WIDE);
    shorten_names(&printer);
    if (!printer.out_of_memory)
        print_all(&printer, &summed->coverage);
    rtl_arena_free(&printer.arena);
    return !printer.out_of_memory || rtl_fail_memory(err);
}
