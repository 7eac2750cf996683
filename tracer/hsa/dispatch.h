/* The launch path. The runtime calls it with a queue's packets, under its queue lock. */
#ifndef RTL_TRACER_DISPATCH_H
#define RTL_TRACER_DISPATCH_H

#include "core/pause.h"
#include "hsa/queues.h"

packet_handler dispatch_packets;

/* Sizes the queue's outgoing buffer for a batch of `count` packets and all that we add to it. */
bool dispatch_make_room(struct queue *queue, uint64_t count);

/* Some releases need our care of their queues even while the job is paused. */
static inline bool dispatch_only_forwards(void)
{
    return pause_holds_job() && !proxy_faults.cannot_overflow && !proxy_faults.unsafe_batches;
}

#endif
