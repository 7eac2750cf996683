/*
 * One queue's kernels between their launch and their end. The packet handler, which the
 * runtime runs for one queue at a time, adds them. Whoever holds the harvest lock settles them.
 */
#ifndef RTL_TRACER_HSA_IN_FLIGHT_H
#define RTL_TRACER_HSA_IN_FLIGHT_H

#include "core/common.h"
#include "hsa/gpus.h"
#include "hsa/timers.h"

/* Our bits of spool_kernel.flags. */
enum {
    FLIGHT_ORDERED = 1,   /* it starts after all earlier kernels of its queue have ended */
    FLIGHT_DISPLACED = 2, /* our signal took the place of the program's */
    FLIGHT_FOLLOWED = 4,  /* a barrier waits for our signal */
    FLIGHT_IN_PLACE = 8,  /* our signal gets the stamps of the program's */
};

struct flights {
    /* The handler's side. */
    struct timer_page *page; /* NULL when the next launch needs a new one */
    struct spool_block *block;
    uint32_t count;
    uint64_t pages_begun, earlier_records;
    int64_t pool_empty_until;
    _Atomic uint64_t paused; /* kernels that were only forwarded */
    const struct gpu *gpu;
    int32_t queue_id;
    struct timer_page *_Atomic handed_over; /* newest first */
    /* The harvest's side. */
    _Alignas(64) struct timer_page *oldest;
    uint64_t latest_finished_page;
    uint64_t paused_counted;
};

/* Begins a page. False, with the kernel counted as lost, if the pool or the spool is exhausted. */
bool in_flight_turn_page(struct flights *flights, uint64_t packet_index);

/* The record of the next launch, or NULL if it cannot be timed. */
static inline struct spool_kernel *in_flight_begin(struct flights *flights, uint64_t packet_index)
{
    if (UNLIKELY(!flights->page) && !in_flight_turn_page(flights, packet_index))
        return NULL;
    struct spool_kernel *record = (struct spool_kernel *)flights->block->data + flights->count;
    /* The collector read these lines last, and the runtime's next locked step would wait. */
    __builtin_prefetch(record + 2, 1);
    __builtin_prefetch((char *)(record + 2) + 64, 1);
    __builtin_prefetch((char *)&flights->page->signals[flights->count] + 64);
    record->packet = (uint32_t)(packet_index - flights->block->first_packet);
    return record;
}

static inline void in_flight_commit(struct flights *flights)
{
    uint32_t used = ++flights->count * (uint32_t)sizeof(struct spool_kernel);
    atomic_store_explicit(&flights->block->used, used, memory_order_release);
    if (flights->count == SPOOL_KERNELS_PER_BLOCK)
        flights->page = NULL;
}

/* The id that the record from in_flight_begin will have. */
static inline uint64_t in_flight_next_id(const struct flights *flights)
{
    return flights->block->first_id + flights->count;
}

/* Leaves the page, unless it has room for so many more records. */
void in_flight_keep_together(struct flights *flights, uint32_t records);

/* Gives times to finished kernels and returns how many. `thorough` looks at every one. */
unsigned in_flight_settle(struct flights *flights, bool thorough);

/* For a queue that can run nothing more. What has not finished stays in flight for good. */
void in_flight_close(struct flights *flights);

#endif
