/* Moves blocks from the spools into the database, each exactly once whenever it is killed. */
#include "collector/drain.h"

#include "collector/files.h"
#include "collector/job/tally.h"
#include "spool/system.h"

/* Milliseconds of work, and 1.5 MB of spool held until it is committed. */
enum { BLOCKS_PER_COMMIT = 24, BLOCKS_HELD = 4 * BLOCKS_PER_COMMIT };

static const struct spool_block *block_at(struct block_place place)
{
    return spool_block_at(place.spool->header, place.index);
}

static int by_id(const void *left, const void *right)
{
    const struct block_place *a = left, *b = right;
    return RTL_ORDER(a->first_id, b->first_id);
}

static bool is_taken(const struct drain *drain, uint64_t first_id)
{
    for (size_t i = 0; i < drain->taken.count; i++)
        if (drain->taken.items[i].first_id == first_id)
            return true;
    return false;
}

/* In the order of their ids, which lets SQLite append. */
static void list_waiting(struct drain *drain)
{
    drain->waiting.count = 0;
    for (struct spool *spool = drain->spools.first; spool; spool = spool->next)
        for (uint32_t i = 0; i < spool->block_count; i++) {
            const struct spool_block *block = spool_block_at(spool->header, i);
            if (spool_is_ready(spool, i) && block->kind != SPOOL_BLOCK_DEFINITIONS &&
                !is_taken(drain, block->first_id) &&
                !RTL_PUSH(&drain->waiting, (struct block_place){spool, i, block->first_id}))
                break;
        }
    RTL_SORT(&drain->waiting, by_id);
}

static bool is_behind(const struct drain *drain)
{
    return drain->backlog.end > drain->backlog.first ||
           drain->waiting.count > (drain->is_roomy ? BLOCKS_HELD : BLOCKS_PER_COMMIT);
}

static void count_events(struct spool_tally *tally, const struct spool_block *block)
{
    tally_add(tally, block->first_id, decoder_count(block));
}

/* The meter comes first, since it is the one that brings the block into our cache. */
static struct block_counts count_block(struct drain *drain, struct block_place place)
{
    if (drain->meter)
        meter_finish_block(drain->meter, place.spool, place.index);
    return decoder_count(block_at(place));
}

static void free_counted(struct drain *drain, struct block_place place, struct block_counts counts)
{
    tally_add(&drain->spools.folder->job->taken, place.first_id, counts);
    spool_free_block(place.spool, place.index);
}

static void free_block(struct drain *drain, struct block_place place)
{
    free_counted(drain, place, count_block(drain, place));
}

/* Lists the waiting blocks, and moves them to the backlog if the database cannot keep up. */
static void relieve_spools(struct drain *drain)
{
    spools_refresh(&drain->spools, false);
    list_waiting(drain);
    if (!drain->recorder.job && (!is_behind(drain) || drain->cautious_commits ||
                                 drain->store.full || !spools_recording(&drain->spools)))
        return;
    size_t wanted = drain->waiting.count, moved = 0;
    if (!drain->recorder.job && wanted)
        wanted = RTL_MIN(wanted,
                         backlog_room(&drain->backlog, drain->database_fd, drain->store.max_bytes));
    for (; moved < wanted; moved++) {
        const struct block_place place = drain->waiting.items[moved];
        const struct block_counts counts = count_block(drain, place);
        if (drain->recorder.job ? !recorder_take(&drain->recorder, block_at(place), counts)
                                : !backlog_append(&drain->backlog, block_at(place)))
            break;
        free_counted(drain, place, counts);
        recorder_trim(&drain->recorder);
        drain->has_set_aside = true;
    }
    list_waiting(drain);
    /* Those sealed meanwhile wait their turn. Only a recorder that cannot write leaves them to us.
     */
    if (drain->recorder.job && moved == wanted)
        drain->waiting.count = 0;
}

static void take(struct drain *drain, struct block_place place)
{
    if (!RTL_PUSH(&drain->taken, place))
        rtl_rpd_fail_memory(drain->store.writer);
}

/* The block of definitions with the least id above `after`, or else with the greatest of all. */
static struct block_place find_definitions(struct spool *spool, uint64_t after, bool newest)
{
    struct block_place found = {spool, 0, 0};
    for (uint32_t i = 0; i < spool->block_count; i++) {
        const struct spool_block *block = spool_block_at(spool->header, i);
        if (spool_state(spool, i) >= SPOOL_OPEN && block->kind == SPOOL_BLOCK_DEFINITIONS &&
            block->first_id > after &&
            (!found.first_id || (block->first_id > found.first_id) == newest))
            found = (struct block_place){spool, i, block->first_id};
    }
    return found;
}

/* The block that is still open is read as far as it goes, and read on from there next time. */
static void store_new_definitions(struct drain *drain, struct spool *spool)
{
    if (!spool->listed || spool->over)
        store_process(&drain->store, spool->header);
    spool->listed = true;
    spool->accounted = spool->over;
    if (spool->over)
        losses_write_own(spool->header, drain->store.writer);
    /* In order, and up to one that was seen first, since a long text spans several. */
    const uint64_t newest = find_definitions(spool, 0, true).first_id;
    for (struct block_place place = {0};
         place.first_id < newest &&
         (place = find_definitions(spool, place.first_id, false)).first_id;) {
        const bool ready = spool_is_ready(spool, place.index);
        const uint32_t from = place.first_id == spool->definitions_id ? spool->definitions_used : 0;
        if (ready) {
            store_definitions(&drain->store, block_at(place), from);
            take(drain, place);
        } else if (decoder_used_bytes(block_at(place)) > from) {
            spool->definitions_used = store_definitions(&drain->store, block_at(place), from);
            spool->definitions_id = place.first_id;
        }
    }
}

bool drain_read_backlog(struct drain *drain, uint64_t place)
{
    if (!drain->buffer && !(drain->buffer = aligned_alloc(64, sizeof *drain->buffer))) {
        rtl_rpd_fail_memory(drain->store.writer);
        return false;
    }
    return backlog_read(&drain->backlog, place, drain->buffer);
}

static void free_stored(struct drain *drain, uint64_t from_backlog)
{
    for (size_t i = 0; i < drain->taken.count; i++)
        free_block(drain, drain->taken.items[i]);
    backlog_drop(&drain->backlog, from_backlog);
}

static void drop(struct drain *drain, struct block_place place)
{
    count_events(&drain->spools.folder->job->dropped, block_at(place));
    free_block(drain, place);
}

/* A smaller commit may still fit. If none does, the newest blocks make room for the job to go on.
 */
static enum drain_result after_failure(struct drain *drain)
{
    const bool was_cautious = drain->cautious_commits;
    for (struct spool *spool = drain->spools.first; spool; spool = spool->next) {
        spool->listed = spool->accounted = false;
        spool->definitions_used = 0;
    }
    drain->cautious_commits = BLOCKS_PER_COMMIT;
    drain->has_caught_up = false;
    if (!was_cautious)
        return DRAIN_BUSY;
    if (!drain->failing_since_ns)
        drain->failing_since_ns = spool_now();
    drain->taken.count = 0;
    list_waiting(drain);
    while (drain->waiting.count && spools_recording(&drain->spools) &&
           spools_are_pressed(&drain->spools, drain->waiting.count))
        drop(drain, drain->waiting.items[--drain->waiting.count]);
    return DRAIN_STUCK;
}

void drain_give_up(struct drain *drain)
{
    struct backlog *backlog = &drain->backlog;
    struct spool_job *job = drain->spools.folder->job;
    drain->store.full = true;
    drain->store.full_cause = SPOOL_LOST_DISK_FULL;
    if (!job)
        return; /* the backlog's events are counted as they are read */
    drain->taken.count = 0;
    list_waiting(drain);
    for (size_t i = 0; i < drain->waiting.count; i++)
        drop(drain, drain->waiting.items[i]);
    while (backlog->first < backlog->end) {
        if (drain_read_backlog(drain, backlog->first))
            count_events(&job->dropped, drain->buffer);
        backlog_drop(backlog, 1);
    }
}

bool drain_end_leaves(struct drain *drain, struct rtl_error *err)
{
    struct store *store = &drain->store;
    if (!store->leaves.is_on)
        return true;
    if (!store_graft(store, drain->database_fd, store->leaves.fd, NULL, err))
        return false;
    files_remove(store->leaves.fd);
    leaves_close(&store->leaves);
    return true;
}

/* After a graft SQLite opens its journal anew, which it refuses for a file that has no name. */
static void end_leaves_if_pressed(struct drain *drain)
{
    if (drain->store.leaves.is_on &&
        (drain->cautious_commits || !leaves_reserve(&drain->store.leaves, drain->database_fd)) &&
        files_is_named(drain->database_fd, drain->database_path))
        drain_end_leaves(drain, &drain->trouble);
}

enum drain_result drain_step(struct drain *drain)
{
    struct store *store = &drain->store;
    const size_t limit = store->full               ? SPOOL_MAX_BLOCKS
                         : drain->cautious_commits ? 1
                                                   : BLOCKS_PER_COMMIT;
    drain->taken.count = 0;
    drain->has_set_aside = false;
    drain->is_roomy =
        drain->spools.first && !spools_are_pressed(&drain->spools, 4 * (size_t)BLOCKS_HELD);
    end_leaves_if_pressed(drain);
    relieve_spools(drain);

    /* Blocks are chosen before definitions are read, so all that they refer to is stored first. */
    const uint64_t from_backlog = RTL_MIN(drain->backlog.end - drain->backlog.first, limit);
    for (size_t i = 0; i < drain->waiting.count && from_backlog + i < limit; i++)
        take(drain, drain->waiting.items[i]);
    const size_t from_spools = drain->taken.count;
    drain->has_caught_up = from_backlog + from_spools < limit && !drain->cautious_commits;
    spools_refresh(&drain->spools, false); /* a spool may have grown for those definitions */
    for (struct spool *spool = drain->spools.first; spool; spool = spool->next)
        store_new_definitions(drain, spool);

    if (drain->before_freeing)
        drain->before_freeing(drain->context);
    if (from_backlog + from_spools)
        store_forget_blocks(store);
    for (size_t i = 0; i < from_backlog + from_spools; i++) {
        if (i >= from_backlog)
            store_block(store, block_at(drain->taken.items[i - from_backlog]));
        else if (drain_read_backlog(drain, drain->backlog.first + i))
            store_block(store, drain->buffer);
        if (!store->full)
            relieve_spools(drain);
    }

    if (!store_commit(store, &drain->trouble))
        return after_failure(drain);
    if (from_backlog + from_spools) {
        drain->cautious_commits -= drain->cautious_commits > 0;
        drain->failing_since_ns = 0;
    }
    free_stored(drain, from_backlog);
    spools_remove_spent(&drain->spools);
    return from_backlog + from_spools ? DRAIN_BUSY : DRAIN_IDLE;
}

static bool is_settled(struct drain *drain, const struct spool_block *block)
{
    return store_has_block(&drain->store, block) ||
           tally_has_written_off(drain->spools.folder->job, block->first_id);
}

void drain_resume(struct drain *drain)
{
    struct backlog *backlog = &drain->backlog;
    uint64_t last_set_aside = 0, stored = 0;
    if (backlog->end && drain_read_backlog(drain, backlog->end - 1))
        last_set_aside = drain->buffer->first_id;
    while (stored < backlog->end &&
           (!drain_read_backlog(drain, stored) || is_settled(drain, drain->buffer)))
        stored++;
    spools_refresh(&drain->spools, true);
    list_waiting(drain);
    for (size_t i = 0; i < drain->waiting.count; i++) {
        const struct block_place place = drain->waiting.items[i];
        if (place.first_id == last_set_aside || is_settled(drain, block_at(place)))
            free_block(drain, place);
    }
    backlog_drop(backlog, stored);
}

void drain_release_recorder(struct drain *drain)
{
    struct spool_job *job = drain->recorder.job;
    if (!job)
        return;
    drain->taken.count = 0;
    relieve_spools(drain);
    job->horizon_ns = recorder_horizon(&drain->recorder, 0);
    store_keep_from(&drain->store, job->horizon_ns, job);
    recorder_stop(&drain->recorder);
}

void drain_close(struct drain *drain)
{
    recorder_stop(&drain->recorder);
    store_close(&drain->store);
    spools_close(&drain->spools);
    backlog_close(&drain->backlog);
    if (drain->database_fd >= 0)
        close(drain->database_fd);
    free(drain->taken.items);
    free(drain->waiting.items);
    free(drain->buffer);
    *drain =
        (struct drain){.backlog.fd = -1, .database_fd = -1, .spools.folder = drain->spools.folder};
}
