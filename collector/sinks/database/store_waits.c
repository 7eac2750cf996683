/* Waits between ops. Blocks come in any order, so their two ends are looked up at the end. */
#include "collector/sinks/database/store.h"

void store_wait(struct store *store, const struct spool_block *block, const struct spool_wait *wait)
{
    if (!store_admits_events(store, block, SPOOL_WAIT, 2 * (size_t)STORE_WAIT_BYTES, 1))
        return;
    store->owed_bytes += STORE_WAIT_BYTES;
    rtl_rpd_run(store->writer, "INSERT INTO rtl_work_wait VALUES (?, ?, ?)", "lll", wait->waiter_id,
                wait->awaited_id, wait->call_id);
}

void store_resolve_waits(struct store *store)
{
    /* Of a call's ops, the first to start does the waiting, and the last to end is waited for. */
    static const char of_calls[] =
        "WITH ops AS MATERIALIZED (SELECT id, correlation_id AS call, start, end FROM rocpd_op "
        "WHERE correlation_id IN (SELECT waiter FROM rtl_work_wait WHERE call "
        "UNION SELECT awaited FROM rtl_work_wait WHERE call)), "
        "firsts AS MATERIALIZED (SELECT call, id, min(start) FROM ops GROUP BY call), "
        "lasts AS MATERIALIZED (SELECT call, id, max(end) FROM ops GROUP BY call) "
        "INSERT INTO rtl_wait SELECT f.id, l.id, 0, w.call FROM rtl_work_wait w "
        "JOIN firsts f ON f.call = waiter JOIN lasts l ON l.call = awaited WHERE w.call "
        "ON CONFLICT DO UPDATE SET api_id = excluded.api_id";
    static const char of_barriers[] =
        "INSERT OR IGNORE INTO rtl_wait SELECT waiter, awaited, 1, NULL FROM rtl_work_wait "
        "WHERE NOT call AND waiter IN (SELECT id FROM rocpd_op) "
        "AND awaited IN (SELECT id FROM rocpd_op)";
    struct rtl_rpd_writer *writer = store->writer;
    rtl_rpd_flush(writer);
    if (!rtl_rpd_number(writer, "SELECT 1 FROM rtl_work_wait", ""))
        return;
    /* The counts of what was lost matter more than these rows, and must still find room. */
    if (store->full && store->full_cause == SPOOL_LOST_DISK_FULL) {
        losses_add(&store->losses, 0, SPOOL_WAIT, SPOOL_LOST_DISK_FULL,
                   (uint64_t)rtl_rpd_number(writer, "SELECT count(*) FROM rtl_work_wait", ""));
        return;
    }
    rtl_rpd_run(writer, of_barriers, "");
    if (rtl_rpd_number(writer, "SELECT 1 FROM rtl_work_wait WHERE call", ""))
        rtl_rpd_run(writer, of_calls, "");
}
