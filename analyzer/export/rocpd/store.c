/* The database: its layout, and rows into it. */
#include "export/rocpd/rocpd.h"

#include <stdio.h>

static const struct {
    const char *table, *columns, *values;
    int integers; /* in place of `values`, for rows that are inserted in bulk */
} rows[ROCPD_ROWS] = {
    [ROCPD_EVENT] = {"event", "id, category_id, stack_id", .integers = 3},
    [ROCPD_DISPATCH] = {"kernel_dispatch",
                        "pid, tid, start, end, queue_id, stream_id, region_name_id, event_id, "
                        "agent_id, kernel_id, dispatch_id, private_segment_size, "
                        "group_segment_size, workgroup_size_x, workgroup_size_y, workgroup_size_z, "
                        "grid_size_x, grid_size_y, grid_size_z",
                        .integers = 19},
    [ROCPD_COPY] = {"memory_copy",
                    "pid, tid, start, end, queue_id, stream_id, region_name_id, event_id, name_id, "
                    "src_agent_id, dst_agent_id, size",
                    .integers = 12},
    [ROCPD_REGION] = {"region", "pid, tid, start, end, name_id, event_id", .integers = 6},
    [ROCPD_SAMPLE] = {"sample", "track_id, timestamp, event_id", .integers = 3},
    [ROCPD_TRACK] = {"track", "id, pid, tid, name_id", .integers = 4},
    [ROCPD_CODE_OBJECT] = {"info_code_object", "id, pid, agent_id", .values = "(1,?,?)"},
    [ROCPD_STRING] = {"string", "id, string", .values = "(?,?)"},
    [ROCPD_MARKER_EVENT] = {"event", "id, category_id, stack_id, extdata",
                            .values = "(?,?,?,json_object('message',?))"},
    [ROCPD_ALLOCATION] =
        {"memory_allocate",
         "pid, tid, start, end, agent_id, address, size, queue_id, event_id, type, level",
         .values = "(?,?,?,?,?,?,?,?,?,?,?)"},
    [ROCPD_ARG] = {"arg", "event_id, position, name, value", .values = "(?,?,?,?)"},
    [ROCPD_COUNTER] = {"info_pmc", "id, pid, agent_id, name, symbol, units",
                       .values = "(?1,?2,?3,?4,?4,?5)"},
    [ROCPD_COUNTER_VALUE] = {"pmc_event", "event_id, pmc_id, value", .values = "(?,?,?)"},
    [ROCPD_INSTRUCTION] = {"disassembly_data",
                           "code_object_id, code_object_offset, instruction, comment",
                           .values = "(?,?,?,?)"},
    [ROCPD_PC_SAMPLE] =
        {"gpu_pc_sample",
         "timestamp, dispatch_id, correlation_id, code_object_id, code_object_offset, "
         "wave_issued, inst_type, stall_reason, wave_count, exec_mask",
         .values = "(?,?,?,?,?,?,?,?,?,?)"},
    [ROCPD_NODE] = {"info_node", "id, hash, machine_id, hostname", .values = "(1,0,?1,?1)"},
    [ROCPD_PROCESS] = {"info_process", "id, pid, init, start, fini, end, command",
                       .values = "(?1,?1,?2,?2,?3,?3,?4)"},
    [ROCPD_THREAD] = {"info_thread", "id, pid, tid, name", .values = "(?,?,?,nullif(?,''))"},
    [ROCPD_AGENT] = {"info_agent",
                     "id, absolute_index, logical_index, pid, type_index, extdata, type, name, "
                     "product_name, user_name",
                     .values = "(?1,?1,?1,?2,?3,?4,?5,?6,?7,?7)"},
    [ROCPD_QUEUE] = {"info_queue", "id, pid, name",
                     .values =
                         "(?1,?2,CASE ?3 WHEN 0 THEN 'Default Queue' ELSE 'Queue ' || ?3 END)"},
    [ROCPD_STREAM] = {"info_stream", "id, pid, name",
                      .values =
                          "(?1,?2,CASE ?1 WHEN 0 THEN 'Default Stream' ELSE 'Stream ' || ?1 END)"},
    [ROCPD_SYMBOL] =
        {"info_kernel_symbol",
         "id, pid, sgpr_count, arch_vgpr_count, accum_vgpr_count, kernel_name, "
         "display_name, extdata",
         .values = "(?1,?2,?3,?4,?5,?6,?7,json_object('kernel_id',?1,'formatted_kernel_name',?7,"
                   "'demangled_kernel_name',?7,'truncated_kernel_name',?8))"},
};

enum { GUID_SIZE = sizeof "00000000-0000-0000-0000-000000000000" };

static void note(struct rocpd_store *store, int status)
{
    if (store->status != SQLITE_OK || status == SQLITE_OK)
        return;
    store->status = status;
    store->cause = (status & 0xff) == SQLITE_IOERR ? sqlite3_system_errno(store->db) : 0;
}

/* Frees `sql`, which is NULL if there was no memory for it. */
static void run(struct rocpd_store *store, char *sql)
{
    if (store->status == SQLITE_OK)
        note(store, sql ? sqlite3_exec(store->db, sql, NULL, NULL, NULL) : SQLITE_NOMEM);
    sqlite3_free(sql);
}

static void make_ids(char *guid, char *uuid)
{
    uint16_t parts[8];
    sqlite3_randomness(sizeof parts, parts);
    snprintf(guid, GUID_SIZE, "%04x%04x-%04x-4%03x-8%03x-%04x%04x%04x", parts[0], parts[1],
             parts[2], parts[3] & 0xfff, parts[4] & 0xfff, parts[5], parts[6], parts[7]);
    uuid[0] = '_';
    for (size_t i = 0; i < GUID_SIZE; i++)
        uuid[i + 1] = (char)(guid[i] == '-' ? '_' : guid[i]);
}

static char *layout_sql(const char *guid, const char *uuid)
{
    extern const char rtl_rocpd_schema[];
    static const char *const schema = rtl_rocpd_schema, opening[] = "CREATE TABLE ";
    sqlite3_str *sql = sqlite3_str_new(NULL);
    for (const char *at = schema; *at; at++) {
        if (at[0] == '$' && (at[1] == 'U' || at[1] == 'G'))
            sqlite3_str_appendall(sql, *++at == 'U' ? uuid : guid);
        else
            sqlite3_str_appendchar(sql, 1, *at);
    }
    for (const char *name = schema; (name = strstr(name, opening));) {
        name += strlen(opening);
        int size = (int)strcspn(name, "$");
        sqlite3_str_appendf(sql, "CREATE VIEW %.*s AS SELECT * FROM %.*s%s;", size, name, size,
                            name, uuid);
    }
    return sqlite3_str_finish(sql);
}

static int prepare(struct rocpd_store *store, enum rocpd_row row, const char *target)
{
    if (rows[row].integers)
        return rtl_inserter_open(&store->inserters[row], store->db, target, NULL,
                                 rows[row].integers);
    char *sql = sqlite3_mprintf("INSERT OR IGNORE INTO %s VALUES %s", target, rows[row].values);
    const int status =
        sql ? sqlite3_prepare_v2(store->db, sql, -1, &store->inserts[row], NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return status;
}

void rocpd_store_open(struct rocpd_store *store, const char *temporary, const char *shortfall)
{
    char guid[GUID_SIZE], uuid[GUID_SIZE + 1];
    make_ids(guid, uuid);
    /* A draft needs neither locks nor a journal. */
    note(store, sqlite3_open_v2(temporary, &store->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                                "unix-none"));
    run(store, sqlite3_mprintf("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN"));
    run(store, layout_sql(guid, uuid));
    if (shortfall)
        run(store, sqlite3_mprintf("INSERT INTO rocpd_metadata%s (tag, value) VALUES (%Q, %Q)",
                                   uuid, RTL_CUT_SHORT, shortfall));
    for (enum rocpd_row row = 0; row < ROCPD_ROWS && store->status == SQLITE_OK; row++) {
        char *target = sqlite3_mprintf("rocpd_%s%s (%s)", rows[row].table, uuid, rows[row].columns);
        note(store, target ? prepare(store, row, target) : SQLITE_NOMEM);
        sqlite3_free(target);
    }
}

void rocpd_store_add(struct rocpd_store *store, enum rocpd_row row, const int64_t *integers,
                     size_t count, const char *const *texts)
{
    if (store->status != SQLITE_OK)
        return;
    if (rows[row].integers) {
        note(store, rtl_inserter_add(&store->inserters[row], integers));
        return;
    }
    sqlite3_stmt *insert = store->inserts[row];
    int parameter = 0;
    for (size_t i = 0; i < count; i++)
        if (integers[i] == RTL_INSERT_NULL)
            sqlite3_bind_null(insert, ++parameter);
        else
            sqlite3_bind_int64(insert, ++parameter, integers[i]);
    for (; texts && *texts; texts++)
        note(store, sqlite3_bind_text(insert, ++parameter, *texts, -1, SQLITE_STATIC));
    sqlite3_step(insert);
    note(store, sqlite3_reset(insert));
}

void rocpd_store_add_value(struct rocpd_store *store, int64_t event, int64_t counter, double value)
{
    if (store->status == SQLITE_OK)
        sqlite3_bind_double(store->inserts[ROCPD_COUNTER_VALUE], 3, value);
    rocpd_store_add(store, ROCPD_COUNTER_VALUE, RTL_INTEGERS(event, counter), NULL);
}

bool rocpd_store_check(const struct rocpd_store *store, const char *path, struct rtl_error *err)
{
    return store->status == SQLITE_OK ||
           rtl_fail(err, "%s: cannot write: %s", path,
                    store->cause ? strerror(store->cause) : sqlite3_errstr(store->status));
}

void rocpd_store_commit(struct rocpd_store *store)
{
    for (enum rocpd_row row = 0; row < ROCPD_BULK_ROWS && store->status == SQLITE_OK; row++)
        note(store, rtl_inserter_flush(&store->inserters[row]));
    run(store, sqlite3_mprintf("COMMIT"));
}

void rocpd_store_close(struct rocpd_store *store)
{
    for (enum rocpd_row row = 0; row < ROCPD_ROWS; row++)
        if (rows[row].integers)
            rtl_inserter_close(&store->inserters[row]);
        else
            sqlite3_finalize(store->inserts[row]);
    sqlite3_close(store->db);
}
