/* Allocations and scratch memory, and the memory in use that they add up to. */
#include "collector/sinks/database/store.h"
#include "model/memory.h"

#include <inttypes.h>
#include <stdio.h>

void store_memory(struct store *store, const struct spool_block *block, int64_t id,
                  const struct spool_memory *memory)
{
    if (memory->operation >= SPOOL_MEMORY_OPERATIONS)
        return;
    const bool is_scratch = memory->operation >= SPOOL_SCRATCH_ALLOCATE;
    char text[160];
    int size = is_scratch ? snprintf(text, sizeof text, "bytes=%" PRIu64 " queue=%d flags=%u",
                                     memory->bytes, memory->queue, memory->flags)
                          : snprintf(text, sizeof text, "bytes=%" PRIu64 " address=0x%" PRIx64,
                                     memory->bytes, memory->address);
    if (memory->gpu != SPOOL_HOST)
        size += snprintf(text + size, sizeof text - (size_t)size, " gpu=%d", memory->gpu);
    _Static_assert((int)SPOOL_MEMORY_OPERATIONS == (int)RTL_MEMORY_OPERATIONS,
                   "they are in one order");
    const struct rtl_rpd_api row = {
        .id = id,
        .pid = block->pid,
        .tid = block->tid,
        .start = memory->start_ns,
        .end = memory->end_ns,
        .name = store_constant(store, rtl_memory_operation_names[memory->operation]),
        .category = RTL_RPD_EMPTY_TEXT,
        .domain =
            store_constant(store, is_scratch ? RTL_SCRATCH_CATEGORY : RTL_ALLOCATION_CATEGORY),
        .args = rtl_rpd_text(store->writer, text, (size_t)size),
        .correlation = id,
        .site = store_site_id(store, block, memory->head.site),
    };
    store_api_row(store, &row);
    store->latest_ns = RTL_MAX(store->latest_ns, row.end);
    if (!is_scratch && memory->gpu != SPOOL_HOST)
        rtl_rpd_run(store->writer, "INSERT INTO rtl_work_memory VALUES (?, ?, ?, ?)", "lill",
                    block->process_id, memory->gpu, memory->end_ns, memory->in_use);
}

/* Each process knows its own sum, and gives all back when it ends. */
void store_memory_in_use(struct store *store)
{
    rtl_rpd_run(store->writer,
                "INSERT INTO rtl_work_memory SELECT process, gpu, max(max(time) + 1, end), 0 FROM "
                "rtl_work_memory JOIN rtl_process p ON p.id = process GROUP BY process, gpu",
                "");
    rtl_rpd_run(
        store->writer,
        "INSERT INTO rocpd_monitor (deviceType, deviceId, monitorType, start, end, value) "
        "SELECT 'gpu', gpu, '" RTL_ALLOCATED_COUNTER
        "', time, lead(time, 1, time) OVER by_time, sum(change) OVER by_time FROM (SELECT gpu, "
        "time, used - lag(used, 1, 0) OVER (PARTITION BY process, gpu ORDER BY time) AS change "
        "FROM rtl_work_memory) WINDOW by_time AS (PARTITION BY gpu ORDER BY time)",
        "");
}
