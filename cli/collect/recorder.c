#include "collect/recorder.h"

#include "collect/store.h"
#include "options/options.h"
#include "spool/system.h"

/* A little over what an event takes in a database; and that database's tables, with the lock. */
enum { ROW_BYTES = 160, FIXED_BYTES = 640 << 10, LEAST_BYTES = 2 << 20 };

/* Every record is long enough for a span, and has its times where a span has them. */
static int64_t time_of(const struct spool_record *record)
{
    const struct spool_span *span = (const struct spool_span *)record;
    const int64_t end_ns = span->end_ns;
    if (record->type == SPOOL_RECORD_DRIVER || record->type == SPOOL_RECORD_WAIT)
        return 0;
    return record->type == SPOOL_RECORD_COPY || !end_ns ? span->start_ns : end_ns;
}

static struct recorder_slot slot_for(const struct spool_block *block)
{
    struct recorder_slot slot = {.first_id = block->first_id};
    const uint32_t used = store_used_bytes(block);
    const struct spool_record *record;
    uint32_t rows = 0;
    if (block->kind == SPOOL_BLOCK_KERNELS) {
        const struct spool_kernel *kernels = (const struct spool_kernel *)block->data;
        for (; rows < used / sizeof *kernels; rows++) {
            slot.counts[SPOOL_KERNEL] += spool_kernels_in(&kernels[rows]);
            slot.latest_ns = RTL_MAX(slot.latest_ns, kernels[rows].origin.time_ns);
        }
    }
    for (uint32_t at = 0;
         block->kind == SPOOL_BLOCK_EVENTS && (record = store_next_record(block, used, &at));
         rows++) {
        slot.counts[record->type <= SPOOL_RECORD_PROCESS_RANGE ? SPOOL_MARKER
                    : record->type == SPOOL_RECORD_COPY        ? SPOOL_COPY
                    : record->type == SPOOL_RECORD_WAIT        ? SPOOL_WAIT
                                                               : SPOOL_CALL] +=
            record->type != SPOOL_RECORD_END;
        slot.latest_ns = RTL_MAX(slot.latest_ns, time_of(record));
    }
    slot.latest_ns = slot.latest_ns > 0 ? slot.latest_ns : spool_now();
    slot.cost = RTL_MAX(rows * ROW_BYTES, (uint32_t)SPOOL_BLOCK_BYTES);
    return slot;
}

int64_t recorder_latest_in(const struct spool_block *block)
{
    return store_used_bytes(block) ? slot_for(block).latest_ns : 0;
}

static void keep(struct recorder *recorder, size_t place, struct recorder_slot slot)
{
    recorder->slots.items[place] = slot;
    recorder->cost += slot.cost;
    recorder->latest_ns = RTL_MAX(recorder->latest_ns, slot.latest_ns);
}

void recorder_start(struct recorder *recorder, struct spool_job *job, struct backlog *backlog)
{
    if (!job || !(job->keep_bytes || job->keep_ns))
        return;
    struct spool_block *block = aligned_alloc(64, sizeof *block);
    if (block && RTL_EXTEND(&recorder->slots, backlog->end)) {
        recorder->job = job;
        recorder->backlog = backlog;
        for (uint64_t place = backlog->first; place < backlog->end; place++)
            if (backlog_read(backlog, place, block))
                keep(recorder, place, slot_for(block));
        backlog->first = backlog->end = 0;
    }
    free(block);
}

/* False if there is none to push out. */
static bool push_out_oldest(struct recorder *recorder)
{
    struct spool_job *job = recorder->job;
    struct recorder_slot *oldest = NULL;
    for (struct recorder_slot *slot = recorder->slots.items;
         slot < recorder->slots.items + recorder->slots.count; slot++)
        if (slot->first_id && (!oldest || slot->latest_ns < oldest->latest_ns))
            oldest = slot;
    const bool is_full =
        job->keep_bytes && recorder->cost + SPOOL_BLOCK_BYTES + FIXED_BYTES > job->keep_bytes;
    if (!oldest ||
        !(is_full || (job->keep_ns && recorder->latest_ns - oldest->latest_ns > job->keep_ns)))
        return false;
    job->horizon_ns = RTL_MAX(job->horizon_ns, oldest->latest_ns);
    for (int event = 0; event < SPOOL_EVENT_COUNT; event++)
        job->pushed_out[event] += oldest->counts[event];
    backlog_clear(recorder->backlog, (uint64_t)(oldest - recorder->slots.items));
    recorder->cost -= oldest->cost;
    oldest->first_id = 0;
    return true;
}

bool recorder_take(struct recorder *recorder, const struct spool_block *block)
{
    size_t place = recorder->slots.count;
    for (size_t i = recorder->slots.count; i--;) {
        if (recorder->slots.items[i].first_id == block->first_id)
            return true; /* a collector was killed before it freed the block */
        place = recorder->slots.items[i].first_id ? place : i;
    }
    if (!RTL_EXTEND(&recorder->slots, place + 1) || !backlog_put(recorder->backlog, place, block))
        return false;
    keep(recorder, place, slot_for(block));
    while (push_out_oldest(recorder))
        continue;
    return true;
}

int64_t recorder_horizon(const struct recorder *recorder, int64_t latest_ns)
{
    const struct spool_job *job = recorder->job;
    if (!job)
        return 0;
    return RTL_MAX(job->horizon_ns,
                   job->keep_ns ? RTL_MAX(recorder->latest_ns, latest_ns) - job->keep_ns : 0);
}

void recorder_stop(struct recorder *recorder)
{
    if (recorder->job)
        recorder->backlog->end = recorder->slots.count;
    free(recorder->slots.items);
    *recorder = (struct recorder){0};
}

bool recorder_parse_limit(const char *text, int64_t *bytes, int64_t *ns, struct rtl_error *err)
{
    const char *unit = text + strspn(text, "0123456789. ");
    *bytes = *ns = 0;
    if (*unit && strcmp(unit, "M") != 0 &&
        cli_set_value(&(struct cli_option){.type = CLI_TIME}, ns, text, &(struct rtl_error){""}))
        return *ns > 0 || rtl_fail(err, "'%s' keeps nothing", text);
    if (!*unit || !cli_set_value(&(struct cli_option){.type = CLI_SIZE}, bytes, text, err))
        return rtl_fail(err, "'%s' is neither a time such as 30s nor a size such as 64M", text);
    return *bytes >= LEAST_BYTES || rtl_fail(err, "it takes at least %dM", LEAST_BYTES >> 20);
}
