/*
 * The intercept queue, with the faults of each release.
 *
 * Packets that do not fit the hardware ring are held back. Once the GPU has read all that was in
 * the ring, the event thread rings the doorbell again, and so runs the handlers.
 */
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_HANDLERS = 8, DEAD_BYTE = 0xdd };
#define NO_RETRY UINT64_MAX

struct proxy {
    struct queue *own, *hardware;
    _Atomic uint64_t retry_at; /* a read index of the hardware ring */
    atomic_bool retrying;
    pthread_mutex_t lock; /* for all below */
    struct {
        handler_fn *call;
        void *data;
    } handlers[MAX_HANDLERS];
    unsigned handler_count;
    union packet *stage, *pristine, *held;
    uint64_t held_count;
};

/* The delivery that this thread is in. `depth` handlers have yet to see the packets. */
static _Thread_local struct {
    struct proxy *proxy;
    uint64_t index;
    unsigned depth, writes;
} current;

static uint32_t size_of(const struct proxy *proxy)
{
    return proxy->own->abi.hsa_queue.size;
}

struct queue *proxy_hardware(const struct proxy *proxy)
{
    return proxy->hardware;
}

/* One slot always stays free. A write goes in whole or waits, unless it could never fit. */
static uint64_t count_that_fits(const struct proxy *proxy, uint64_t count)
{
    uint64_t written = queue_write_index(proxy->hardware);
    uint64_t room = size_of(proxy) - 1 - (written - queue_read_index(proxy->hardware));
    if (count <= room)
        return count;
    if (release_from(600))
        return count >= size_of(proxy) ? room : 0;
    if (count >= size_of(proxy))
        violation("before 6.0, a write as large as the ring never goes in");
    if (written < size_of(proxy) - 1)
        violation("before 6.0, a write that does not fit in the ring's first lap spins forever");
    return 0;
}

static uint64_t send_to_hardware(struct proxy *proxy, const union packet *packets, uint64_t count)
{
    amd_queue_t *ring = &proxy->hardware->abi;
    uint64_t sent = count_that_fits(proxy, count);
    uint64_t first = __atomic_fetch_add(&ring->write_dispatch_id, sent, __ATOMIC_ACQ_REL);
    for (uint64_t i = sent; i-- > 0;) /* backwards, so that the GPU finds them all at once */
        publish_packet(&ring->hsa_queue, first + i, &packets[i]);
    if (sent < count && proxy->retry_at == NO_RETRY)
        proxy->retry_at = first + sent;
    return sent;
}

static void send_or_hold(struct proxy *proxy, const union packet *packets, uint64_t count)
{
    if (proxy->held_count && count)
        violation("packets were written while earlier ones were held back: overflow or overtaking");
    uint64_t sent = send_to_hardware(proxy, packets, count);
    if (sent == count)
        return;
    proxy->held_count = count - sent;
    proxy->held = allocate(proxy->held_count * sizeof *packets);
    memcpy(proxy->held, packets + sent, proxy->held_count * sizeof *packets);
}

static void send_held(struct proxy *proxy)
{
    uint64_t sent = send_to_hardware(proxy, proxy->held, proxy->held_count);
    proxy->held_count -= sent;
    memmove(proxy->held, proxy->held + sent, proxy->held_count * sizeof *proxy->held);
    if (!proxy->held_count) {
        free(proxy->held);
        proxy->held = NULL;
    }
}

static void pass_on(const void *packets, uint64_t count)
{
    struct proxy *proxy = current.proxy;
    if (!proxy)
        violation("the writer was called outside a handler");
    if (current.depth > 0) {
        unsigned next = --current.depth;
        proxy->handlers[next].call(packets, count, current.index, proxy->handlers[next].data,
                                   pass_on);
        current.depth++;
        return;
    }
    if (current.writes++ && !release_from(600))
        violation("before 6.0, a second call of the writer indexes before the handler list");
    send_or_hold(proxy, packets, count);
}

static uint64_t count_pending(const struct proxy *proxy, uint64_t first, uint64_t written)
{
    uint64_t limit = settings()->release->delivery == ONE_AT_A_TIME ? 1 : size_of(proxy);
    uint64_t count = 0;
    for (; count < limit && first + count < written; count++) {
        const union packet *slot = queue_slot(proxy->own, first + count);
        if (packet_type(__atomic_load_n(&slot->header, __ATOMIC_ACQUIRE)) ==
            HSA_PACKET_TYPE_INVALID)
            break;
    }
    return count;
}

static void deliver(struct proxy *proxy, uint64_t first, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        proxy->pristine[i] = *queue_slot(proxy->own, first + i);
    bool staged = proxy->stage && first % size_of(proxy) + count > size_of(proxy);
    for (uint64_t i = 0; staged && i < count; i++)
        proxy->stage[i] = proxy->pristine[i];

    current.proxy = proxy;
    current.index = first;
    current.depth = proxy->handler_count;
    current.writes = 0;
    pass_on(staged ? proxy->stage : queue_slot(proxy->own, first), count);
    current.proxy = NULL;

    for (uint64_t i = 0; i < count; i++) {
        union packet *slot = queue_slot(proxy->own, first + i);
        const union packet *given = staged ? &proxy->stage[i] : slot;
        if (memcmp(given->bytes, proxy->pristine[i].bytes, sizeof *slot) != 0)
            violation("a handler changed the packets that it was given");
        __atomic_store_n(&slot->header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELEASE);
    }
    if (staged)
        memset(proxy->stage, DEAD_BYTE, count * sizeof *proxy->stage);
}

/*
 * The write index is read once for each doorbell. Before 6.0, delivery goes on up to there when a
 * packet has been held back, and the next one aborts.
 */
static void deliver_pending(struct proxy *proxy)
{
    uint64_t next = queue_read_index(proxy->own);
    const uint64_t written = queue_write_index(proxy->own);
    for (uint64_t count; (count = count_pending(proxy, next, written)) > 0;) {
        deliver(proxy, next, count);
        next += count;
        if (proxy->held_count && release_from(600))
            break;
    }
    __atomic_store_n(&proxy->own->abi.read_dispatch_id, next, __ATOMIC_RELEASE);
}

void proxy_ring(struct proxy *proxy)
{
    if (current.proxy)
        violation("a handler rang a doorbell");
    pthread_mutex_lock(&proxy->lock);
    if (proxy->held_count)
        send_held(proxy);
    if (!proxy->held_count)
        deliver_pending(proxy);
    pthread_mutex_unlock(&proxy->lock);
}

bool proxy_claim_retry(struct proxy *proxy)
{
    if (queue_read_index(proxy->hardware) < proxy->retry_at)
        return false;
    proxy->retry_at = NO_RETRY;
    proxy->retrying = true;
    return true;
}

void proxy_retry(struct proxy *proxy)
{
    proxy_ring(proxy);
    proxy->retrying = false;
}

void proxy_delete(struct proxy *proxy)
{
    while (proxy->retrying)
        pause_briefly();
    if (proxy->stage)
        free_guarded(proxy->stage, size_of(proxy) * sizeof *proxy->stage);
    pthread_mutex_destroy(&proxy->lock);
    free(proxy->pristine);
    free(proxy->held);
    free(proxy);
}

static void wrap(struct queue *own, struct queue *hardware)
{
    struct proxy *proxy = own->proxy = allocate(sizeof *proxy);
    proxy->own = own;
    proxy->hardware = hardware;
    proxy->retry_at = NO_RETRY;
    pthread_mutex_init(&proxy->lock, NULL);
    proxy->pristine = allocate(size_of(proxy) * sizeof *proxy->pristine);
    if (settings()->release->delivery == BATCH_STAGED)
        proxy->stage = allocate_guarded(size_of(proxy) * sizeof *proxy->stage);
    own->abi.hsa_queue.id = hardware->abi.hsa_queue.id;
    hardware->visible = own;
}

static hsa_status_t create(hsa_agent_t agent, uint32_t packets, hsa_queue_type32_t type,
                           queue_error_fn *on_error, void *error_data, uint32_t private_bytes,
                           uint32_t group_bytes, hsa_queue_t **out)
{
    hsa_queue_t *ring;
    hsa_status_t status =
        queue_create(agent, packets, type, on_error, error_data, private_bytes, group_bytes, &ring);
    if (status != HSA_STATUS_SUCCESS)
        return status;
    struct queue *own = queue_new(queue_of(ring)->gpu, ring->size, ring->type);
    wrap(own, queue_of(ring));
    queue_list(own);
    *out = &own->abi.hsa_queue;
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t add_handler(hsa_queue_t *handle, handler_fn *call, void *data)
{
    struct proxy *proxy = queue_of(handle)->proxy;
    if (!proxy)
        return HSA_STATUS_ERROR_INVALID_QUEUE;
    if (proxy->handler_count == MAX_HANDLERS)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    proxy->handlers[proxy->handler_count].call = call;
    proxy->handlers[proxy->handler_count++].data = data;
    return HSA_STATUS_SUCCESS;
}

void provide_proxies(void)
{
    PROVIDE_EXT(intercept_create_fn, create);
    PROVIDE_EXT(intercept_register_fn, add_handler);
}
