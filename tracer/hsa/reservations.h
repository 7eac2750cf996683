/* reservations: notes who takes each slot of a traced queue, at the moment that they take it. */
#ifndef RTL_TRACER_RESERVATIONS_H
#define RTL_TRACER_RESERVATIONS_H

#include "core/thread.h"
#include "hsa/queues.h"

void reservations_install(void);

static inline struct reservation *reservation_at(const struct queue *queue, uint64_t index)
{
    return &queue->reservations[index & (2 * queue->size - 1)];
}

/*
 * A packet that was not reserved through the runtime, as by a GPU, belongs to no range or call, and
 * is described in `spare`. Returned by value, the origin would stall the CPU on its way through the
 * stack.
 */
static inline const struct spool_origin *
reservation_origin(const struct queue *queue, uint64_t index, struct spool_origin *spare)
{
    const struct reservation *reservation = reservation_at(queue, index);
    if (atomic_load_explicit(&reservation->index_after, memory_order_acquire) == index + 1)
        return &reservation->origin;
    int32_t tid = thread_id();
    *spare = (struct spool_origin){
        .time_ns = thread_now(), .tid = tid, .stream = SPOOL_NO_STREAM, .paused = pause_holds(tid)};
    return spare;
}

#endif
