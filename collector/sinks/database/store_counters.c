/* Kernels' hardware counters. */
#include "collector/sinks/database/store.h"

#include "collector/sinks/database/derived.h"

enum { ROW_BYTES = 32 };

static double reduce(const struct spool_count *count, uint32_t reduction)
{
    return reduction == SPOOL_MEAN  ? (double)count->sum / (double)RTL_MAX(count->instances, 1)
           : reduction == SPOOL_MIN ? (double)count->min
           : reduction == SPOOL_MAX ? (double)count->max
                                    : (double)count->sum;
}

void store_counts(struct store *store, const struct spool_block *block,
                  const struct spool_counts *counts)
{
    if (!store->counting || counts->head.bytes < sizeof *counts ||
        counts->group >= SPOOL_MOST_GROUPS)
        return;
    const struct spool_group *group = &store->counting->groups[counts->group];
    const size_t values = (counts->head.bytes - sizeof *counts) / sizeof *counts->values,
                 readings = RTL_MIN(group->reading_count, (uint32_t)SPOOL_MOST_READINGS);
    /* As much again is for the derived ones. */
    if (!store_admits_events(store, block, SPOOL_COUNTS, 2 * readings * ROW_BYTES, 1))
        return;
    store->owed_bytes += (int64_t)readings * ROW_BYTES;
    for (const struct spool_reading *each = group->readings; each < group->readings + readings;
         each++)
        if (each->select < values)
            derived_add_row(
                store->writer, (int64_t)counts->kernel_id,
                rtl_rpd_text(store->writer, each->name, strnlen(each->name, sizeof each->name)),
                reduce(&counts->values[each->select], each->reduction));
}

void store_finish_counts(struct store *store)
{
    if (!store->counting)
        return;
    rtl_rpd_flush(store->writer);
    rtl_rpd_run(store->writer,
                "DELETE FROM rocpd_counter WHERE op_id NOT IN (SELECT id FROM rocpd_op)", "");
    const char *lines = store->counting->derived;
    derived_add(store->writer,
                (struct rtl_span){lines, strnlen(lines, sizeof store->counting->derived)});
}
