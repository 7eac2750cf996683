/* Stores a block of any kind, and what can be stored only after the last. */
#include "collector/sinks/database/store.h"

#include "base/array.h"

#include <sqlite3.h>

void store_block(struct store *store, const struct spool_block *block)
{
    store->latest_ns = 0;
    if (block->kind == SPOOL_BLOCK_KERNELS)
        store_kernels(store, block);
    else if (!store_samples(store, block))
        store_events(store, block);
    leaves_end_run(&store->leaves, store->writer);
    rtl_rpd_run(store->writer, "UPDATE rtl_process SET end = ?1 WHERE id = ?2 AND end < ?1", "ll",
                store->latest_ns, block->process_id);
    rtl_rpd_run(store->writer, "INSERT OR IGNORE INTO rtl_work_block VALUES (?)", "l",
                block->first_id);
}

bool store_has_block(struct store *store, const struct spool_block *block)
{
    return rtl_rpd_number(store->writer, "SELECT 1 FROM rtl_work_block WHERE first_id = ?", "l",
                          block->first_id);
}

void store_forget_blocks(struct store *store)
{
    rtl_rpd_run(store->writer, "DELETE FROM rtl_work_block", "");
}

void store_finish(struct store *store)
{
    static const char *const steps[] = {
        "UPDATE rtl_api SET end = (SELECT e.end FROM rtl_work_end e WHERE e.id = rtl_api.id) "
        "WHERE id IN (SELECT id FROM rtl_work_end)",
        "DELETE FROM rtl_unclosed WHERE api_id IN (SELECT id FROM rtl_work_end)",
        "UPDATE rtl_api SET end = max(start, ifnull((SELECT p.end FROM rtl_process p "
        "WHERE p.pid = rtl_api.pid AND p.start <= rtl_api.start ORDER BY p.start DESC), 0)) "
        "WHERE id IN (SELECT api_id FROM rtl_unclosed)",
    };
    static const char *const removals[] = {
        "DROP TABLE rtl_work_memory",
        "DROP TABLE rtl_work_driver",
        "DROP TABLE IF EXISTS rtl_work_definitions",
        "DROP TABLE rtl_work_end",
        "DROP TABLE rtl_work_wait",
        "DROP TABLE rtl_work_text",
        "DROP TABLE rtl_work_block",
        "DROP TABLE rtl_work_leaves",
        "DROP TABLE rtl_work_stray",
        "DROP TABLE rtl_work_samples",
        "DROP TABLE IF EXISTS rtl_work_site",
        "PRAGMA user_version = 0",
    };
    store_memory_in_use(store);
    for (size_t i = 0; i < RTL_COUNT(steps); i++)
        rtl_rpd_run(store->writer, steps[i], "");
    totals_finish(&store->totals, store->writer);
    store_resolve_waits(store);
    store_finish_counts(store);
    store_resolve_samples(store);
    if (store->renames)
        rtl_rpd_run(store->writer,
                    "UPDATE rocpd_op SET description_id = ifnull((SELECT args_id FROM rtl_api a "
                    "WHERE a.id = roctxId AND args_id != 1), description_id) WHERE roctxId AND "
                    "opType_id IN (SELECT id FROM rocpd_string WHERE string = 'KernelExecution')",
                    "");
    for (size_t i = 0; i < RTL_COUNT(removals); i++)
        rtl_rpd_run(store->writer, removals[i], "");
    rtl_rpd_run(store->writer, "UPDATE rtl_process SET start = min(?1, end) WHERE start < ?1", "l",
                store->from_ns);
}
