/* The summary as tables, whose names and columns are also the keys of its JSON. */
#include "model/recording.h"
#include "reports/summary/summary.h"

const char *const rtl_breakdown_names[] = {"gpu",   "process",  "step", "stream",   "rank",
                                           "range", "category", "line", "function", NULL};

#define WORK_COLUMNS                                                           \
    {"kernels", RTL_COL_INTEGER, "how many ran, with each kernel of a batch"}, \
        {"kernel_ns", RTL_COL_NS, "their summed duration"},                    \
        {"copies_and_fills", RTL_COL_INTEGER, "how many ran"},                 \
    {                                                                          \
        "copy_and_fill_ns", RTL_COL_NS, "their summed duration"                \
    }

#define TALLY_COLUMNS                                                                              \
    {"name", RTL_COL_TEXT, "its whole name"}, {"calls", RTL_COL_INTEGER, "how many times it ran"}, \
        {"total_ns", RTL_COL_NS, "their summed duration"},                                         \
        {"mean_ns", RTL_COL_REAL, "their mean duration"}, {"min_ns", RTL_COL_NS, "the shortest"},  \
        {"max_ns", RTL_COL_NS, "the longest"},                                                     \
        {"percent", RTL_COL_PERCENT, "its share of the time of all in its list, shown or not"},    \
        {"median_ns", RTL_COL_REAL, "the median; in a long database, only with --percentiles"},    \
    {                                                                                              \
        "p99_ns", RTL_COL_REAL, "likewise, the 99th percentile"                                    \
    }

#define ADD_TABLE(book, name, columns) rtl_book_add(book, name, columns, RTL_COUNT(columns))

static void add_work(struct rtl_table *table, const struct rtl_trace *trace, int64_t kernels,
                     int64_t kernel_ns, int64_t copies, int64_t copy_ns)
{
    rtl_table_integer(table, rtl_if_recorded(trace, RTL_RECORDS_KERNELS, kernels));
    rtl_table_integer(table, rtl_if_recorded(trace, RTL_RECORDS_KERNELS, kernel_ns));
    rtl_table_integer(table, rtl_if_recorded(trace, RTL_RECORDS_COPIES, copies));
    rtl_table_integer(table, rtl_if_recorded(trace, RTL_RECORDS_COPIES, copy_ns));
}

static void add_tally(struct rtl_table *table, const struct rtl_tallies *tallies, size_t index)
{
    const struct rtl_tally *tally = &tallies->by_name.items[index];
    rtl_table_text(table, tally->name);
    rtl_table_integer(table, tally->count);
    rtl_table_integer(table, tally->total_ns);
    rtl_table_real(table, (double)tally->total_ns / (double)RTL_MAX(tally->count, 1));
    rtl_table_integer(table, tally->min_ns);
    rtl_table_integer(table, tally->max_ns);
    rtl_table_real(table, 100.0 * (double)tally->total_ns / (double)RTL_MAX(tallies->total_ns, 1));
    rtl_table_real(table, tally->median_ns);
    rtl_table_real(table, tally->p99_ns);
}

static void add_totals(const struct rtl_summary_page *page, struct rtl_book *book)
{
    static const struct rtl_column columns[] = {
        {"incomplete", RTL_COL_BOOLEAN, "whether a part of the run is missing; the notes say why"},
        {"untimed_kernels", RTL_COL_INTEGER, "how many ran with no times on record"},
        WORK_COLUMNS,
        {"batches", RTL_COL_INTEGER, "groups of kernels that were timed as one"},
        {"kernels_in_batches", RTL_COL_INTEGER, "how many kernels those hold"},
        {"distinct_kernels", RTL_COL_INTEGER, "how many names the kernels have"},
    };
    const struct rtl_summary *summary = &page->summary;
    struct rtl_table *table = ADD_TABLE(book, "totals", columns);
    if (!table)
        return;
    rtl_table_boolean(table, page->coverage.incomplete);
    rtl_table_integer(table, page->coverage.untimed);
    add_work(table, page->trace, summary->kernels.count, summary->kernels.total_ns,
             summary->copies.count, summary->copies.total_ns);
    rtl_table_integer(table, summary->kernels.batches);
    rtl_table_integer(table, summary->kernels.batched);
    rtl_table_integer(table, (int64_t)summary->kernels.by_name.count);
}

static void add_top(struct rtl_book *book, const char *name, const struct rtl_tallies *tallies,
                    size_t rows)
{
    static const struct rtl_column columns[] = {TALLY_COLUMNS};
    struct rtl_table *table = ADD_TABLE(book, name, columns);
    for (size_t i = 0; table && i < RTL_MIN(rows, tallies->by_name.count); i++)
        add_tally(table, tallies, i);
}

static void add_gpus(const struct rtl_summary_page *page, struct rtl_book *book)
{
    static const struct rtl_column columns[] = {
        {"gpu", RTL_COL_INTEGER, "its number"},
        WORK_COLUMNS,
        {"span_ns", RTL_COL_NS, "from its first start to its last end"},
        {"busy_ns", RTL_COL_NS, "how long any work ran; overlapping work counts once"},
    };
    struct rtl_table *table = ADD_TABLE(book, "gpu_use", columns);
    for (size_t i = 0; table && i < page->summary.gpus.count; i++) {
        const struct rtl_gpu_use *use = &page->summary.gpus.items[i];
        rtl_table_integer(table, page->trace->gpus.items[use->gpu].id);
        add_work(table, page->trace, use->kernels, use->kernel_ns, use->copies, use->copy_ns);
        rtl_table_integer(table, use->end_ns - use->start_ns);
        rtl_table_integer(table, use->busy_ns);
    }
}

static void add_memory_peaks(const struct rtl_summary_page *page, struct rtl_book *book)
{
    static const struct rtl_column columns[] = {
        {"gpu", RTL_COL_INTEGER, "its number"},
        {"bytes", RTL_COL_INTEGER, "the most that was allocated on it at once"},
    };
    const struct rtl_memory_peaks *peaks = &page->summary.memory;
    struct rtl_table *table = ADD_TABLE(book, "memory_peaks", columns);
    for (size_t i = 0; table && i < peaks->count; i++) {
        rtl_table_integer(table, page->trace->gpus.items[peaks->items[i].gpu].id);
        rtl_table_integer(table, peaks->items[i].bytes);
    }
}

static void add_steps(const struct rtl_step_times *steps, struct rtl_book *book)
{
    static const struct rtl_column columns[] = {
        {"count", RTL_COL_INTEGER, "how many steps were found"},
        {"found_by", RTL_COL_TEXT, "what marks them"},
        {"median_ns", RTL_COL_REAL, "the median step's period on the GPU"},
        {"p99_ns", RTL_COL_REAL, "the 99th percentile"},
        {"partial", RTL_COL_BOOLEAN, "whether a long database was only sampled"},
        {"median_host_ns", RTL_COL_REAL, "the median time from one step's marker to the next"},
    };
    struct rtl_table *table = ADD_TABLE(book, "steps", columns);
    if (!table || !steps->count)
        return;
    rtl_table_integer(table, (int64_t)steps->count);
    rtl_table_text(table, steps->source);
    rtl_table_real(table, steps->median_ns);
    rtl_table_real(table, steps->p99_ns);
    rtl_table_boolean(table, steps->is_partial);
    rtl_table_real(table, steps->median_host_ns);
}

static void add_groups(const struct rtl_summary_page *page, struct rtl_book *book)
{
    const struct rtl_column columns[] = {
        {page->options.by == RTL_BY_PROCESS ? "pid" : rtl_breakdown_names[page->options.by],
         RTL_COL_INTEGER, "its number"},
        {"name", RTL_COL_TEXT, "of the group; for a stream its GPU, and for a rank its host"},
        WORK_COLUMNS,
    };
    static const struct rtl_column kernel_columns[] = {
        {"group", RTL_COL_INTEGER, "its row in groups, from 0"}, TALLY_COLUMNS};
    const bool has_numbers = page->options.by < RTL_BY_RANGE;
    struct rtl_table *groups =
        rtl_book_add(book, "groups", columns + !has_numbers, RTL_COUNT(columns) - !has_numbers);
    struct rtl_table *kernels = ADD_TABLE(book, "group_kernels", kernel_columns);
    for (size_t i = 0; groups && kernels && i < page->summary.shares.count; i++) {
        const struct rtl_share *share = &page->summary.shares.items[i];
        if (has_numbers)
            rtl_table_integer(groups, share->number);
        rtl_table_text(groups, share->name);
        add_work(groups, page->trace, share->kernels.count, share->kernels.total_ns, share->copies,
                 share->copy_ns);
        for (size_t at = 0; at < RTL_MIN(page->rows, share->kernels.by_name.count); at++) {
            rtl_table_integer(kernels, (int64_t)i);
            add_tally(kernels, &share->kernels, at);
        }
    }
}

static void add_lines(const struct rtl_summary_page *page, struct rtl_book *book)
{
    static const struct rtl_column columns[] = {
        {"name", RTL_COL_TEXT, "the line of your own code that launched the work; empty for none"},
        WORK_COLUMNS};
    struct rtl_table *table = ADD_TABLE(book, "top_lines", columns);
    for (size_t i = 0; table && i < RTL_MIN(page->rows, page->summary.shares.count); i++) {
        const struct rtl_share *share = &page->summary.shares.items[i];
        rtl_table_text(table, share->name);
        add_work(table, page->trace, share->kernels.count, share->kernels.total_ns, share->copies,
                 share->copy_ns);
    }
}

static void add_incidents(const struct rtl_trace *trace, struct rtl_book *book)
{
    static const struct rtl_column columns[] = {
        {"kind", RTL_COL_TEXT, "a hang, a fault or a queue's error"},
        {"time_ns", RTL_COL_NS, "when it was noticed"},
        {"text", RTL_COL_TEXT, "the tracer's report"},
    };
    struct rtl_table *table = ADD_TABLE(book, "incidents", columns);
    for (size_t i = 0; table && i < trace->incidents.count; i++) {
        const struct rtl_incident *incident = &trace->incidents.items[i];
        rtl_table_text(table, rtl_trace_text(trace, incident->kind));
        rtl_table_integer(table, incident->time_ns);
        rtl_table_text(table, rtl_trace_text(trace, incident->text));
    }
}

void rtl_summary_add_sheets(const struct rtl_summary_page *page, struct rtl_book *book)
{
    add_totals(page, book);
    add_top(book, "top_kernels", &page->summary.kernels, page->rows);
    add_top(book, "top_copies", &page->summary.copies, page->rows);
    add_top(book, "top_host_slices", &page->summary.host, page->rows);
    add_gpus(page, book);
    add_memory_peaks(page, book);
    add_steps(&page->summary.steps, book);
    if (page->options.by != RTL_BY_NOTHING)
        add_groups(page, book);
    else if (page->summary.shares.count)
        add_lines(page, book);
    add_incidents(page->trace, book);
}
