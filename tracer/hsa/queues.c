/* Our state for each proxy queue, whose packets pass through our handler. */
#include "hsa/queues.h"

#include "core/definitions.h"
#include "core/log.h"
#include "core/settings.h"
#include "counters/counted.h"
#include "hsa/dispatch.h"
#include "hsa/event_ages.h"
#include "hsa/harvest.h"
#include "hsa/tool.h"
#include "sampling/sampler.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct queue *queues;
struct handle_map queue_addresses;

static void free_queue(struct queue *queue)
{
    holdback_close(&queue->holdback);
    counted_free(queue->counted);
    free(queue->reservations);
    free(queue->outgoing);
    free(queue);
}

static struct queue *new_queue(hsa_queue_t *proxy, const struct gpu *gpu)
{
    struct queue *queue = aligned_alloc(_Alignof(struct queue), sizeof *queue);
    if (!queue)
        return NULL;
    *queue = (struct queue){.proxy = proxy, .size = proxy->size, .flights.gpu = gpu};
    queue->counted = counted_open(gpu, queue->size);
    queue->growth = queue->counted ? COUNTED_PACKETS : 2;
    queue->is_plain = !settings.debug && !proxy_faults.cannot_overflow && !counting;
    static _Atomic uint32_t count;
    strand_reset(&queue->strand, ++count);
    queue->reservations = calloc(2 * queue->size, sizeof *queue->reservations);
    if (queue->reservations && dispatch_make_room(queue, queue->size) &&
        (!proxy_faults.cannot_overflow || holdback_open(&queue->holdback, proxy)))
        return queue;
    free_queue(queue);
    return NULL;
}

/*
 * rocprofiler-sdk can wrap the write index of any queue, and publishes it when it sees that queue's
 * doorbell rung. It knows a doorbell by these two fields, which the runtime neither fills in for a
 * proxy nor reads; without them, the program hangs.
 */
static void label_doorbell(hsa_queue_t *proxy)
{
    amd_signal_t *doorbell = signal_of(proxy->doorbell_signal);
    doorbell->queue_ptr = (void *)proxy;
    doorbell->kind = AMD_SIGNAL_KIND_DOORBELL;
}

bool queue_attach(hsa_queue_t *proxy, const struct gpu *gpu)
{
    if (queue_of(proxy))
        return true;
    struct queue_address *address =
        handle_map_get(&queue_addresses, (uint64_t)proxy, sizeof *address);
    struct queue *queue = address ? new_queue(proxy, gpu) : NULL;
    if (!queue) {
        note("out of memory or signals; a queue of GPU %d is not traced", gpu->index);
        return true;
    }
    if (hsa.queue_intercept_register(proxy, dispatch_packets, queue) != HSA_STATUS_SUCCESS) {
        free_queue(queue);
        return false;
    }
    label_doorbell(proxy);
    event_ages_keep(proxy);
    hsa.set_profiler_enabled(proxy, true);
    queue->flights.queue_id = define_queue(gpu->index, false);
    sampler_add_queue(proxy, gpu, queue->flights.queue_id);
    timers_keep_spare();
    harvest_lock();
    queue->next = queues;
    queues = queue;
    harvest_unlock();
    address->queue = queue;
    if (settings.debug)
        log_line("GPU %d queue %d: %" PRIu64 " packets at %p", gpu->index, queue->flights.queue_id,
                 queue->size, (void *)proxy);
    return true;
}

static void set_address(const hsa_queue_t *proxy, struct queue *queue)
{
    struct queue_address *address = handle_map_find(&queue_addresses, (uint64_t)proxy);
    address->queue = queue;
}

static void retire(struct queue *queue)
{
    harvest_lock();
    struct queue **link = &queues;
    while (*link != queue)
        link = &(*link)->next;
    *link = queue->next;
    counted_close(queue->counted);
    in_flight_close(&queue->flights);
    harvest_unlock();
}

hsa_status_t queue_destroy(hsa_queue_t *proxy)
{
    struct queue *queue = tool_is_active ? queue_of(proxy) : NULL;
    if (!queue)
        return hsa.queue_destroy(proxy);
    /* Another thread's new queue may have this address as soon as the runtime is done with it. */
    set_address(proxy, NULL);
    event_ages_forget(proxy);
    hsa_status_t status = hsa.queue_destroy(proxy);
    struct detour detour = detour_begin();
    if (status == HSA_STATUS_SUCCESS) {
        retire(queue);
        free_queue(queue);
    } else {
        set_address(proxy, queue);
    }
    detour_end(detour);
    return status;
}

void queues_close_all(void)
{
    /* A handler cannot be removed and may yet be called, so these are never freed. */
    static struct queue *abandoned;
    for (struct queue *queue; (queue = queues);) {
        set_address(queue->proxy, NULL);
        event_ages_forget(queue->proxy);
        queue->closed = true;
        retire(queue);
        holdback_close(&queue->holdback);
        counted_free(queue->counted);
        queue->next = abandoned;
        abandoned = queue;
    }
}
