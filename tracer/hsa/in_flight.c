/* One queue's kernels between their launch and their end. */
#include "hsa/in_flight.h"

#include "core/spool.h"
#include "hsa/harvest.h"
#include "hsa/program_signals.h"
#include "spool/system.h"

enum {
    PREFETCH_AHEAD = 8,
    /* Kernels finish out of order only among the few that a GPU runs at once. */
    MOST_UNFINISHED_IN_A_ROW = 64,
};

static struct timer_page *take_timers(struct flights *flights)
{
    int64_t now = spool_now();
    if (now < flights->pool_empty_until)
        return NULL;
    struct timer_page *page = timers_take();
    if (!page) {
        harvest(HARVEST_RECENT); /* the harvester may just be short of CPU time */
        page = timers_take();
    }
    if (!page)
        flights->pool_empty_until = now + SPOOL_MS;
    return page;
}

bool in_flight_turn_page(struct flights *flights, uint64_t packet_index)
{
    struct timer_page *page = take_timers(flights);
    struct spool_block *block = page ? spool_claim(SPOOL_BLOCK_KERNELS) : NULL;
    if (!block) {
        spool_count_lost(SPOOL_KERNEL, page ? SPOOL_LOST_SPOOL_FULL : SPOOL_LOST_POOL, 1);
        if (page)
            timers_give_back(page);
        return false;
    }
    block->gpu = flights->gpu->index;
    block->queue = flights->queue_id;
    block->first_packet = packet_index;
    page->block = flights->block = block;
    page->serial = ++flights->pages_begun;
    block->serial = (uint32_t)page->serial;
    block->earlier_records = flights->earlier_records += flights->count;
    page->settled = flights->count = 0;
    page->capacity = SPOOL_KERNELS_PER_BLOCK;
    page->has_followers = false;
    page->next = flights->handed_over;
    while (!atomic_compare_exchange_weak(&flights->handed_over, &page->next, page))
        continue;
    flights->page = page;
    return true;
}

void in_flight_keep_together(struct flights *flights, uint32_t records)
{
    if (!flights->page || flights->count + records <= SPOOL_KERNELS_PER_BLOCK)
        return;
    flights->page->capacity = flights->count;
    flights->page = NULL;
}

static void adopt_new_pages(struct flights *flights)
{
    if (!atomic_load_explicit(&flights->handed_over, memory_order_relaxed))
        return;
    struct timer_page **end = &flights->oldest;
    while (*end)
        end = &(*end)->next;
    for (struct timer_page *page = atomic_exchange(&flights->handed_over, NULL), *older; page;
         page = older) {
        older = page->next;
        page->next = *end;
        *end = page;
    }
}

static struct spool_kernel *records_of(const struct timer_page *page)
{
    return (struct spool_kernel *)page->block->data;
}

static uint32_t count_of(const struct timer_page *page)
{
    return atomic_load_explicit(&page->block->used, memory_order_acquire) /
           (uint32_t)sizeof(struct spool_kernel);
}

static bool is_in_flight(const struct spool_kernel *record)
{
    return atomic_load_explicit(&record->state, memory_order_relaxed) == SPOOL_IN_FLIGHT;
}

struct sweep {
    const struct gpu *gpu;
    int64_t now_ns;
    unsigned settled, finished, unfinished_in_a_row;
    bool thorough, blocked, done;
};

static enum spool_kernel_state take_times(struct sweep *sweep, struct timer_page *page,
                                          uint32_t index)
{
    struct spool_kernel *record = &records_of(page)[index];
    amd_signal_t *signal = page->signals[index];
    hsa_amd_profiling_dispatch_time_t time = {0};
    bool stamped =
        hsa.get_dispatch_time(sweep->gpu->agent, handle_of(signal), &time) == HSA_STATUS_SUCCESS &&
        signal->start_ts && signal->end_ts;
    bool timed = stamped && gpu_times(time.start, time.end, record->origin.time_ns, sweep->now_ns,
                                      &record->start_ns, &record->end_ns);
    if (record->flags & FLIGHT_DISPLACED)
        program_signal_keep_times(page->own[index], signal, &time);
    return timed ? SPOOL_TIMED : SPOOL_BAD_STAMPS;
}

static void settle(struct sweep *sweep, struct timer_page *page, uint32_t index)
{
    struct spool_kernel *record = &records_of(page)[index];
    amd_signal_t *signal = page->signals[index];
    const int64_t end = signal_value(signal);
    const enum spool_kernel_state state = end == TIMER_OVERWRITTEN ? SPOOL_OVERWRITTEN
                                          : end == TIMER_UNFINISHED
                                              ? SPOOL_ABANDONED
                                              : take_times(sweep, page, index);
    if (record->flags & FLIGHT_FOLLOWED)
        page->has_followers = true;
    else
        timer_arm(signal);
    atomic_store_explicit(&record->state, state, memory_order_release);
    sweep->settled++;
    /* A kernel that was given up may be running yet, and so shows nothing of those before it. */
    sweep->finished += end == TIMER_FINISHED;
}

static void sweep_page(struct sweep *sweep, struct timer_page *page)
{
    const struct spool_kernel *records = records_of(page);
    const uint32_t count = count_of(page);
    uint32_t first_unfinished = count;
    for (uint32_t i = page->settled; i < count && !sweep->done; i++) {
        if (i + PREFETCH_AHEAD < count) {
            __builtin_prefetch(page->signals[i + PREFETCH_AHEAD], 1);
            __builtin_prefetch((char *)page->signals[i + PREFETCH_AHEAD] + 64);
            __builtin_prefetch(&records[i + PREFETCH_AHEAD].start_ns, 1);
        }
        if (!is_in_flight(&records[i]))
            continue;
        if (UNLIKELY(records[i].flags & FLIGHT_IN_PLACE))
            program_signal_poll(page->own[i], page->signals[i], false);
        if (signal_value(page->signals[i]) < 1) {
            settle(sweep, page, i);
            sweep->unfinished_in_a_row = 0;
            continue;
        }
        first_unfinished = i < first_unfinished ? i : first_unfinished;
        /* Nothing starts before an ordered kernel does, and that waits for all before it. */
        bool all_later_wait = sweep->blocked && records[i].flags & FLIGHT_ORDERED;
        sweep->blocked = true;
        sweep->done = all_later_wait ||
                      (!sweep->thorough && ++sweep->unfinished_in_a_row > MOST_UNFINISHED_IN_A_ROW);
    }
    page->settled = first_unfinished;
}

static void recycle(struct timer_page *page, bool rearm)
{
    for (size_t i = 0; rearm && i < SPOOL_KERNELS_PER_BLOCK; i++)
        timer_arm(page->signals[i]);
    timers_give_back(page);
}

unsigned in_flight_settle(struct flights *flights, bool thorough)
{
    struct sweep sweep = {.gpu = flights->gpu, .now_ns = spool_now(), .thorough = thorough};
    const uint64_t paused = atomic_load_explicit(&flights->paused, memory_order_relaxed);
    if (paused != flights->paused_counted)
        spool_count_lost(SPOOL_KERNEL, SPOOL_LOST_PAUSED,
                         (int64_t)(paused - flights->paused_counted));
    flights->paused_counted = paused;
    adopt_new_pages(flights);
    for (struct timer_page **link = &flights->oldest, *page; (page = *link) && !sweep.done;) {
        unsigned before = sweep.finished;
        if (page->block)
            sweep_page(&sweep, page);
        if (sweep.finished > before && page->serial > flights->latest_finished_page)
            flights->latest_finished_page = page->serial;
        if (page->block && page->settled == page->capacity) {
            spool_seal(page->block);
            page->block = NULL;
        }
        /* A barrier that has not yet seen its signal at zero would hang if we armed it again. It
         * holds back every later packet, so it has passed once a later kernel has finished. */
        if (page->block || (page->has_followers && page->serial >= flights->latest_finished_page)) {
            link = &page->next;
            continue;
        }
        *link = page->next;
        recycle(page, page->has_followers);
    }
    if (sweep.blocked)
        harvest_expect();
    return sweep.settled;
}

/* Unties an unfinished kernel's timer from the program's signal, which outlives it. */
static void abandon(struct timer_page *page, uint32_t index)
{
    const uint8_t flags = records_of(page)[index].flags;
    if (flags & FLIGHT_DISPLACED)
        program_signal_keep_times(page->own[index], page->signals[index], NULL);
    /* The signal's next user may have won the timer, and is about to fire it. */
    while (flags & FLIGHT_IN_PLACE && signal_value(page->signals[index]) > 0)
        program_signal_poll(page->own[index], page->signals[index], true);
}

void in_flight_close(struct flights *flights)
{
    in_flight_settle(flights, true);
    for (struct timer_page *page; (page = flights->oldest);) {
        flights->oldest = page->next;
        if (page->block) {
            for (uint32_t i = page->settled; i < count_of(page); i++)
                if (is_in_flight(&records_of(page)[i]))
                    abandon(page, i);
            spool_seal(page->block);
        }
        recycle(page, true);
    }
}
