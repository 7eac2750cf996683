/* Our state for each proxy queue, whose packets pass through our handler. */
#ifndef RTL_TRACER_QUEUES_H
#define RTL_TRACER_QUEUES_H

#include "core/handle_map.h"
#include "core/waits.h"
#include "hsa/holdback.h"
#include "hsa/in_flight.h"

/* Who reserved a slot of the proxy's ring. The handler may run on another thread. */
struct reservation {
    struct spool_origin origin;
    uint64_t batch;        /* the same for all slots that may be timed as one piece; or 0 */
    _Atomic uint64_t mark; /* see reservation_mark */
};

/* The batch that the queue's next kernel may join. */
struct open_batch {
    uint64_t batch, next_index;
    uint32_t skipped; /* kernels since its last record */
    bool has_grown;   /* past its first kernel */
};

struct queue {
    struct flights flights;
    hsa_queue_t *proxy;
    uint64_t size; /* in packets, a power of two */
    /* Twice the ring, since producers reserve a slot before they wait for it to be free. */
    struct reservation *reservations;
    _Atomic uint64_t stuck_before; /* the read index plus one, where it stood still for long */
    union packet *outgoing;
    uint64_t outgoing_capacity;
    uint64_t handler_calls;
    struct open_batch open_batch;
    struct strand strand;
    struct holdback holdback;
    struct counted *counted; /* NULL unless its kernels can be counted */
    uint64_t growth;         /* how many packets one of the program's may become */
    bool is_plain;           /* a lone kernel with no signal needs nothing but its record */
    struct queue *next;
    atomic_bool closed; /* the runtime is shutting down under it */
};

struct queue_address {
    struct handle_node node;
    struct queue *_Atomic queue;
};

extern struct queue *queues; /* under the harvest lock */
extern struct handle_map queue_addresses;

/* NULL unless the queue is traced. */
static inline struct queue *queue_of(const hsa_queue_t *proxy)
{
    struct queue_address *address = handle_map_find(&queue_addresses, (uint64_t)proxy);
    return address ? atomic_load_explicit(&address->queue, memory_order_acquire) : NULL;
}

/* Starts tracing a queue. False if it is not a proxy. */
bool queue_attach(hsa_queue_t *proxy, const struct gpu *gpu);

/* Destroys any queue, traced or not. */
hsa_status_t queue_destroy(hsa_queue_t *proxy);

/* For the queues that the program leaves behind when the runtime shuts down. */
void queues_close_all(void);

#endif
