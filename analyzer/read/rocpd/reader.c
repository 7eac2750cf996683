/* Recognises a rocpd database, and reads each process's tables. */
#include "read/reader.h"
#include "read/common/launches.h"
#include "read/common/pc_samples.h"
#include "read/rocpd/rocpd.h"

#include <stdio.h>

#define TELLING_TABLE "rocpd_kernel_dispatch"

enum { NAME_LIMIT = 256 };

struct table_scan {
    struct rocpd_reader *reader;
    const struct rocpd_table *table;
    rtl_str guid;
};

static bool visit_row(void *context, sqlite3_stmt *row, struct rtl_attrs *attrs,
                      struct rtl_error *err)
{
    struct table_scan *scan = context;
    struct rocpd_reader *reader = scan->reader;
    struct rtl_span guid = rtl_row_text(row, ROCPD_GUID);
    if (!rtl_span_is(guid, rtl_strtab_text(&reader->guids, scan->guid)) &&
        !rtl_strtab_intern(&reader->guids, guid.data, guid.size, &scan->guid))
        return rtl_fail_memory(err);
    reader->part = scan->guid ? scan->guid - 1 : 0;
    return scan->table->read(reader, row, attrs, err);
}

/* One suffix for each process. Views without one join them all, and serve if there is no table. */
static bool find_suffixes(const struct rtl_database *database, struct rtl_strtab *suffixes,
                          bool *has_plain)
{
    sqlite3_stmt *names = NULL;
    bool ok = true;
    sqlite3_prepare_v2(database->handle,
                       "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB "
                       "'" TELLING_TABLE "*'",
                       -1, &names, NULL);
    *has_plain = false;
    while (ok && names && sqlite3_step(names) == SQLITE_ROW) {
        struct rtl_span suffix = rtl_span_after(rtl_row_text(names, 0), TELLING_TABLE);
        rtl_str id;
        *has_plain |= suffix.size == 0;
        ok = rtl_strtab_intern(suffixes, suffix.data, suffix.size, &id);
    }
    sqlite3_finalize(names);
    if (rtl_strtab_limit(suffixes) == 1)
        *has_plain = rtl_database_has_table(database, TELLING_TABLE);
    return ok;
}

static bool read_tables(struct rocpd_reader *reader, const struct rtl_database *database,
                        const struct rocpd_table *tables, const char *suffix, struct rtl_error *err)
{
    for (const struct rocpd_table *table = tables; table->name; table++) {
        char name[NAME_LIMIT];
        struct table_scan scan = {reader, table, 0};
        snprintf(name, sizeof name, "rocpd_%s%s", table->name, suffix);
        if (!rtl_scan_attrs(database, name, table->columns, visit_row, &scan, err))
            return false;
    }
    return true;
}

static const struct rocpd_table *const lists[] = {rtl_rocpd_info_tables, rtl_rocpd_track_tables,
                                                  rtl_rocpd_event_tables,
                                                  rtl_rocpd_sampling_tables};

static bool is_read(struct rtl_span name)
{
    for (size_t i = 0; i < RTL_COUNT(lists); i++)
        for (const struct rocpd_table *table = lists[i]; table->name; table++)
            if (rtl_span_is(name, table->name))
                return true;
    return false;
}

/* Newer schemas keep adding kinds of event, such as graphs' launches. */
static void warn_of_other_events(struct rtl_trace *trace, const struct rtl_database *database,
                                 const char *suffix)
{
    sqlite3_stmt *tables = NULL;
    sqlite3_prepare_v2(database->handle,
                       "SELECT name, substr(name, 7, length(name) - 6 - length(?1)) AS kind FROM "
                       "sqlite_master WHERE type = 'table' AND name = 'rocpd_' || kind || ?1 AND "
                       "kind NOT GLOB 'info_*' AND kind NOT IN ('metadata', 'line_info', "
                       "'call_stack', 'blob_event')",
                       -1, &tables, NULL);
    sqlite3_bind_text(tables, 1, suffix, -1, SQLITE_STATIC);
    while (tables && sqlite3_step(tables) == SQLITE_ROW) {
        const struct rtl_span kind = rtl_row_text(tables, 1);
        sqlite3_stmt *rows = NULL;
        char *sql = is_read(kind)
                        ? NULL
                        : sqlite3_mprintf("SELECT 1 FROM \"%w\"", sqlite3_column_text(tables, 0));
        if (sql && sqlite3_prepare_v2(database->handle, sql, -1, &rows, NULL) == SQLITE_OK &&
            sqlite3_step(rows) == SQLITE_ROW)
            rtl_trace_warn(trace, "its table rocpd_%.*s is not read", RTL_SPAN_ARGS(kind));
        sqlite3_finalize(rows);
        sqlite3_free(sql);
    }
    sqlite3_finalize(tables);
}

static void release_reader(struct rocpd_reader *reader)
{
    struct rtl_map *maps[] = {&reader->strings,        &reader->pids,         &reader->tids,
                              &reader->symbol_places,  &reader->event_places, &reader->track_places,
                              &reader->counter_places, &reader->categories,   &reader->times};
    for (size_t i = 0; i < RTL_COUNT(maps); i++)
        rtl_map_free(maps[i]);
    free(reader->symbols.items);
    free(reader->events.items);
    free(reader->tracks.items);
    free(reader->counters.items);
    rtl_strtab_free(&reader->guids);
    rtl_strtab_free(&reader->texts);
    rtl_strtab_free(&reader->places);
    rtl_map_free(&reader->instructions);
    rtl_agents_free(&reader->agents);
    rtl_late_args_free(&reader->op_args);
    rtl_late_args_free(&reader->slice_args);
}

static bool take_metadata(void *trace, sqlite3_stmt *row, struct rtl_error *err)
{
    (void)err;
    if (rtl_span_is(rtl_row_text(row, 0), RTL_CUT_SHORT))
        rtl_trace_set_property(trace, RTL_CUT_SHORT, rtl_row_text(row, 1).data);
    return true;
}

static bool read_database(struct rtl_database **database, struct rtl_trace *trace,
                          struct rtl_error *err)
{
    struct rocpd_reader reader = {.trace = trace};
    struct rtl_strtab suffixes = {0};
    bool has_plain;
    bool ok = find_suffixes(*database, &suffixes, &has_plain) || rtl_fail_memory(err);
    for (rtl_str id = has_plain ? 0 : 1; ok && id < rtl_strtab_limit(&suffixes); id++) {
        const char *suffix = rtl_strtab_text(&suffixes, id);
        const size_t first_sample = trace->pc_samples.count, first_op = trace->ops.count;
        for (size_t i = 0; ok && i < RTL_COUNT(lists); i++)
            ok = read_tables(&reader, *database, lists[i], suffix, err);
        rtl_tie_pc_samples(trace, first_sample, first_op);
        if (*suffix || rtl_strtab_limit(&suffixes) == 1)
            warn_of_other_events(trace, *database, suffix);
    }
    ok = ok &&
         rtl_database_scan(*database, "rocpd_metadata", (const char *const[]){"tag", "value", NULL},
                           take_metadata, trace, err);
    if (ok) {
        rtl_late_args_give_ops(&reader.op_args, trace);
        rtl_late_args_give_slices(&reader.slice_args, trace);
    }
    release_reader(&reader);
    rtl_strtab_free(&suffixes);
    return ok && rtl_complete_from_launches(trace, err);
}

static bool recognise(const struct rtl_database *database)
{
    struct rtl_strtab suffixes = {0};
    bool has_plain;
    bool found = find_suffixes(database, &suffixes, &has_plain) &&
                 (has_plain || rtl_strtab_limit(&suffixes) > 1);
    rtl_strtab_free(&suffixes);
    return found;
}

const struct rtl_reader rtl_rocpd_reader = {
    .format = "rocpd", .recognise_database = recognise, .read_database = read_database};
