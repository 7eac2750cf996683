/* Reads a database's small tables. Its events stay in the file until they are scanned. */
#include "read/reader.h"

#include "model/recording.h"
#include "read/rpd/rpd.h"
#include "text/digits.h"
#include "text/number.h"

#include <inttypes.h>

enum { NEWEST_FORMAT_VERSION = 2 };

static rtl_str text_at(struct rpd *rpd, sqlite3_stmt *row, int column)
{
    return rtl_trace_string(rpd->trace, rtl_row_text(row, column).data);
}

static bool check_format_version(struct rtl_span text, struct rtl_error *err)
{
    int64_t version;
    if (rtl_parse_integer(text, &version) && version <= NEWEST_FORMAT_VERSION)
        return true;
    return rtl_fail(
        err, "has format version %.*s, and rtl " RTL_VERSION " reads up to %d; use a newer rtl",
        RTL_SPAN_ARGS(text), NEWEST_FORMAT_VERSION);
}

static bool take_metadata(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    struct rpd *rpd = context;
    struct rtl_span tag = rtl_row_text(row, 0), value = rtl_row_text(row, 1);
    int64_t pid;
    if (rtl_span_is(tag, "rtl::format_version")) {
        rpd->dialect = RPD_OURS;
        if (!check_format_version(value, err))
            return false;
    }
    if (rtl_span_starts(tag, "rtl::"))
        rtl_trace_set_property(rpd->trace, rtl_span_after(tag, "rtl::").data, value.data);
    else if (rtl_span_is(tag, "schema_version"))
        rtl_trace_set_property(rpd->trace, tag.data, value.data);
    else if (rtl_span_is(tag, "pid") && rtl_parse_integer(value, &pid))
        rtl_trace_process(rpd->trace, pid);
    return true;
}

static void vote(struct rpd_vote *votes, int64_t value)
{
    votes->split |= votes->cast && votes->value != value;
    votes->cast = true;
    votes->value = value;
}

static bool take_process(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    struct rpd *rpd = context;
    uint32_t index = rtl_trace_process(rpd->trace, rtl_row_integer_or(row, 0, RTL_UNKNOWN));
    if (!index)
        return true;
    if (!rtl_map_put(&rpd->process_indexes, (uint64_t)sqlite3_column_int64(row, 9), index))
        return rtl_fail_memory(err);
    struct rtl_process *process = &rpd->trace->processes.items[index];
    int64_t start_ns = sqlite3_column_int64(row, 2), end_ns = sqlite3_column_int64(row, 3);
    /* A process that called exec has a row for each program. */
    if (rtl_times_possible(start_ns, end_ns)) {
        bool first = process->start_ns == process->end_ns;
        process->start_ns = first ? start_ns : RTL_MIN(process->start_ns, start_ns);
        process->end_ns = first ? end_ns : RTL_MAX(process->end_ns, end_ns);
    }
    process->name = text_at(rpd, row, 1);
    process->mode = text_at(rpd, row, 4);
    process->runtime = text_at(rpd, row, 5);
    process->host = text_at(rpd, row, 8);
    const int64_t rank = rtl_row_integer_or(row, 6, -1), size = sqlite3_column_int64(row, 7);
    if (rank >= 0 && rank < INT32_MAX) {
        process->rank = (int32_t)rank + 1;
        vote(&rpd->rank, rank);
    }
    if (size > 0)
        vote(&rpd->world_size, size);
    return true;
}

static bool take_unrecorded(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    (void)err;
    struct rpd *rpd = context;
    const size_t index = rtl_map_get(&rpd->process_indexes, (uint64_t)sqlite3_column_int64(row, 0));
    for (enum rtl_recordable what = 0; index && what < RTL_RECORDABLES; what++)
        if (rtl_span_is(rtl_row_text(row, 1), rtl_recordables[what].name))
            rpd->trace->processes.items[index].unrecorded |= 1U << what;
    return true;
}

/* A file that does not list what was off had these off unless asked, and may so lack their text. */
static void guess_unrecorded(struct rpd *rpd)
{
    static const struct {
        enum rtl_recordable what;
        const char *pattern;
    } signs[] = {{RTL_RECORDS_COPIES, "Copy*To*"},
                 {RTL_RECORDS_HIP_WORK, "hip"},
                 {RTL_RECORDS_RCCL_WORK, "rccl"}};
    if (rpd->dialect != RPD_OURS || rtl_trace_property(rpd->trace, "converted_from") ||
        rtl_database_has_table(rpd->database, "rtl_unrecorded"))
        return;
    for (size_t i = 0; i < RTL_COUNT(signs); i++)
        if (rpd_find_string(rpd, signs[i].pattern, NULL) == SQLITE_DONE)
            for (size_t index = 1; index < rpd->trace->processes.count; index++)
                rpd->trace->processes.items[index].unrecorded |= 1U << signs[i].what;
}

static bool take_batch(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    struct rpd *rpd = context;
    const rtl_str name = text_at(rpd, row, 0);
    const int64_t kernels = sqlite3_column_int64(row, 1);
    return !name || kernels < 2 || kernels > UINT32_MAX ||
           rtl_map_put(&rpd->trace->batches, name, (uint64_t)kernels) || rtl_fail_memory(err);
}

static void publish(struct rpd *rpd, const char *key, struct rpd_vote votes)
{
    char text[RTL_NUMBER_ROOM];
    *rtl_put_int(text, votes.value) = '\0';
    if (votes.cast && !votes.split)
        rtl_trace_set_property(rpd->trace, key, text);
}

static bool take_thread(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    (void)err;
    struct rpd *rpd = context;
    uint32_t index =
        rtl_trace_thread(rpd->trace, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1));
    if (index)
        rpd->trace->threads.items[index].name = text_at(rpd, row, 2);
    return true;
}

static bool take_gpu(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    (void)err;
    struct rpd *rpd = context;
    uint32_t index = rtl_trace_gpu(rpd->trace, sqlite3_column_int64(row, 0));
    if (!index)
        return true;
    struct rtl_gpu *gpu = &rpd->trace->gpus.items[index];
    gpu->architecture = text_at(rpd, row, 1);
    gpu->product = text_at(rpd, row, 2);
    gpu->pci = text_at(rpd, row, 3);
    gpu->uuid = text_at(rpd, row, 4);
    gpu->compute_units = (uint32_t)sqlite3_column_int64(row, 5);
    return true;
}

static bool take_queue(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    struct rpd *rpd = context;
    uint64_t key = rtl_map_pair((uint32_t)sqlite3_column_int64(row, 0),
                                (uint32_t)sqlite3_column_int64(row, 1));
    return rtl_map_put(&rpd->queue_owners, key, (uint64_t)sqlite3_column_int64(row, 2)) ||
           rtl_fail_memory(err);
}

static bool take_symbol(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    struct rpd *rpd = context;
    struct rpd_symbol symbol = {text_at(rpd, row, 1), (uint32_t)sqlite3_column_int64(row, 2),
                                (uint32_t)sqlite3_column_int64(row, 3),
                                (uint32_t)sqlite3_column_int64(row, 4)};
    return (RTL_PUSH(&rpd->symbols, symbol) &&
            rtl_map_put(&rpd->symbol_numbers, (uint64_t)sqlite3_column_int64(row, 0),
                        rpd->symbols.count)) ||
           rtl_fail_memory(err);
}

static bool take_unclosed(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    struct rpd *rpd = context;
    return rtl_map_put(&rpd->unclosed, (uint64_t)sqlite3_column_int64(row, 0), 1) ||
           rtl_fail_memory(err);
}

static bool take_loss(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    (void)err;
    struct rpd *rpd = context;
    struct rtl_loss loss = {text_at(rpd, row, 0), text_at(rpd, row, 1), text_at(rpd, row, 2),
                            sqlite3_column_int64(row, 3)};
    if (loss.count > 0)
        rtl_trace_add_loss(rpd->trace, &loss);
    return true;
}

static bool take_counter(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    struct rpd *rpd = context;
    uint64_t *last = rtl_map_at(&rpd->last_counters, (uint64_t)sqlite3_column_int64(row, 0));
    if (!last ||
        !RTL_PUSH(&rpd->counters, (struct rpd_counter){sqlite3_column_int64(row, 1),
                                                       sqlite3_column_double(row, 2), *last}))
        return rtl_fail_memory(err);
    *last = rpd->counters.count;
    rpd->trace->was_counted = true;
    return true;
}

static bool take_incident(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    struct rpd *rpd = context;
    const int64_t time_ns = sqlite3_column_int64(row, 2);
    return RTL_PUSH(&rpd->trace->incidents,
                    (struct rtl_incident){text_at(rpd, row, 0), text_at(rpd, row, 1),
                                          rtl_times_possible(time_ns, time_ns) ? time_ns : 0}) ||
           rtl_fail_memory(err);
}

static bool take_note(void *context, sqlite3_stmt *row, struct rtl_error *err)
{
    (void)err;
    struct rpd *rpd = context;
    int64_t pid = sqlite3_column_int64(row, 0);
    const char *text = rtl_trace_text(rpd->trace, text_at(rpd, row, 1));
    if (pid > 0)
        rtl_trace_note(rpd->trace, "process %" PRId64 ": %s", pid, text);
    else
        rtl_trace_note(rpd->trace, "%s", text);
    return true;
}

static const struct {
    const char *table;
    const char *columns[11];
    rtl_row_visitor *take;
} small_tables[] = {
    {"rocpd_metadata", {"tag", "value"}, take_metadata},
    {"rtl_process",
     {"pid", "name", "start", "end", "mode", "runtime", "rank", "worldSize", "host", "id"},
     take_process},
    {"rtl_unrecorded", {"process_id", "domain"}, take_unrecorded},
    {"rtl_batch", {"name", "kernels"}, take_batch},
    {"rtl_thread", {"pid", "tid", "name"}, take_thread},
    {"rtl_gpu", {"gpuId", "architecture", "product", "pci", "uuid", "computeUnits"}, take_gpu},
    {"rtl_queue", {"gpuId", "queueId", "pid"}, take_queue},
    {"rtl_symbol", {"id", "mangled", "vgpr", "agpr", "sgpr"}, take_symbol},
    {"rtl_unclosed", {"api_id"}, take_unclosed},
    {"rtl_lost", {"kind", "cause", "detail", "count"}, take_loss},
    {"rtl_note", {"pid", "text"}, take_note},
    {"rtl_incident", {"kind", "text", "time"}, take_incident},
    {"rocpd_counter", {"op_id", "name_id", "value"}, take_counter},
};

static bool scan(struct rtl_event_source *source, struct rtl_trace *trace,
                 const struct rtl_visitor *visitor, struct rtl_error *err)
{
    (void)trace;
    struct rpd *rpd = (struct rpd *)source;
    return (!visitor->op || rpd_scan_ops(rpd, visitor, err)) &&
           (!visitor->slice || rpd_scan_slices(rpd, visitor, err)) &&
           (!visitor->sample || rpd_scan_samples(rpd, visitor, err));
}

static void destroy(struct rtl_event_source *source)
{
    struct rpd *rpd = (struct rpd *)source;
    rpd_strings_free(&rpd->names);
    rpd_strings_free(&rpd->arguments);
    rtl_database_close(rpd->database);
    free(rpd->symbols.items);
    free(rpd->spans.items);
    rtl_map_free(&rpd->symbol_numbers);
    rtl_map_free(&rpd->process_indexes);
    rtl_map_free(&rpd->queue_owners);
    rtl_map_free(&rpd->unclosed);
    rtl_map_free(&rpd->stacks);
    rtl_map_free(&rpd->hot_spots);
    rpd_site_reader_free(&rpd->sites);
    rtl_map_free(&rpd->found_strings);
    rtl_map_free(&rpd->last_counters);
    free(rpd->counters.items);
    rtl_strtab_free(&rpd->queue_handles);
    rtl_strtab_free(&rpd->stream_handles);
    free(rpd);
}

static bool list_tables(struct rtl_event_source *source,
                        bool (*each)(void *context, const char *name, int64_t rows), void *context,
                        struct rtl_error *err)
{
    struct rpd *rpd = (struct rpd *)source;
    sqlite3_stmt *names = NULL;
    bool read =
        sqlite3_prepare_v2(rpd->database->handle,
                           "SELECT name FROM sqlite_master WHERE type = 'table' AND "
                           "rootpage > 0 AND name NOT LIKE 'sqlite%' OR type = 'view' AND name "
                           "IN ('rocpd_api', 'rocpd_api_ops', 'rocpd_kernelapi') ORDER BY name",
                           -1, &names, NULL) == SQLITE_OK;
    bool taken = true;
    while (read && taken && sqlite3_step(names) == SQLITE_ROW) {
        const char *name = rtl_row_text(names, 0).data;
        int64_t rows = 0;
        read = name && rtl_database_find_number(
                           rpd->database, sqlite3_mprintf("SELECT count(*) FROM \"%w\"", name),
                           &rows) == SQLITE_ROW;
        taken = !read || each(context, name, rows);
    }
    if (!read)
        rtl_database_fail_in(rpd->database, rpd->trace->path, err);
    sqlite3_finalize(names);
    return read && (taken || rtl_fail_memory(err));
}

static int64_t bound_events(struct rtl_event_source *source)
{
    const struct rpd *rpd = (struct rpd *)source;
    int64_t ops[2], calls[2];
    rtl_find_rowids(rpd->database, "rocpd_op", ops);
    rtl_find_rowids(rpd->database, rpd->tables->calls, calls);
    return ops[0] < 0 || calls[0] < 0
               ? INT64_MAX
               : rtl_add_capped(rtl_add_capped(ops[1] - ops[0], calls[1] - calls[0]), 2);
}

static bool recognise(const struct rtl_database *database)
{
    return rtl_database_has_table(database, "rocpd_op");
}

static bool check_layout(const struct rtl_database *database, struct rtl_error *err)
{
    static const char *const needed[][2] = {
        {"rocpd_op", "start"},  {"rocpd_op", "end"},        {"rocpd_op", "description_id"},
        {"rocpd_string", "id"}, {"rocpd_string", "string"},
    };
    for (size_t i = 0; i < RTL_COUNT(needed); i++)
        if (!rtl_database_has_column(database, needed[i][0], needed[i][1]))
            return rtl_fail(err, "is not a whole RPD database: it lacks %s.%s", needed[i][0],
                            needed[i][1]);
    return true;
}

/* Behind the views of a compact file, which would be slow to read. */
static void find_tables(struct rpd *rpd)
{
    static const struct rpd_tables plain = {"rocpd_api", "rocpd_api_ops", "rocpd_kernelapi"},
                                   behind_views = {"rtl_api", "rtl_api_ops", "rtl_kernelapi"};
    const bool has_views = rtl_database_has_table(rpd->database, "rtl_launch");
    rpd->tables = has_views ? &behind_views : &plain;
    rpd->is_compact = has_views && rtl_database_find_number(
                                       rpd->database, sqlite3_mprintf("SELECT 1 FROM rtl_launch"),
                                       NULL) == SQLITE_ROW;
}

static bool read_database(struct rtl_database **taken, struct rtl_trace *trace,
                          struct rtl_error *err)
{
    static const char *const formats[] = {
        [RPD_OURS] = "rtl", [RPD_ORIGINAL] = "rpd", [RPD_TRACE_LITE] = "rocm-trace-lite"};
    if (trace->source)
        return rtl_fail(err, "is a second RPD database; name one of them");
    struct rpd *rpd = calloc(1, sizeof *rpd);
    if (!rpd)
        return rtl_fail_memory(err);
    struct rtl_database *database = *taken;
    *taken = NULL;
    trace->source = &rpd->source;
    rpd->source = (struct rtl_event_source){scan,
                                            list_tables,
                                            rpd_load_waits,
                                            rpd_read_sums,
                                            .find_origin = rpd_find_origin,
                                            bound_events,
                                            destroy,
                                            rpd_load_pc_samples,
                                            false};
    rpd->database = database;
    rpd->trace = trace;
    if (rtl_database_has_table(database, "rtl_work_leaves"))
        return rtl_fail(err, "is a copy of an unfinished trace, whose events are in other files; "
                             "run `rtl recover` where the job ran");
    find_tables(rpd);
    rpd->dialect = rtl_database_has_column(database, rpd->tables->kernels, "api_id") ||
                           rtl_database_has_column(database, "rocpd_op", "roctxId")
                       ? RPD_TRACE_LITE
                       : RPD_ORIGINAL;
    for (size_t i = 0; i < RTL_COUNT(small_tables); i++)
        if (!rtl_database_scan(database, small_tables[i].table, small_tables[i].columns,
                               small_tables[i].take, rpd, err))
            return false;
    if (!rpd_read_hot_spots(rpd, err))
        return false;
    publish(rpd, "rank", rpd->rank);
    publish(rpd, "world_size", rpd->world_size);
    trace->has_recorded_stacks =
        rtl_database_find_number(database, sqlite3_mprintf("SELECT 1 FROM rtl_frame"), NULL) ==
        SQLITE_ROW;
    trace->format = formats[rpd->dialect];
    rpd->source.gives_ranges = rpd->dialect != RPD_ORIGINAL;
    rpd->only_pid = trace->processes.count == 2 ? trace->processes.items[1].pid : RTL_UNKNOWN;
    rpd->has_correlations = rtl_database_has_column(database, "rocpd_op", "correlation_id") &&
                            rtl_database_has_column(database, rpd->tables->calls, "correlation_id");
    rpd->names.table = "rocpd_string";
    rpd->arguments.table =
        rpd->dialect != RPD_OURS && rtl_database_has_table(database, "rocpd_ustring")
            ? "rocpd_ustring"
            : "rocpd_string";
    if (!check_layout(database, err))
        return false;
    guess_unrecorded(rpd);
    return true;
}

const struct rtl_reader rtl_rpd_reader = {
    .format = "rpd",
    .recognise_database = recognise,
    .read_database = read_database,
};
