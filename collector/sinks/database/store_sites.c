/* Call stacks, and the shapes of math libraries' calls. */
#include "collector/sinks/database/store.h"

#include "collector/sinks/live/names.h"
#include "export/rpd/sites.h"
#include "read/rpd/site_tables.h"

enum { LOCATION_BYTES = 600, FRAME_BYTES = 24, CALL_BYTES = 600 };

static void restore_number(void *sites, sqlite3_stmt *row)
{
    const char *meaning = sqlite3_column_blob(row, 1);
    sites_restore(sites, (uint64_t)sqlite3_column_int64(row, 0),
                  (struct rtl_span){meaning, (size_t)sqlite3_column_bytes(row, 1)});
}

/* A recovery or a dump goes on from what the file has. */
static bool load_sites(struct store *store)
{
    struct rpd_site_reader reader = {.trace = store->sites.trace = rtl_trace_create("")};
    if (!reader.trace) {
        rtl_rpd_fail_memory(store->writer);
        return false;
    }
    if (!rtl_rpd_has_sites(store->writer))
        return true;
    for (; reader.table < RPD_SITE_TABLES; reader.table++)
        rtl_rpd_each_row(store->writer, rpd_site_queries[reader.table], 0, rpd_take_site_row,
                         &reader);
    rtl_rpd_each_row(store->writer, "SELECT * FROM rtl_work_site", 0, restore_number,
                     &store->sites);
    rpd_site_reader_free(&reader);
    return true;
}

int64_t store_find_site(struct store *store, const struct spool_block *block, uint32_t number)
{
    return store->sites.trace || load_sites(store)
               ? sites_find(&store->sites, block->process_id, number)
               : 0;
}

static int64_t bytes_of_rows(const struct rtl_trace *trace)
{
    return (int64_t)(trace->locations.count * LOCATION_BYTES +
                     trace->library_calls.count * CALL_BYTES +
                     (trace->frames.count + trace->sites.count) * FRAME_BYTES);
}

void store_site(struct store *store, const struct spool_block *block,
                const struct spool_numbered *record)
{
    if (!store_admits(store, (size_t)2 * FRAME_BYTES) ||
        (!store->sites.trace && !load_sites(store)))
        return;
    struct rtl_trace *trace = store->sites.trace;
    const int64_t bytes_before = bytes_of_rows(trace);
    const struct rtl_span meaning = sites_define(&store->sites, block->process_id, record);
    const uint64_t key = sites_key(block->process_id, record->number);
    store->room -= bytes_of_rows(trace) - bytes_before;
    rtl_rpd_add_sites(store->writer, trace);
    rtl_rpd_run(store->writer,
                "CREATE TABLE IF NOT EXISTS rtl_work_site (key INTEGER PRIMARY KEY, meaning BLOB)",
                "");
    rtl_rpd_run(store->writer, "INSERT OR IGNORE INTO rtl_work_site VALUES (?, ?)", "lb", key,
                meaning.data, meaning.size);
    names_add_stack(
        store->live_names, &store->named_frames, key, trace,
        trace->sites.items[sites_find(&store->sites, block->process_id, record->number)].frame);
    if (trace->out_of_memory)
        rtl_rpd_fail_memory(store->writer);
    trace->out_of_memory = false;
}
