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

/* NULL if the slot was not reserved through the runtime, as when a GPU writes the packet. */
static inline const struct reservation *reservation_of(const struct queue *queue, uint64_t index)
{
    const struct reservation *reservation = reservation_at(queue, index);
    return atomic_load_explicit(&reservation->index_after, memory_order_acquire) == index + 1
               ? reservation
               : NULL;
}

/* Stands in for a reservation that we did not see, of one of the handler's `count` packets. */
void reservation_make_up(struct reservation *reservation, uint64_t first_index, uint64_t count);

#endif
