/* Notes who takes each slot of a traced queue, at the moment that they take it. */
#include "hsa/reservations.h"

#include "core/backoff.h"
#include "core/settings.h"
#include "hsa/dispatch.h"
#include "hsa/filter.h"
#include "hsa/tool.h"

#include <hsa/amd_hsa_queue.h>

enum { RELEASING = 1, STAGING_PACKETS = 256, PREFETCH_AHEAD = 2 };
/* A thread that has not filled its slot by then may be waiting for the one that waits for it. */
#define UNFILLED_LIMIT_NS (10 * SPOOL_SECOND)
#define STUCK_AFTER_NS SPOOL_SECOND

/* Another tool keeps the write index from us, as rocprofiler-sdk can. */
static atomic_bool are_bypassed;
static bool runtime_keeps_indices; /* and not a tool that came before us */

static struct queue *traced(const hsa_queue_t *proxy)
{
    return atomic_load_explicit(&tool_is_active, memory_order_relaxed) ? queue_of(proxy) : NULL;
}

/* HIP hands over one graph in several parts. A filter must see each kernel by itself. */
static uint64_t batch_of(const struct spool_origin *origin, uint64_t first, uint64_t count)
{
    if ((count == 1 && !self.graph_launch) || settings.mode == SPOOL_MODE_FULL || filter_is_on ||
        origin->paused)
        return 0;
    return self.graph_launch ? ~self.graph_launch : first + 1;
}

/* A thread rings the doorbell after writing its packet, so a packet that comes alone is its own. */
COLD void reservation_make_up(struct reservation *reservation, uint64_t first_index, uint64_t count)
{
    struct spool_origin origin = thread_origin();
    if (count == 1 || origin.in_graph)
        self.has_submitted = true;
    else
        origin = (struct spool_origin){.time_ns = origin.time_ns,
                                       .tid = origin.tid,
                                       .stream = SPOOL_NO_STREAM,
                                       .paused = origin.paused};
    reservation->origin = origin;
    reservation->batch = origin.in_graph ? batch_of(&origin, first_index, count) : 0;
    atomic_store_explicit(&are_bypassed, true, memory_order_relaxed);
}

static void record(struct queue *queue, uint64_t first, uint64_t count)
{
    const struct spool_origin origin = thread_origin();
    const uint64_t batch = batch_of(&origin, first, count);
    /* Given origin.tid, GCC copies the origin a bit-field at a time, which slows each launch. */
    const uint32_t tid = (uint32_t)thread_id();
    self.has_submitted = true;
    for (uint64_t index = first; index - first < count && index - first < queue->size; index++) {
        struct reservation *reservation = reservation_at(queue, index);
        reservation->origin = origin;
        reservation->batch = batch;
        atomic_store_explicit(&reservation->mark, reservation_mark(index, tid),
                              memory_order_release);
    }
    __builtin_prefetch(reservation_at(queue, first + count + PREFETCH_AHEAD), 1);
    if (proxy_faults.cannot_overflow)
        holdback_reserve(&queue->holdback, first + 1);
}

/* For the packets from `read` up to `end` as one batch. */
static bool is_unsafe_batch(const struct queue *queue, uint64_t read, uint64_t end)
{
    const bool wraps = (read ^ (end - 1)) >= queue->size;
    return end - read >= queue->size || (wraps && end - read > STAGING_PACKETS);
}

/* A part of the ring leaves room for the packets that we add to each kernel. */
static bool should_wait(const struct queue *queue, uint64_t read, uint64_t write, uint64_t end)
{
    return read < write &&
           (is_unsafe_batch(queue, read, end) ||
            (queue->growth * (end - read) >= queue->size && read + 1 != queue->stuck_before));
}

static bool is_filled(const struct queue *queue, uint64_t index)
{
    const union packet *slot = (union packet *)queue->proxy->base_address + index % queue->size;
    return packet_type(__atomic_load_n(&slot->header, __ATOMIC_ACQUIRE)) != HSA_PACKET_TYPE_INVALID;
}

static bool is_ours(const struct queue *queue, uint64_t index)
{
    return reservation_at(queue, index)->mark == reservation_mark(index, (uint32_t)thread_id());
}

/*
 * This waits only when the GPU is a whole ring behind, where the program would wait untraced. If
 * our barriers fill that ring, it would not, and the GPU may be waiting for it.
 */
static COLD void await_safe_batch(struct queue *queue, uint64_t write, uint64_t end)
{
    const int64_t began = spool_now();
    int64_t last_filled = began;
    uint64_t read;
    for (unsigned tries = 0;
         should_wait(queue, read = hsa.load_read_index(queue->proxy), write, end); tries++) {
        if (is_filled(queue, read)) {
            /* The program may be saving its doorbell for later, which would then never come. */
            hsa.signal_store[RELEASING](queue->proxy->doorbell_signal, (hsa_signal_value_t)read);
            last_filled = spool_now();
        } else if (is_ours(queue, read) || spool_now() - last_filled > UNFILLED_LIMIT_NS) {
            return; /* the program reserves many slots before it fills any */
        }
        if (last_filled - began > STUCK_AFTER_NS)
            queue->stuck_before = read + 1;
        back_off(tries);
    }
}

static void before_moving(struct queue *queue, uint64_t write, uint64_t end)
{
    if (proxy_faults.unsafe_batches && end > write &&
        UNLIKELY(should_wait(queue, hsa.load_read_index(queue->proxy), write, end)))
        await_safe_batch(queue, write, end);
}

static uint64_t compare_and_swap(int order, const hsa_queue_t *proxy, uint64_t expected,
                                 uint64_t wanted)
{
    struct queue *queue = traced(proxy);
    if (queue)
        before_moving(queue, expected, wanted);
    uint64_t found = hsa.cas_write_index[order](proxy, expected, wanted);
    if (queue && found == expected && wanted > expected)
        record(queue, expected, wanted - expected);
    return found;
}

static __attribute__((noinline)) uint64_t add_safely(int order, const hsa_queue_t *proxy,
                                                     uint64_t count)
{
    uint64_t expected = hsa.load_write_index(proxy), found;
    while ((found = compare_and_swap(order, proxy, expected, expected + count)) != expected)
        expected = found;
    return found;
}

/* The same without the three calls into the runtime, where nothing is pending, as is usual. */
static inline bool add_at_once(const struct queue *queue, uint64_t count, uint64_t *first)
{
    amd_queue_t *indices = (amd_queue_t *)queue->proxy;
    *first = __atomic_load_n(&indices->read_dispatch_id, __ATOMIC_ACQUIRE);
    return runtime_keeps_indices &&
           __atomic_compare_exchange_n(&indices->write_dispatch_id, first, *first + count, false,
                                       __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

static inline uint64_t add(int order, const hsa_queue_t *proxy, uint64_t count)
{
    struct queue *queue = UNLIKELY(dispatch_only_forwards()) ? NULL : traced(proxy);
    uint64_t first;
    if (!queue)
        return hsa.add_write_index[order](proxy, count);
    if (!proxy_faults.unsafe_batches)
        first = hsa.add_write_index[order](proxy, count);
    else if (UNLIKELY(!add_at_once(queue, count, &first)))
        return add_safely(order, proxy, count);
    record(queue, first, count);
    return first;
}

static void store(int order, const hsa_queue_t *proxy, uint64_t wanted)
{
    struct queue *queue = traced(proxy);
    uint64_t first = queue ? hsa.load_write_index(proxy) : wanted;
    if (wanted > first) {
        before_moving(queue, first, wanted);
        record(queue, first, wanted - first);
    }
    hsa.store_write_index[order](proxy, wanted);
}

/* The runtime has each function once for each memory order. */
#define DEFINE_UPDATES(order)                                                                  \
    static uint64_t add_##order(const hsa_queue_t *proxy, uint64_t count)                      \
    {                                                                                          \
        return add(order, proxy, count);                                                       \
    }                                                                                          \
    static uint64_t swap_##order(const hsa_queue_t *proxy, uint64_t expected, uint64_t wanted) \
    {                                                                                          \
        return compare_and_swap(order, proxy, expected, wanted);                               \
    }
DEFINE_UPDATES(0)
DEFINE_UPDATES(1)
DEFINE_UPDATES(2)
DEFINE_UPDATES(3)

static void store_0(const hsa_queue_t *proxy, uint64_t wanted)
{
    store(0, proxy, wanted);
}

static void store_1(const hsa_queue_t *proxy, uint64_t wanted)
{
    store(1, proxy, wanted);
}

/* With no reservation to hold back, the producer waits here, so that the next batch is its next. */
static COLD void store_and_wait(int order, hsa_signal_t doorbell, hsa_signal_value_t value)
{
    /* Any other signal may be destroyed as soon as it has its value. */
    const amd_signal_t *signal = signal_of(doorbell);
    const struct queue *queue =
        signal->kind == AMD_SIGNAL_KIND_DOORBELL ? traced((void *)signal->queue_ptr) : NULL;
    hsa.signal_store[order](doorbell, value);
    if (!queue)
        return;
    const uint64_t write = hsa.load_write_index(queue->proxy);
    uint64_t read;
    for (unsigned tries = 0; (read = hsa.load_read_index(queue->proxy)) < write &&
                             !reservation_of(queue, write - 1) && is_filled(queue, read);
         tries++) {
        back_off(tries);
        hsa.signal_store[RELEASING](doorbell, (hsa_signal_value_t)read);
    }
}

#define DEFINE_RING(order)                                                       \
    static void ring_##order(hsa_signal_t signal, hsa_signal_value_t value)      \
    {                                                                            \
        if (UNLIKELY(atomic_load_explicit(&are_bypassed, memory_order_relaxed))) \
            store_and_wait(order, signal, value);                                \
        else                                                                     \
            hsa.signal_store[order](signal, value);                              \
    }
DEFINE_RING(0)
DEFINE_RING(1)

void reservations_install(bool after_other_tool)
{
    runtime_keeps_indices = !after_other_tool;
    if (proxy_faults.unsafe_batches) {
        TABLE_WRAP(signal_store[0], ring_0);
        TABLE_WRAP(signal_store[1], ring_1);
    }
    TABLE_WRAP(add_write_index[0], add_0);
    TABLE_WRAP(add_write_index[1], add_1);
    TABLE_WRAP(add_write_index[2], add_2);
    TABLE_WRAP(add_write_index[3], add_3);
    TABLE_WRAP(cas_write_index[0], swap_0);
    TABLE_WRAP(cas_write_index[1], swap_1);
    TABLE_WRAP(cas_write_index[2], swap_2);
    TABLE_WRAP(cas_write_index[3], swap_3);
    TABLE_WRAP(store_write_index[0], store_0);
    TABLE_WRAP(store_write_index[1], store_1);
}
