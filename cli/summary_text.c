#include "outputs.h"

#include "analysis/coverage.h"
#include "base/shorten.h"
#include "base/text.h"
#include "model/cell.h"
#include "model/recording.h"
#include "tables/tables.h"

#include <inttypes.h>
#include <sys/ioctl.h>

/* FIGURES_WIDTH is what the columns before a name usually take. */
enum { FILE_WIDTH = 160, FIGURES_WIDTH = 54 };

struct page {
    struct rtl_trace *trace;
    struct rtl_summary *summary;
    const struct cli_summary_style *style;
    FILE *file;
    struct rtl_arena arena;
    bool out_of_memory;
};

size_t cli_width_of(FILE *file)
{
    struct winsize size;
    if (ioctl(fileno(file), TIOCGWINSZ, &size) == 0 && size.ws_col)
        return size.ws_col;
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    return width > 0 ? (size_t)width : FILE_WIDTH;
}

static size_t rows_shown(const struct page *page, size_t count)
{
    return RTL_MIN(count, page->style->rows);
}

/* GPUs and processes are few, and are all shown. */
static size_t shares_shown(const struct page *page)
{
    size_t count = page->summary->shares.count;
    return page->style->split == RTL_SPLIT_RANGE ? rows_shown(page, count) : count;
}

struct name_list {
    RTL_ARRAY(const char **) places;
    RTL_ARRAY(const char *) names;
};

static bool list_name(struct page *page, struct name_list *list, const char **place)
{
    const char *printable = rtl_printable(&page->arena, *place);
    return printable && RTL_PUSH(&list->places, place) && RTL_PUSH(&list->names, printable);
}

static bool list_names(struct page *page, struct name_list *list, struct rtl_tallies *tallies)
{
    bool ok = true;
    for (size_t i = 0; ok && i < rows_shown(page, tallies->by_name.count); i++)
        ok = list_name(page, list, &tallies->by_name.items[i].name);
    return ok;
}

/* All at once, so that a name reads the same in every list, and no two read alike. */
static void shorten_names(struct page *page)
{
    struct rtl_summary *summary = page->summary;
    struct name_list list = {0};
    size_t width = page->style->width;
    bool ok = list_names(page, &list, &summary->kernels) &&
              list_names(page, &list, &summary->copies) && list_names(page, &list, &summary->host);
    for (size_t i = 0; ok && i < shares_shown(page); i++)
        ok = list_name(page, &list, &summary->shares.items[i].name) &&
             list_names(page, &list, &summary->shares.items[i].kernels);
    ok = ok && (!width || rtl_shorten_names(&page->arena, list.names.items, list.names.count,
                                            width - RTL_MIN(width, (size_t)FIGURES_WIDTH)));
    for (size_t i = 0; ok && i < list.names.count; i++)
        *list.places.items[i] = list.names.items[i];
    page->out_of_memory |= !ok;
    free(list.places.items);
    free(list.names.items);
}

static struct rtl_table *begin_table(struct page *page, const struct rtl_column *columns,
                                     size_t count)
{
    struct rtl_table *table = rtl_table_create("");
    if (table)
        rtl_table_add_columns(table, columns, count);
    page->out_of_memory |= !table;
    return table;
}

static void end_table(struct page *page, struct rtl_table *table, size_t left_out)
{
    page->out_of_memory |= !rtl_table_print(table, page->file);
    if (left_out)
        fprintf(page->file, "... and %zu more; -n shows them\n", left_out);
    rtl_table_destroy(table);
}

static void add_percent(struct rtl_table *table, int64_t part, int64_t whole)
{
    if (whole > 0)
        rtl_table_real(table, 100.0 * (double)part / (double)whole);
    else
        rtl_table_empty(table);
}

static void add_count(struct page *page, struct rtl_table *table, enum rtl_recordable what,
                      int64_t count)
{
    if (rtl_if_recorded(page->trace, what, count) == RTL_UNKNOWN)
        rtl_table_text(table, "not recorded");
    else
        rtl_table_integer(table, count);
}

static void print_tallies(struct page *page, const struct rtl_tallies *tallies, const char *what)
{
    const struct rtl_column columns[] = {
        {"Calls", RTL_COL_INTEGER, NULL},
        {"Total", RTL_COL_DURATION, NULL},
        {"Share", RTL_COL_PERCENT_TEXT, NULL},
        {"Mean", RTL_COL_DURATION, NULL},
        {"Min", RTL_COL_DURATION, NULL},
        {"Max", RTL_COL_DURATION, NULL},
        {what, RTL_COL_TEXT, NULL},
    };
    struct rtl_table *table = begin_table(page, columns, RTL_COUNT(columns));
    size_t shown = rows_shown(page, tallies->by_name.count);
    for (size_t i = 0; table && i < shown; i++) {
        const struct rtl_tally *row = &tallies->by_name.items[i];
        rtl_table_integer(table, row->count);
        rtl_table_integer(table, row->total_ns);
        add_percent(table, row->total_ns, tallies->total_ns);
        rtl_table_real(table, (double)row->total_ns / (double)RTL_MAX(row->count, 1));
        rtl_table_integer(table, row->min_ns);
        rtl_table_integer(table, row->max_ns);
        rtl_table_text(table, row->name);
    }
    if (table)
        end_table(page, table, tallies->by_name.count - shown);
}

static void print_section(struct page *page, const struct rtl_tallies *tallies, const char *what)
{
    if (!tallies->by_name.count)
        return;
    fputc('\n', page->file);
    print_tallies(page, tallies, what);
}

static void print_gpus(struct page *page, bool gaps_are_idle)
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
    struct rtl_table *table = begin_table(page, columns, RTL_COUNT(columns));
    if (!table)
        return;
    for (size_t i = 0; i < page->summary->gpus.count; i++) {
        const struct rtl_gpu_use *use = &page->summary->gpus.items[i];
        const struct rtl_gpu *gpu = &page->trace->gpus.items[use->gpu];
        int64_t span_ns = use->end_ns - use->start_ns;
        rtl_table_integer(table, gpu->id);
        add_count(page, table, RTL_RECORDS_KERNELS, use->kernels);
        add_count(page, table, RTL_RECORDS_COPIES, use->copies);
        rtl_table_integer(table, span_ns);
        rtl_table_integer(table, use->busy_ns);
        rtl_table_integer(table, span_ns - use->busy_ns);
        add_percent(table, use->busy_ns, span_ns);
        rtl_table_text(
            table, rtl_trace_text(page->trace, gpu->product ? gpu->product : gpu->architecture));
    }
    fputc('\n', page->file);
    end_table(page, table, 0);
}

static const char *share_label(struct page *page, const struct rtl_share *share)
{
    enum rtl_split split = page->style->split;
    if (split == RTL_SPLIT_RANGE)
        return *share->name ? share->name : "(outside any range)";
    if (share->number == RTL_UNKNOWN)
        return "(unknown)";
    const char *label = rtl_arena_format(&page->arena, "%" PRId64 "%s%s", share->number,
                                         *share->name ? " " : "", share->name);
    page->out_of_memory |= !label;
    return label ? label : "";
}

static void print_shares(struct page *page)
{
    static const char *const titles[] = {"GPU", "Process", "Range"};
    const char *title = titles[page->style->split];
    const struct rtl_column columns[] = {
        {"Kernels", RTL_COL_INTEGER, NULL},     {"Kernel time", RTL_COL_DURATION, NULL},
        {"Share", RTL_COL_PERCENT_TEXT, NULL},  {"Copies+fills", RTL_COL_INTEGER, NULL},
        {"Their time", RTL_COL_DURATION, NULL}, {title, RTL_COL_TEXT, NULL},
    };
    const struct rtl_summary *summary = page->summary;
    struct rtl_table *table = begin_table(page, columns, RTL_COUNT(columns));
    if (!table)
        return;
    for (size_t i = 0; i < shares_shown(page); i++) {
        const struct rtl_share *share = &summary->shares.items[i];
        add_count(page, table, RTL_RECORDS_KERNELS, share->kernels.count);
        add_count(page, table, RTL_RECORDS_KERNELS, share->kernels.total_ns);
        add_percent(table, share->kernels.total_ns, summary->kernels.total_ns);
        add_count(page, table, RTL_RECORDS_COPIES, share->copies);
        add_count(page, table, RTL_RECORDS_COPIES, share->copy_ns);
        rtl_table_text(table, share_label(page, share));
    }
    fputc('\n', page->file);
    end_table(page, table, summary->shares.count - shares_shown(page));
    for (size_t i = 0; i < shares_shown(page); i++) {
        const struct rtl_share *share = &summary->shares.items[i];
        if (!share->kernels.count)
            continue;
        fprintf(page->file, "\n%s %s\n", title, share_label(page, share));
        print_tallies(page, &share->kernels, "Kernel");
    }
}

static void print_title(const struct page *page)
{
    const struct rtl_summary *summary = page->summary;
    rtl_cell_buffer time;
    rtl_print_text(page->file, page->trace->path);
    if (rtl_trace_omits(page->trace, RTL_RECORDS_KERNELS)) {
        fputs(": kernels were not recorded\n", page->file);
        return;
    }
    if (!summary->kernels.count && !summary->copies.count) {
        fprintf(page->file, ": no GPU work%s%s\n", page->trace->losses.count ? " was timed" : "",
                page->trace->selection ? " in the selection" : "");
        return;
    }
    fprintf(page->file, ": %" PRId64 " kernel%s ", summary->kernels.count,
            summary->kernels.count == 1 ? "" : "s");
    if (summary->kernels.batches)
        fprintf(page->file, "(%" PRId64 " of them in %" PRId64 " batch%s)",
                summary->kernels.batched, summary->kernels.batches,
                summary->kernels.batches == 1 ? "" : "es");
    else
        fprintf(page->file, "(%zu distinct)", summary->kernels.by_name.count);
    fprintf(page->file, ", %s of kernel time%s\n",
            rtl_format_duration((double)summary->kernels.total_ns, time),
            page->trace->selection ? ", in the selection" : "");
}

static void print_steps(const struct page *page)
{
    const struct rtl_step_times *steps = &page->summary->steps;
    rtl_cell_buffer median, slow;
    if (steps->count)
        fprintf(page->file, "\n%s%zu step%s (by %s): median %s, 99th percentile %s\n",
                steps->is_partial ? "The first " : "", steps->count, steps->count == 1 ? "" : "s",
                steps->source, rtl_format_duration(steps->median_ns, median),
                rtl_format_duration(steps->p99_ns, slow));
}

static void print_memory(const struct page *page)
{
    const struct rtl_memory_peaks *peaks = &page->summary->memory;
    for (size_t i = 0; i < peaks->count; i++)
        fprintf(page->file, "%sGPU %" PRId64 ": at most %.1f MiB allocated\n", i ? "" : "\n",
                page->trace->gpus.items[peaks->items[i].gpu].id,
                (double)peaks->items[i].bytes / (1 << 20));
}

static void print_page(struct page *page, const struct rtl_coverage *coverage)
{
    const struct rtl_summary *summary = page->summary;
    for (size_t i = 0; i < coverage->incidents.count; i++) {
        rtl_print_text(page->file, coverage->incidents.items[i]);
        fputs(i + 1 < coverage->incidents.count ? "\n" : "\n\n", page->file);
    }
    if (coverage->headline)
        fprintf(page->file, "%s\n\n", coverage->headline);
    print_title(page);
    if (summary->shares.count)
        print_shares(page);
    else
        print_section(page, &summary->kernels, "Kernel");
    print_section(page, &summary->copies, "Copy or fill");
    print_section(page, &summary->host, "Host slice");
    if (summary->gpus.count)
        print_gpus(page, coverage->gaps_are_idle);
    print_steps(page);
    print_memory(page);
    for (size_t i = 0; i < coverage->lines.count; i++) {
        fputs(i ? "" : "\n", page->file);
        rtl_print_text(page->file, coverage->lines.items[i]);
        fputc('\n', page->file);
    }
}

bool cli_print_summary(struct rtl_trace *trace, const struct cli_summary_style *style, FILE *file,
                       struct rtl_error *err)
{
    struct rtl_summary summary;
    struct rtl_coverage coverage = {0};
    struct page page = {.trace = trace, .summary = &summary, .style = style, .file = file};
    bool ok = rtl_summarise(trace, style->split, &summary, err) &&
              rtl_coverage_of(trace, summary.kernels.count, &coverage, err);
    if (ok)
        shorten_names(&page);
    if (ok && !page.out_of_memory)
        print_page(&page, &coverage);
    rtl_arena_free(&page.arena);
    rtl_coverage_free(&coverage);
    rtl_summary_free(&summary);
    return ok && (!page.out_of_memory || rtl_fail_memory(err));
}
