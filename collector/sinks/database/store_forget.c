/* Takes names out again, for a job that goes on without end. */
#include "collector/sinks/database/store.h"

enum { KEPT_THREADS = 4096, KEPT_PARTS = 256 };

static void make_table(struct store *store)
{
    rtl_rpd_run(store->writer,
                "CREATE TABLE IF NOT EXISTS rtl_work_definitions (first_id INTEGER PRIMARY KEY, "
                "process INTEGER)",
                "");
}

/* A symbol's id tells its block, and only this table tells that block's process. */
void store_note_definitions(struct store *store, const struct spool_block *block)
{
    make_table(store);
    rtl_rpd_run(store->writer, "INSERT OR IGNORE INTO rtl_work_definitions VALUES (?, ?)", "ll",
                block->first_id, block->process_id);
}

#define OF_ITS_PID_ALONE                                                                           \
    " WHERE pid IN (SELECT pid FROM rtl_process WHERE id = ?1 EXCEPT SELECT pid FROM rtl_process " \
    "WHERE id != ?1)"

void store_forget_process(struct store *store, int64_t id)
{
    static const char *const steps[] = {
        "DELETE FROM rtl_work_definitions WHERE process = ?",
        "DELETE FROM rtl_thread" OF_ITS_PID_ALONE,
        "DELETE FROM rtl_queue" OF_ITS_PID_ALONE,
        "DELETE FROM rtl_note" OF_ITS_PID_ALONE,
        "DELETE FROM rtl_lost WHERE process_id = ?",
        "DELETE FROM rtl_unrecorded WHERE process_id = ?",
        "DELETE FROM rtl_process WHERE id = ?",
    };
    make_table(store);
    rtl_rpd_run(store->writer,
                "DELETE FROM rtl_symbol WHERE id IN (SELECT s.id FROM rtl_work_definitions JOIN "
                "rtl_symbol s ON s.id >= first_id AND s.id < first_id + ? WHERE process = ?)",
                "il", SPOOL_IDS_PER_BLOCK, id);
    for (size_t i = 0; i < RTL_COUNT(steps); i++)
        rtl_rpd_run(store->writer, steps[i], "l", id);
    if (rtl_rpd_number(store->writer, "SELECT 1 FROM sqlite_master WHERE name = 'rtl_work_site'",
                       ""))
        rtl_rpd_run(store->writer, "DELETE FROM rtl_work_site WHERE key BETWEEN ? AND ?", "ll",
                    sites_key((uint64_t)id, 0), sites_key((uint64_t)id, SPOOL_MOST_SITES));
    /* Both are read from the tables again when they are needed. */
    rtl_map_free(&store->names);
    store->names = (struct rtl_map){0};
    store->names_loaded = false;
    sites_free(&store->sites);
    store->sites = (struct sites){0};
}

void store_forget_oldest_texts(struct store *store)
{
    rtl_rpd_run(store->writer,
                "DELETE FROM rtl_thread WHERE tid != pid AND rowid <= (SELECT max(rowid) FROM "
                "rtl_thread) - ?",
                "i", KEPT_THREADS);
    rtl_rpd_run(store->writer,
                "DELETE FROM rtl_work_text WHERE id IN (SELECT id FROM rtl_work_text ORDER BY id "
                "DESC LIMIT -1 OFFSET ?)",
                "i", KEPT_PARTS);
}
