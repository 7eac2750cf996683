/* rtl info: what a trace holds, and what it lacks. Its sheets' columns are the keys of its JSON. */
#include "model/scan.h"
#include "reports/document.h"
#include "reports/info/info.h"
#include "sheets/fill.h"

#include <sys/stat.h>

static int64_t size_of(const char *path)
{
    struct stat status;
    bool is_file = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    return is_file ? status.st_size : RTL_UNKNOWN;
}

static void blank_unrecorded(const struct rtl_trace *trace, struct rtl_event_counts *counts)
{
    counts->kernels = rtl_if_recorded(trace, RTL_RECORDS_KERNELS, counts->kernels);
    counts->kernel_ns = rtl_if_recorded(trace, RTL_RECORDS_KERNELS, counts->kernel_ns);
    counts->distinct_kernels =
        rtl_if_recorded(trace, RTL_RECORDS_KERNELS, counts->distinct_kernels);
    counts->copies = rtl_if_recorded(trace, RTL_RECORDS_COPIES, counts->copies);
    counts->copy_ns = rtl_if_recorded(trace, RTL_RECORDS_COPIES, counts->copy_ns);
    counts->markers = rtl_if_recorded(trace, RTL_RECORDS_MARKERS, counts->markers);
    if (!counts->calls && rtl_trace_omits_calls(trace))
        counts->calls = RTL_UNKNOWN;
}

static void add_totals(const struct rtl_info *info, struct rtl_book *book)
{
    const struct rtl_event_counts *counts = &info->counts;
    const struct {
        const char *name, *description;
        int64_t value;
    } lines[] = {
        {"size_bytes", "of its file", info->size_bytes},
        {"kernels", "how many ran, with each kernel of a batch", counts->kernels},
        {"kernel_ns", "their summed duration", counts->kernel_ns},
        {"distinct_kernels", "how many names they have", counts->distinct_kernels},
        {"api_calls", "calls of GPU runtimes and libraries", counts->calls},
        {"copies", "how many ran", counts->copies},
        {"copy_ns", "their summed duration", counts->copy_ns},
        {"fills", "how many ran", counts->fills},
        {"markers", "the program's own ranges and marks", counts->markers},
        {"other_slices", "operators, frames and other time on the host", counts->other_slices},
        {"counter_samples", "values of counters over time", counts->samples},
        {"gpus", "how many did work", counts->gpus},
        {"start_ns", "when its first event began", counts->start_ns},
        {"duration_ns", "from then to its last end", counts->end_ns - counts->start_ns},
        {"untimed_kernels", "how many ran with no times on record", info->coverage.untimed},
        {"batches", "groups of kernels that were timed as one", counts->batches},
    };
    struct rtl_table *table = rtl_book_add(
        book, "totals", &(struct rtl_column){"format", RTL_COL_TEXT, "the trace's format"}, 1);
    if (!table)
        return;
    for (size_t i = 0; i < RTL_COUNT(lines); i++)
        rtl_table_add_columns(
            table, &(struct rtl_column){lines[i].name, RTL_COL_INTEGER, lines[i].description}, 1);
    rtl_table_add_columns(
        table,
        &(struct rtl_column){"incomplete", RTL_COL_BOOLEAN,
                             "whether a part of the run is missing; the notes say why"},
        1);
    rtl_table_text(table, info->trace->format);
    for (size_t i = 0; i < RTL_COUNT(lines); i++)
        rtl_table_integer(table, lines[i].value);
    rtl_table_boolean(table, info->coverage.incomplete);
}

static void add_devices(const struct rtl_trace *trace, struct rtl_book *book)
{
    static const struct rtl_column columns[] = {
        {"gpu", RTL_COL_INTEGER, "its number"},
        {"architecture", RTL_COL_TEXT, "such as gfx942"},
        {"product", RTL_COL_TEXT, "its model's name"},
        {"pci", RTL_COL_TEXT, "its address on the bus"},
        {"compute_units", RTL_COL_INTEGER, "how many it has"},
    };
    struct rtl_table *table = rtl_book_add(book, "devices", columns, RTL_COUNT(columns));
    for (size_t i = 1; table && i < trace->gpus.count; i++) {
        const struct rtl_gpu *gpu = &trace->gpus.items[i];
        rtl_table_integer(table, gpu->id);
        rtl_table_text(table, rtl_trace_text(trace, gpu->architecture));
        rtl_table_text(table, rtl_trace_text(trace, gpu->product));
        rtl_table_text(table, rtl_trace_text(trace, gpu->pci));
        rtl_table_integer(table, gpu->compute_units ? gpu->compute_units : RTL_UNKNOWN);
    }
}

static void add_processes(const struct rtl_trace *trace, struct rtl_book *book)
{
    static const struct rtl_column columns[] = {
        {"pid", RTL_COL_INTEGER, "its id"},
        {"name", RTL_COL_TEXT, "its program"},
        {"mode", RTL_COL_TEXT, "in which rtl traced it"},
        {"runtime", RTL_COL_TEXT, "the HSA runtime that it used"},
    };
    struct rtl_table *table = rtl_book_add(book, "processes", columns, RTL_COUNT(columns));
    for (size_t i = 1; table && i < trace->processes.count; i++) {
        const struct rtl_process *process = &trace->processes.items[i];
        rtl_table_integer(table, process->pid);
        rtl_table_text(table, rtl_trace_text(trace, process->name));
        rtl_table_text(table, rtl_trace_text(trace, process->mode));
        rtl_table_text(table, rtl_trace_text(trace, process->runtime));
    }
}

static void add_metadata(const struct rtl_trace *trace, struct rtl_book *book)
{
    static const struct rtl_column columns[] = {
        {"key", RTL_COL_TEXT, "something that the file says of the run, such as hostname"},
        {"value", RTL_COL_TEXT, "what it says"},
    };
    struct rtl_table *table = rtl_book_add(book, "metadata", columns, RTL_COUNT(columns));
    for (size_t i = 0; table && i < trace->properties.count; i++) {
        rtl_table_text(table, rtl_trace_text(trace, trace->properties.items[i].key));
        rtl_table_text(table, rtl_trace_text(trace, trace->properties.items[i].value));
    }
}

static bool add_table_size(void *table, const char *name, int64_t rows)
{
    rtl_table_text(table, name);
    rtl_table_integer(table, rows);
    return true;
}

static bool add_tables(struct rtl_trace *trace, struct rtl_book *book, struct rtl_error *err)
{
    static const struct rtl_column columns[] = {
        {"name", RTL_COL_TEXT, "a table of the trace database"},
        {"rows", RTL_COL_INTEGER, "how many it has"},
    };
    struct rtl_table *table = rtl_book_add(book, "tables", columns, RTL_COUNT(columns));
    if (!table)
        return rtl_fail_memory(err);
    return !trace->source || trace->source->list_tables(trace->source, add_table_size, table, err);
}

static void destroy_info(void *info)
{
    rtl_coverage_free(&((struct rtl_info *)info)->coverage);
    free(info);
}

static bool fill(struct rtl_request *request, struct rtl_result *result, struct rtl_error *err)
{
    struct rtl_book *book = &result->book;
    struct rtl_trace *trace = result->sources.subjects[0].trace;
    struct rtl_info *info = result->state = rtl_book_allocate(book, sizeof *info, destroy_info);
    (void)request;
    if (!info)
        return rtl_fail_memory(err);
    *info = (struct rtl_info){trace, .size_bytes = size_of(trace->path)};
    if (!rtl_count_events(trace, &info->counts, err) ||
        !rtl_coverage_of(trace, info->counts.kernels, &info->coverage, err))
        return false;
    blank_unrecorded(trace, &info->counts);
    if (info->coverage.headline)
        rtl_book_headline(book, "%s", info->coverage.headline);
    add_totals(info, book);
    add_devices(trace, book);
    add_processes(trace, book);
    add_metadata(trace, book);
    return add_tables(trace, book, err) && rtl_add_notes(book, trace, &info->coverage, err);
}

static bool print_json(const struct rtl_request *request, const struct rtl_result *result,
                       FILE *file, struct rtl_error *err)
{
    const struct rtl_book *book = &result->book;
    const struct rtl_table *metadata = rtl_book_table(book, "metadata"),
                           *tables = rtl_book_table(book, "tables");
    (void)request;
    cJSON *document = rtl_document_create();
    rtl_document_add_cells(document, rtl_book_table(book, "totals"), 0, 0);
    rtl_document_add_coverage(document, result->sources.subjects[0].trace);
    rtl_document_add_table(document, rtl_book_table(book, "devices"));
    rtl_document_add_table(document, rtl_book_table(book, "processes"));
    cJSON *values = rtl_document_add_object(document, "metadata"),
          *sizes = rtl_document_add_object(document, "tables");
    for (size_t row = 0; row < rtl_table_rows(metadata); row++)
        rtl_document_add_text(values, rtl_table_text_at(metadata, row, "key"),
                              rtl_table_text_at(metadata, row, "value"));
    for (size_t row = 0; row < rtl_table_rows(tables); row++)
        rtl_document_add_integer(sizes, rtl_table_text_at(tables, row, "name"),
                                 rtl_table_row(tables, row)[1].integer);
    return rtl_document_print(document, file, err);
}

const struct rtl_report rtl_report_info = {
    .name = "info",
    .command = "info",
    .help = "show what a trace holds, and what it lacks",
    .fill = fill,
    .shows_flaws = true,
    .print = rtl_info_print,
    .print_json = print_json,
};
