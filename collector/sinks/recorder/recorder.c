/* For --keep-last. */
#include "collector/sinks/recorder/recorder.h"

#include "collector/job/tally.h"
#include "options/options.h"
#include "spool/system.h"

/* A little over what an event takes in a database; and that database's tables, with the lock. */
enum { KERNEL_BYTES = 100, OTHER_BYTES = 160, FIXED_BYTES = 640 << 10, LEAST_BYTES = 2 << 20 };

static struct recorder_slot slot_for(const struct spool_block *block, struct block_counts counts)
{
    struct recorder_slot slot = {block->first_id, block->process_id, counts, SPOOL_BLOCK_BYTES};
    const uint32_t each = block->kind == SPOOL_BLOCK_KERNELS ? KERNEL_BYTES : OTHER_BYTES;
    slot.counts.latest_ns = slot.counts.latest_ns > 0 ? slot.counts.latest_ns : spool_now();
    slot.cost = RTL_MAX(slot.counts.records * each, slot.cost);
    return slot;
}

static void keep(struct recorder *recorder, size_t place, struct recorder_slot slot)
{
    recorder->slots.items[place] = slot;
    recorder->cost += slot.cost;
    recorder->latest_ns = RTL_MAX(recorder->latest_ns, slot.counts.latest_ns);
}

void recorder_start(struct recorder *recorder, struct spool_job *job, struct backlog *backlog)
{
    if (!job || !(job->keep_bytes || job->keep_ns))
        return;
    struct spool_block *block = aligned_alloc(64, sizeof *block);
    if (block && RTL_EXTEND(&recorder->slots, backlog->end)) {
        recorder->job = job;
        recorder->backlog = backlog;
        recorder->is_resumed = backlog->end;
        for (uint64_t place = backlog->first; place < backlog->end; place++) {
            if (!backlog_read(backlog, place, block))
                continue;
            if (tally_has_written_off(job, block->first_id))
                backlog_clear(backlog, place);
            else
                keep(recorder, place, slot_for(block, decoder_count(block)));
        }
        backlog->first = backlog->end = 0;
    }
    free(block);
}

static int64_t held_from(const struct recorder *recorder)
{
    enum { MOST_GROWTH = 4 };
    const int64_t room = recorder->job->keep_bytes;
    int64_t from_ns = INT64_MAX;
    for (int i = 0; i < RECORDER_HOLDS && (!room || recorder->cost / MOST_GROWTH < room); i++)
        from_ns = recorder->holds_ns[i] ? RTL_MIN(from_ns, recorder->holds_ns[i]) : from_ns;
    return from_ns;
}

/* False if there is none to push out. */
static bool push_out_oldest(struct recorder *recorder)
{
    struct spool_job *job = recorder->job;
    struct recorder_slot *oldest = NULL;
    const bool is_full =
        job->keep_bytes && recorder->cost + SPOOL_BLOCK_BYTES + FIXED_BYTES > job->keep_bytes;
    if (!is_full && !job->keep_ns)
        return false;
    for (struct recorder_slot *slot = recorder->slots.items;
         slot < recorder->slots.items + recorder->slots.count; slot++)
        if (slot->first_id && (!oldest || slot->counts.latest_ns < oldest->counts.latest_ns))
            oldest = slot;
    if (!oldest || oldest->counts.latest_ns > held_from(recorder) ||
        !(is_full ||
          (job->keep_ns && recorder->latest_ns - oldest->counts.latest_ns > job->keep_ns)))
        return false;
    job->horizon_ns = RTL_MAX(job->horizon_ns, oldest->counts.latest_ns);
    tally_add(&job->pushed_out, oldest->first_id, oldest->counts);
    backlog_clear(recorder->backlog, (uint64_t)(oldest - recorder->slots.items));
    recorder->cost -= oldest->cost;
    oldest->first_id = 0;
    recorder->vacated = (size_t)(oldest - recorder->slots.items);
    return true;
}

bool recorder_take(struct recorder *recorder, const struct spool_block *block,
                   struct block_counts counts)
{
    size_t place = recorder->slots.count;
    const bool is_known = !recorder->is_resumed && recorder->vacated < place &&
                          !recorder->slots.items[recorder->vacated].first_id;
    place = is_known ? recorder->vacated : place;
    for (size_t i = is_known ? 0 : recorder->slots.count; i--;) {
        if (recorder->slots.items[i].first_id == block->first_id)
            return true; /* a collector was killed before it freed the block */
        place = recorder->slots.items[i].first_id ? place : i;
    }
    if (!RTL_EXTEND(&recorder->slots, place + 1) || !backlog_put(recorder->backlog, place, block))
        return false;
    keep(recorder, place, slot_for(block, counts));
    return true;
}

void recorder_trim(struct recorder *recorder)
{
    while (recorder->job && push_out_oldest(recorder))
        continue;
}

int64_t recorder_horizon(const struct recorder *recorder, int64_t latest_ns)
{
    const struct spool_job *job = recorder->job;
    if (!job)
        return 0;
    const int64_t by_time_ns =
        job->keep_ns ? RTL_MAX(recorder->latest_ns, latest_ns) - job->keep_ns : 0;
    return RTL_MAX(job->horizon_ns, RTL_MIN(by_time_ns, held_from(recorder)));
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
        rtl_option_set(&(struct rtl_option){.type = RTL_OPTION_TIME}, ns, text,
                       &(struct rtl_error){0}))
        return *ns > 0 || rtl_fail(err, "'%s' keeps nothing", text);
    if (!*unit || !rtl_option_set(&(struct rtl_option){.type = RTL_OPTION_SIZE}, bytes, text, err))
        return rtl_fail(err, "'%s' is neither a time such as 30s nor a size such as 64M", text);
    return *bytes >= LEAST_BYTES || rtl_fail(err, "it takes at least %dM", LEAST_BYTES >> 20);
}
