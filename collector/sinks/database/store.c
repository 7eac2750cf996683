/* Turns spool blocks into rows. */
#include "collector/sinks/database/store.h"

#include "base/array.h"
#include "collector/sinks/database/graft.h"
#include "model/recording.h"
#include "spool/settings.h"

#include <sqlite3.h>

/* Under a size limit, this much is kept for the journal, pages that are partly filled, and the
 * counts. */
enum { CLOSING_BYTES = 64 * 1024, JOURNAL_SHARE = 64, LEAST_ROOM = 4096 };

bool store_file_has(const char *path, const char *tag, const char *value)
{
    static const char sql[] =
        "SELECT 1 FROM rocpd_metadata WHERE tag = ? AND value = ifnull(?, value)";
    sqlite3 *db = NULL;
    sqlite3_stmt *query = NULL;
    bool has = sqlite3_open_v2(path, &db, SQLITE_OPEN_READONLY, "unix-none") == SQLITE_OK &&
               sqlite3_prepare_v2(db, sql, -1, &query, NULL) == SQLITE_OK &&
               sqlite3_bind_text(query, 1, tag, -1, SQLITE_STATIC) == SQLITE_OK &&
               sqlite3_bind_text(query, 2, value, -1, SQLITE_STATIC) == SQLITE_OK &&
               sqlite3_step(query) == SQLITE_ROW;
    sqlite3_finalize(query);
    sqlite3_close(db);
    return has;
}

bool store_open(struct store *store, const char *path, struct rtl_error *err)
{
    if (!rtl_rpd_open(path, &store->writer, err))
        return false;
    static const char *const tables[] = {
        "CREATE TABLE IF NOT EXISTS rtl_work_block (first_id INTEGER PRIMARY KEY)",
        "CREATE TABLE IF NOT EXISTS rtl_work_memory (process INTEGER, gpu INTEGER, time INTEGER, "
        "used INTEGER)",
        "CREATE TABLE IF NOT EXISTS rtl_work_driver (key TEXT PRIMARY KEY, id INTEGER)",
        "CREATE TABLE IF NOT EXISTS rtl_work_end (id INTEGER PRIMARY KEY, end INTEGER)",
        "CREATE TABLE IF NOT EXISTS rtl_work_wait (waiter INTEGER, awaited INTEGER, call INTEGER)",
        "CREATE TABLE IF NOT EXISTS rtl_work_text (id INTEGER PRIMARY KEY, earlier INTEGER, "
        "text TEXT)",
        "CREATE TABLE IF NOT EXISTS rtl_work_leaves (first_id INTEGER PRIMARY KEY, owner INTEGER, "
        "page INTEGER, pages INTEGER)",
        "CREATE TABLE IF NOT EXISTS rtl_work_samples (id INTEGER PRIMARY KEY, process INTEGER, "
        "records BLOB)",
        "CREATE TABLE IF NOT EXISTS rtl_work_stray (id INTEGER PRIMARY KEY, op BLOB)",
    };
    for (size_t i = 0; i < RTL_COUNT(tables); i++)
        rtl_rpd_run(store->writer, tables[i], "");
    totals_open(&store->totals, store->writer);
    return store_commit(store, err);
}

static void forget_ids(struct store *store)
{
    rtl_map_free(&store->names);
    rtl_map_free(&store->constants);
    store->names = store->constants = (struct rtl_map){0};
    free(store->known_calls);
    store->known_calls = NULL;
    call_claims_clear(&store->kernel_calls);
    call_claims_clear(&store->copy_calls);
    store->names_loaded = store->claims_loaded = false;
    store->ids.hsa = 0;
}

bool store_reopen(struct store *store, const char *path, struct rtl_error *err)
{
    struct rtl_rpd_writer *writer;
    if (!rtl_rpd_open(path, &writer, err))
        return false;
    rtl_rpd_close(store->writer);
    store->writer = writer;
    forget_ids(store);
    return true;
}

void store_close(struct store *store)
{
    rtl_rpd_close(store->writer);
    if (store->live_names)
        fclose(store->live_names);
    if (store->counting)
        munmap(store->counting, sizeof *store->counting);
    rtl_map_free(&store->driver_gpus);
    rtl_map_free(&store->named_frames);
    sites_free(&store->sites);
    forget_ids(store);
    losses_clear(&store->losses);
    totals_free(&store->totals);
    leaves_close(&store->leaves);
    *store = (struct store){0};
}

bool store_commit(struct store *store, struct rtl_error *err)
{
    losses_write(&store->losses, store->writer);
    totals_write(&store->totals, store->writer);
    bool committed = rtl_rpd_commit(store->writer, err);
    losses_clear(&store->losses);
    if (!committed)
        forget_ids(store);
    return committed;
}

bool store_graft(struct store *store, int database_fd, int leaves_fd, bool *is_whole,
                 struct rtl_error *err)
{
    bool has_gaps = false;
    const bool is_due = graft_is_due(store->writer);
    if (!store_commit(store, err) ||
        (is_due && !graft_leaves(store->writer, database_fd, leaves_fd, &has_gaps, err)))
        return false;
    store->claims_loaded &= store->kernel_calls.floor != INT64_MAX;
    if (has_gaps) {
        store_cut_short(store, "its working files were deleted or damaged, so events are missing");
        rtl_rpd_run(store->writer, "DELETE FROM rtl_total", "");
        store->totals.is_off = true;
    }
    if (is_whole)
        *is_whole = !has_gaps;
    return true;
}

void store_api_row(struct store *store, const struct rtl_rpd_api *row)
{
    totals_add_call(&store->totals, store->writer, row);
    if (store->leaves.is_on)
        leaves_add_call(&store->leaves, store->writer, row);
    else
        rtl_rpd_add_api(store->writer, row);
}

bool store_admits(struct store *store, size_t bytes)
{
    if (store->full || !store->max_bytes)
        return !store->full;
    if (store->room < (int64_t)bytes) {
        totals_write(&store->totals, store->writer);
        rtl_rpd_flush(store->writer);
        store->room = store->max_bytes - CLOSING_BYTES - store->max_bytes / JOURNAL_SHARE -
                      store_spare_bytes(store->max_bytes) - store->owed_bytes -
                      rtl_rpd_number(store->writer, "PRAGMA page_count", "") *
                          rtl_rpd_number(store->writer, "PRAGMA page_size", "");
        store->full = store->room < RTL_MAX((int64_t)bytes, LEAST_ROOM);
        store->full_cause = SPOOL_LOST_MAX_SIZE;
    }
    store->room -= (int64_t)bytes;
    return !store->full;
}

bool store_admits_events(struct store *store, const struct spool_block *block,
                         enum spool_event event, size_t bytes, uint64_t count)
{
    if (store_admits(store, bytes))
        return true;
    losses_add(&store->losses, block->process_id, event, store->full_cause, count);
    return false;
}

bool store_is_too_old(struct store *store, const struct spool_block *block, enum spool_event event,
                      int64_t time_ns, uint64_t count)
{
    if (!store->from_ns || time_ns > store->from_ns)
        return false;
    losses_add(&store->losses, block->process_id, event, SPOOL_LOST_KEEP_LAST, count);
    return true;
}

int64_t store_constant(struct store *store, const char *text)
{
    int64_t id = (int64_t)rtl_map_get(&store->constants, (uintptr_t)text);
    if (!id) {
        id = rtl_rpd_text(store->writer, text, strlen(text));
        rtl_map_put(&store->constants, (uintptr_t)text, (uint64_t)id);
    }
    return id;
}

void store_process(struct store *store, const struct spool_header *spool)
{
    char name[sizeof spool->name + 1] = "";
    memcpy(name, spool->name, sizeof spool->name);
    rtl_rpd_run(store->writer,
                "INSERT INTO rtl_process VALUES (?, ?, ?, ?, ?, ?, ?, '', nullif(?, -1), "
                "nullif(?, 0), NULL) "
                "ON CONFLICT (id) DO UPDATE SET end = max(end, excluded.end)",
                "liitlltii", spool->process_id, spool->pid, spool->ppid, name, spool->start_ns,
                (int64_t)spool->alive_ns, spool_mode_name(spool->mode), spool->rank,
                spool->world_size);
    const uint32_t unrecorded = rtl_unrecorded_with(spool->domains);
    for (enum rtl_recordable what = 0; what < RTL_RECORDABLES; what++)
        if (unrecorded >> what & 1)
            rtl_rpd_run(store->writer, "INSERT OR IGNORE INTO rtl_unrecorded VALUES (?, ?)", "lt",
                        spool->process_id, rtl_recordables[what].name);
}

void store_keep_from(struct store *store, int64_t horizon_ns, const struct spool_job *job)
{
    store->from_ns = horizon_ns;
    losses_write_job(job, store->writer);
}

void store_note(struct store *store, const char *text)
{
    rtl_rpd_run(store->writer, "INSERT OR IGNORE INTO rtl_note VALUES (0, ?)", "t", text);
}

void store_cut_short(struct store *store, const char *why)
{
    rtl_rpd_run(
        store->writer,
        "INSERT INTO rocpd_metadata (tag, value) SELECT 'rtl::cut_short', ? WHERE NOT EXISTS "
        "(SELECT 1 FROM rocpd_metadata WHERE tag = 'rtl::cut_short')",
        "t", why);
}

void store_incident(struct store *store, const char *kind, int64_t time_ns, const char *text)
{
    rtl_rpd_run(store->writer, "INSERT OR IGNORE INTO rtl_incident VALUES (?, ?, ?)", "tlt", kind,
                time_ns, text);
}

/* Even a full database takes the end of a span that it has, which would else seem never to end. */
void store_end(struct store *store, const struct spool_end *end)
{
    rtl_rpd_run(store->writer,
                "INSERT OR IGNORE INTO rtl_work_end SELECT ?1, ?2 "
                "WHERE ?3 OR ?1 IN (SELECT api_id FROM rtl_unclosed)",
                "lli", end->span_id, end->end_ns, store_admits(store, STORE_API_BYTES));
}
