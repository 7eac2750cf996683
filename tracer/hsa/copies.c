/* Times asynchronous copies by reading the program's own signal in place. */
#include "hsa/copies.h"

#include "core/definitions.h"
#include "core/job.h"
#include "core/settings.h"
#include "core/thread.h"
#include "hsa/harvest.h"

/* Both under the harvest lock. */
static struct copy *unfinished;
static struct writer writer = {.kind = SPOOL_BLOCK_EVENTS};

static hsa_signal_t signal_handle(const struct copy *copy)
{
    return (hsa_signal_t){copy->signal->node.handle};
}

static void store(struct transfer *transfer)
{
    struct gpu *gpu = transfer->gpu;
    struct spool_copy *record = writer_begin(&writer, SPOOL_RECORD_COPY, sizeof *record);
    if (!record) {
        spool_count_lost(SPOOL_COPY, SPOOL_LOST_SPOOL_FULL, 1);
        return;
    }
    if (gpu->copy_queue < 0)
        gpu->copy_queue = define_queue(gpu->index, true);
    transfer->record.head = record->head;
    *record = transfer->record;
    record->gpu = gpu->index;
    record->queue = gpu->copy_queue;
    writer_commit(&writer);
}

static void drop(struct copy *copy)
{
    spool_count_lost(SPOOL_COPY, SPOOL_LOST_UNFINISHED, -(int64_t)copy->count);
    if ((*copy->link = copy->next))
        copy->next->link = copy->link;
    copy->signal->copy = NULL;
    free(copy);
}

/* False, with nothing changed, if the signal does not hold the times of this copy. */
static bool finish(struct copy *copy)
{
    hsa_amd_profiling_async_copy_time_t time;
    int64_t start_ns, end_ns;
    if (hsa.get_async_copy_time(signal_handle(copy), &time) != HSA_STATUS_SUCCESS ||
        !gpu_times(time.start, time.end, copy->transfers[0].record.origin.time_ns, 0, &start_ns,
                   &end_ns))
        return false;
    for (struct transfer *one = copy->transfers; one < copy->transfers + copy->count; one++) {
        one->record.start_ns = start_ns;
        one->record.end_ns = end_ns;
        store(one);
    }
    drop(copy);
    return true;
}

static void give_up(struct copy *copy, enum spool_loss cause)
{
    spool_count_lost(SPOOL_COPY, cause, copy->count);
    drop(copy);
}

static bool has_fired(const struct copy *copy)
{
    return signal_value(signal_of(signal_handle(copy))) <= copy->finished_at;
}

unsigned copies_settle(bool thorough)
{
    unsigned settled = 0;
    for (struct copy *copy = unfinished, *next; copy; copy = next) {
        next = copy->next;
        bool fired = has_fired(copy);
        if ((fired || thorough) && finish(copy))
            settled++;
        else if (fired)
            give_up(copy, SPOOL_LOST_BAD_STAMPS);
    }
    if (unfinished)
        harvest_expect();
    return settled;
}

/* Returns false if a copy that is still under way had to be given up for `cause`. */
static bool settle_signal(struct program_signal *signal, enum spool_loss cause)
{
    struct detour detour = detour_begin();
    harvest_lock();
    struct copy *copy = signal->copy;
    bool fired = !copy || has_fired(copy), finished = !copy || finish(copy);
    if (!finished)
        give_up(copy, fired ? SPOOL_LOST_BAD_STAMPS : cause);
    harvest_unlock();
    detour_end(detour);
    return fired || finished;
}

void copies_settle_now(struct program_signal *signal)
{
    settle_signal(signal, SPOOL_LOST_UNFINISHED);
}

void copies_close(void)
{
    harvest_lock();
    writer_close(&writer);
    harvest_unlock();
}

/* The copies of one stream run in order. Without a stream, a thread's are taken to. */
static void follow_waits(struct copy *copy, struct dependencies dependencies)
{
    enum { OF_STREAM = 1 << 30, OF_THREAD = 1 << 29 };
    static _Atomic uint32_t order;
    const struct spool_copy *first = &copy->transfers[0].record;
    for (uint32_t i = 0; dependencies.signals && i < dependencies.count; i++) {
        struct milestone *awaited = program_signal_milestone(dependencies.signals[i]);
        if (awaited)
            milestone_record_wait(awaited, first->id);
    }
    const uint32_t strand = first->origin.stream != SPOOL_NO_STREAM
                                ? OF_STREAM | first->origin.stream
                                : OF_THREAD | (uint32_t)first->origin.tid;
    milestone_set(&copy->signal->milestone, (struct awaited){first->id, 0, strand, ++order});
}

struct copy *copy_begin(hsa_signal_t handle, uint32_t transfers, struct dependencies dependencies)
{
    /* Even a copy that is not recorded can overwrite the stamps that time a kernel. */
    if (!(settings.domains & SPOOL_MEMORY_COPY)) {
        program_signal_reuse(handle);
        return NULL;
    }
    struct program_signal *signal = program_signal_get(handle);
    /* Copies that share a signal overwrite each other's stamps: the last one's remain. */
    bool shared = signal && signal->copy && !settle_signal(signal, SPOOL_LOST_SHARED_SIGNAL);
    program_signal_reuse(handle);
    const struct spool_origin origin = thread_origin();
    struct copy *copy = signal && !origin.paused
                            ? calloc(1, sizeof *copy + transfers * sizeof *copy->transfers)
                            : NULL;
    if (!copy) {
        spool_count_lost(SPOOL_COPY, origin.paused ? SPOOL_LOST_PAUSED : SPOOL_LOST_POOL,
                         transfers);
        return NULL;
    }
    copy->signal = signal;
    copy->count = transfers;
    copy->finished_at = shared ? 0 : signal_value(signal_of(handle)) - transfers;
    const uint64_t first_id = atomic_fetch_add(&job->next_id, transfers);
    for (uint32_t i = 0; i < transfers; i++) {
        copy->transfers[i].record.origin = origin;
        copy->transfers[i].record.id = first_id + i;
    }
    follow_waits(copy, dependencies);
    self.has_submitted = true;
    return copy;
}

void copy_watch(struct copy *copy, hsa_status_t status)
{
    if (!copy || status != HSA_STATUS_SUCCESS) {
        free(copy);
        return;
    }
    /* Counted ahead, so that the count is right if the process is killed. */
    spool_count_lost(SPOOL_COPY, SPOOL_LOST_UNFINISHED, copy->count);
    harvest_lock();
    if (copy->signal->copy) /* another thread's, on the same signal */
        give_up(copy->signal->copy, SPOOL_LOST_SHARED_SIGNAL);
    copy->signal->copy = copy;
    copy->link = &unfinished;
    if ((copy->next = unfinished))
        unfinished->link = &copy->next;
    unfinished = copy;
    harvest_expect();
    harvest_unlock();
}
