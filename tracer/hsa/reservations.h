/* Notes who takes each slot of a traced queue, at the moment that they take it. */
#ifndef RTL_TRACER_RESERVATIONS_H
#define RTL_TRACER_RESERVATIONS_H

#include "core/thread.h"
#include "hsa/queues.h"

/* Wraps the functions that move a queue's write index. */
void reservations_install(bool after_other_tool);

static inline struct reservation *reservation_at(const struct queue *queue, uint64_t index)
{
    return &queue->reservations[index & (2 * queue->size - 1)];
}

/*
 * The packet's index plus one, so that 0 is none, above the thread's id. A waiting producer reads
 * only this word, since the slot may be reserved again meanwhile.
 */
static inline uint64_t reservation_mark(uint64_t index, uint32_t tid)
{
    return (index + 1) << SPOOL_TID_BITS | tid;
}

/* NULL if the slot was not reserved through the runtime, as when a GPU writes the packet. */
static inline const struct reservation *reservation_of(const struct queue *queue, uint64_t index)
{
    const struct reservation *reservation = reservation_at(queue, index);
    const uint64_t mark = atomic_load_explicit(&reservation->mark, memory_order_acquire);
    return (mark ^ reservation_mark(index, 0)) >> SPOOL_TID_BITS ? NULL : reservation;
}

/* Stands in for a reservation that we did not see, of one of the handler's `count` packets. */
void reservation_make_up(struct reservation *reservation, uint64_t first_index, uint64_t count);

#endif
