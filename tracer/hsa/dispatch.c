#include "hsa/dispatch.h"

#include "core/log.h"
#include "core/settings.h"
#include "hsa/filter.h"
#include "hsa/harvest.h"
#include "hsa/program_signals.h"
#include "hsa/reservations.h"
#include "hsa/symbols.h"
#include "hsa/tool.h"

#include <inttypes.h>

/* One call of the handler. */
struct batch {
    struct queue *queue;
    uint64_t count;
    uint64_t barriers_left; /* how many packets we may still add */
    uint64_t kernels, timed;
};

bool dispatch_make_room(struct queue *queue, uint64_t count)
{
    uint64_t capacity = 2 * count + HOLDBACK_EXTRA_PACKETS;
    if (capacity <= queue->outgoing_capacity)
        return true;
    int error = errno;
    union packet *outgoing = aligned_alloc(sizeof *outgoing, capacity * sizeof *outgoing);
    errno = error;
    if (!outgoing)
        return false;
    free(queue->outgoing);
    queue->outgoing = outgoing;
    queue->outgoing_capacity = capacity;
    return true;
}

static inline void describe(struct spool_kernel *record, const union packet *packet)
{
    const hsa_kernel_dispatch_packet_t *kernel = &packet->dispatch;
    record->lds_bytes = kernel->group_segment_size;
    record->scratch_bytes = kernel->private_segment_size;
    record->workgroup[0] = kernel->workgroup_size_x;
    record->workgroup[1] = kernel->workgroup_size_y;
    record->workgroup[2] = kernel->workgroup_size_z;
    if (UNLIKELY(packet_type(packet->header) == HSA_PACKET_TYPE_VENDOR_SPECIFIC)) {
        const struct extended_dispatch *extended = &packet->vendor;
        const uint32_t clusters[] = {extended->clusters_x, extended->clusters_y,
                                     extended->clusters_z};
        for (int axis = 0; axis < 3; axis++)
            record->grid[axis] =
                clusters[axis] * extended->cluster_size[axis] * extended->workgroup[axis];
    } else {
        record->grid[0] = kernel->grid_size_x;
        record->grid[1] = kernel->grid_size_y;
        record->grid[2] = kernel->grid_size_z;
    }
    record->tracer_flags = packet_is_ordered(packet) ? FLIGHT_ORDERED : 0;
    atomic_store_explicit(&record->state, SPOOL_IN_FLIGHT, memory_order_relaxed);
}

/*
 * The program's signal goes on a barrier after its kernel, so the GPU still completes it and the
 * program never depends on a thread of ours. The barrier waits for that kernel and for no other.
 */
static union packet displace(struct flights *flights, struct spool_kernel *record,
                             struct program_signal *signal, bool ordered)
{
    amd_signal_t *timer = flights->page->signals[flights->count];
    union packet barrier = packet_barrier(ordered, (hsa_signal_t){signal->node.handle});
    if (!ordered)
        barrier.barrier.dep_signal[0] = handle_of(timer);
    record->tracer_flags |= FLIGHT_DISPLACED | (ordered ? 0 : FLIGHT_FOLLOWED);
    flights->page->displaced[flights->count] = signal;
    atomic_store_explicit(&signal->stand_in, timer, memory_order_release);
    return barrier;
}

static unsigned leave_untimed(enum spool_loss cause)
{
    spool_count_lost(SPOOL_KERNEL, cause, 1);
    return 1;
}

/* Edits our copy of a kernel's packet. Returns how many packets it has become. */
static inline __attribute__((always_inline)) unsigned
time_kernel(struct batch *batch, union packet *packet, uint64_t index)
{
    struct flights *flights = &batch->queue->flights;
    struct spool_origin spare;
    const struct spool_origin *origin = reservation_origin(batch->queue, index, &spare);
    const hsa_signal_t own = packet->dispatch.completion_signal;
    struct program_signal *displaced = NULL;
    uint64_t symbol_id;
    if (UNLIKELY(settings.domains & SPOOL_NO_KERNELS))
        return 1;
    if (UNLIKELY(origin->paused))
        return leave_untimed(SPOOL_LOST_PAUSED);
    if (UNLIKELY(filter_is_on) && !filter_admits(packet->dispatch.kernel_object))
        return leave_untimed(SPOOL_LOST_FILTERED);
    if (batch->count > 1 && settings.mode != SPOOL_MODE_FULL)
        return leave_untimed(SPOOL_LOST_BATCH);
    if (own.handle && settings.mode == SPOOL_MODE_LITE)
        return leave_untimed(SPOOL_LOST_OWN_SIGNAL);
    if (own.handle && (!batch->barriers_left || !(displaced = program_signal_get(own))))
        return leave_untimed(SPOOL_LOST_POOL);
    if (!symbol_id_of(packet->dispatch.kernel_object, &symbol_id))
        return leave_untimed(SPOOL_LOST_SPOOL_FULL);
    struct spool_kernel *record = flights_begin(flights, index);
    if (!record)
        return 1;

    record->origin = *origin;
    record->symbol_id = symbol_id;
    describe(record, packet);
    packet->dispatch.completion_signal = handle_of(flights->page->signals[flights->count]);
    if (displaced) {
        packet[1] = displace(flights, record, displaced, packet_is_ordered(packet));
        batch->barriers_left--;
    }
    flights_commit(flights);
    harvest_expect();
    batch->timed++;
    return displaced ? 2 : 1;
}

static COLD void log_packet(const struct queue *queue, const union packet *packet, uint64_t index)
{
    log_line("GPU %d queue %d packet %" PRIu64 ": type %u, header 0x%04x, signal 0x%" PRIx64
             ", kernel object 0x%" PRIx64,
             queue->flights.gpu->index, queue->flights.queue_id, index, packet_type(packet->header),
             packet->header, packet->dispatch.completion_signal.handle,
             packet_is_kernel(packet) ? packet->dispatch.kernel_object : 0);
}

static COLD void log_batch(const struct batch *batch)
{
    log_line("GPU %d queue %d call %" PRIu64 ": %" PRIu64 " packets, %" PRIu64 " kernels, %" PRIu64
             " timed%s",
             batch->queue->flights.gpu->index, batch->queue->flights.queue_id,
             ++batch->queue->handler_calls, batch->count, batch->kernels, batch->timed,
             batch->count > 1 && settings.mode != SPOOL_MODE_FULL ? " (batch skipped)" : "");
}

/* Up to 5.7 a write that is not smaller than the ring never goes in. */
static uint64_t most_barriers(const struct queue *queue, uint64_t count)
{
    uint64_t taken = count + HOLDBACK_EXTRA_PACKETS + 3;
    if (!proxy_faults.cannot_overflow)
        return count;
    return taken < queue->size ? queue->size - taken : 0;
}

static bool is_traced(const struct queue *queue)
{
    return atomic_load_explicit(&tool_is_active, memory_order_relaxed) &&
           !atomic_load_explicit(&queue->closed, memory_order_relaxed);
}

static __attribute__((noinline)) void edit_packets(const void *packets, uint64_t count,
                                                   uint64_t first_index, struct queue *queue,
                                                   packet_writer *write)
{
    if (UNLIKELY(!is_traced(queue))) {
        write(packets, count);
        return;
    }
    if (UNLIKELY(count > queue->size) && !dispatch_make_room(queue, count)) {
        for (const union packet *packet = packets; packet < (union packet *)packets + count;
             packet++)
            spool_count_lost(SPOOL_KERNEL, SPOOL_LOST_POOL, packet_is_kernel(packet));
        write(packets, count);
        return;
    }
    /* 7.1 points into the ring even for a batch that wraps, so we wrap the reads ourselves. */
    const union packet *ring = queue->proxy->base_address, *source = packets;
    uint64_t offset = ((uintptr_t)packets - (uintptr_t)ring) / sizeof *ring, mask = queue->size - 1;
    if (offset < queue->size) {
        source = ring;
    } else {
        offset = 0;
        mask = UINT64_MAX;
    }

    struct batch batch = {
        .queue = queue, .count = count, .barriers_left = most_barriers(queue, count)};
    uint64_t outgoing = 0;
    for (uint64_t i = 0; i < count; i++) {
        union packet *packet = &queue->outgoing[outgoing];
        *packet = source[(offset + i) & mask];
        if (UNLIKELY(settings.debug > 1))
            log_packet(queue, packet, first_index + i);
        if (packet->dispatch.completion_signal.handle)
            program_signal_reuse(packet->dispatch.completion_signal);
        batch.kernels += packet_is_kernel(packet);
        outgoing += packet_is_kernel(packet) ? time_kernel(&batch, packet, first_index + i) : 1;
    }
    if (UNLIKELY(settings.debug))
        log_batch(&batch);
    if (proxy_faults.cannot_overflow)
        outgoing = holdback_admit(&queue->holdback, queue->outgoing, outgoing, first_index + count);
    write(queue->outgoing, outgoing); /* once: a second write could overtake or crash */
}

/* Nearly every launch is one kernel with no signal, which needs little of edit_packets. */
static bool is_plain_launch(const struct queue *queue, const union packet *packet, uint64_t count)
{
    return count == 1 && !packet->dispatch.completion_signal.handle &&
           packet_type(packet->header) == HSA_PACKET_TYPE_KERNEL_DISPATCH && !settings.debug &&
           !proxy_faults.cannot_overflow && is_traced(queue);
}

static __attribute__((noinline)) void edit_plain_launch(const union packet *packet, uint64_t index,
                                                        struct queue *queue, packet_writer *write)
{
    *queue->outgoing = *packet;
    time_kernel(&(struct batch){.queue = queue, .count = 1}, queue->outgoing, index);
    write(queue->outgoing, 1);
}

void dispatch_packets(const void *packets, uint64_t count, uint64_t first_index, void *data,
                      packet_writer *write)
{
    struct queue *queue = data;
    const union packet *packet = packets;
    if (UNLIKELY(dispatch_only_forwards()) && count == 1 &&
        !packet->dispatch.completion_signal.handle) {
        /* The handler alone writes this, so it needs no locked instruction. */
        atomic_store_explicit(&queue->flights.paused,
                              atomic_load_explicit(&queue->flights.paused, memory_order_relaxed) +
                                  packet_is_kernel(packet),
                              memory_order_relaxed);
        write(packets, count);
    } else if (is_plain_launch(queue, packet, count)) {
        edit_plain_launch(packet, first_index, queue, write);
    } else {
        edit_packets(packets, count, first_index, queue, write);
    }
}
