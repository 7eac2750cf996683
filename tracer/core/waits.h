/*
 * Works out which work waited for which. It serves queues, whose barriers wait for signals,
 * and HIP's streams, which wait for events.
 *
 * Work on a strand runs in order, so only the latest from each strand needs remembering. A strand
 * that only waits and is waited for, as RCCL's inner streams do, thus passes on a bounded list.
 */
#ifndef RTL_TRACER_WAITS_H
#define RTL_TRACER_WAITS_H

#include "core/common.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { WAITS_MOST_STRANDS = 16 };

struct awaited {
    uint64_t work_id, call_id; /* as in spool_wait */
    uint32_t strand, order;
};

/* A signal or an event: the work that has finished once it is reached. Any thread may use it. */
struct milestone {
    atomic_bool busy;
    uint8_t count;
    _Atomic uint16_t fresh; /* a bit for each that no work of its strand has waited for yet */
    struct awaited work[WAITS_MOST_STRANDS];
};

/* A queue or a stream. */
struct strand {
    _Atomic uint32_t number, order;
    _Atomic uint64_t latest_id; /* of its work, or 0 */
    struct milestone awaited;
};

/* `number` tells it from the other strands of its kind. */
void strand_reset(struct strand *strand, uint32_t number);

/* Its next work waits for the milestone. `call_id` is the call that says so, or 0 for a packet. */
void strand_await(struct strand *strand, struct milestone *milestone, uint64_t call_id);

/* The milestone is reached with the strand's waits so far, and with its work if `after_work`. */
void strand_mark(struct strand *strand, struct milestone *milestone, bool after_work);

/* The milestone is reached with this work alone, or with none if its id is 0. */
void milestone_set(struct milestone *milestone, struct awaited work);

/* For work that is on no strand of ours. */
void milestone_record_wait(struct milestone *milestone, uint64_t waiter_id);

void strand_record_waits(struct strand *strand, uint64_t waiter_id);

/* Only the first work after a wait has more to do than these stores. */
static inline void strand_add_work(struct strand *strand, uint64_t id)
{
    if (UNLIKELY(atomic_load_explicit(&strand->awaited.fresh, memory_order_relaxed)))
        strand_record_waits(strand, id);
    atomic_store_explicit(&strand->latest_id, id, memory_order_relaxed);
    atomic_store_explicit(&strand->order,
                          atomic_load_explicit(&strand->order, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

static inline struct awaited strand_latest(const struct strand *strand)
{
    return (struct awaited){atomic_load_explicit(&strand->latest_id, memory_order_relaxed), 0,
                            atomic_load_explicit(&strand->number, memory_order_relaxed),
                            atomic_load_explicit(&strand->order, memory_order_relaxed)};
}

#endif
