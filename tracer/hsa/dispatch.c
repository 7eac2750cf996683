/* The launch path. */
#include "hsa/dispatch.h"

#include "core/log.h"
#include "counters/counted.h"
#include "hsa/launch.h"
#include "hsa/reservations.h"
#include "hsa/tool.h"

#include <inttypes.h>

/* A batch's records lie in one block. HIP's graphs take nine, and one more for 256 kernels. */
enum { RECORDS_OF_A_BATCH = 64 };

/* One call of the handler. */
struct pass {
    struct queue *queue;
    const union packet *source;
    uint64_t offset, mask; /* of the packets in `source` */
    uint64_t first_index, count;
    struct reservation made_up;
    /* The kernels of one batch that lie together, as places among the packets. */
    uint64_t run_start, run_end, run_last_ordered;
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

static const union packet *packet_at(const struct pass *pass, uint64_t place)
{
    return &pass->source[(pass->offset + place) & pass->mask];
}

static const struct reservation *reservation_for(struct pass *pass, uint64_t place)
{
    const struct reservation *seen = reservation_of(pass->queue, pass->first_index + place);
    if (!seen && !pass->made_up.origin.tid)
        reservation_make_up(&pass->made_up, pass->first_index, pass->count);
    return seen ? seen : &pass->made_up;
}

static void find_run(struct pass *pass, uint64_t place, uint64_t batch)
{
    pass->run_start = pass->run_last_ordered = place;
    for (; place < pass->count && packet_is_kernel(packet_at(pass, place)) &&
           reservation_for(pass, place)->batch == batch;
         place++)
        if (packet_is_ordered(packet_at(pass, place)))
            pass->run_last_ordered = place;
    pass->run_end = place;
}

/* Where the runtime gives us a graph's kernels one by one, they are timed one by one. */
static bool joins_open_batch(struct pass *pass, uint64_t place, uint64_t batch)
{
    struct queue *queue = pass->queue;
    const struct open_batch *open = &queue->open_batch;
    if (place >= pass->run_end)
        find_run(pass, place, batch);
    if (open->batch != batch)
        in_flight_keep_together(&queue->flights, RECORDS_OF_A_BATCH);
    return open->batch == batch && open->next_index == pass->first_index + place &&
           queue->flights.page && (open->has_grown || pass->run_end - pass->run_start > 1);
}

/* False, with the loss counted, if the kernel can be timed neither in place nor with a barrier. */
static bool choose_way(struct pass *pass, struct launch *launch, enum signal_sharing sharing)
{
    if (!launch->packet->dispatch.completion_signal.handle)
        return true;
    if (!launch->own)
        return launch_leave_untimed(launch, SPOOL_LOST_POOL);
    if (sharing == SIGNAL_SOLE)
        return true;
    if (settings.mode == SPOOL_MODE_LITE)
        return sharing == SIGNAL_UNSURE || launch_leave_untimed(launch, SPOOL_LOST_OWN_SIGNAL);
    launch->displaces = pass->barriers_left > 0;
    pass->barriers_left -= launch->displaces;
    return launch->displaces || launch_leave_untimed(launch, SPOOL_LOST_POOL);
}

/*
 * In a batch, a kernel needs no signal if a later one waits for it: the first kernel's start and
 * the ends of the others then cover all. Returns how many packets the kernel has become.
 */
static unsigned time_kernel(struct pass *pass, uint64_t place, struct launch *launch,
                            enum signal_sharing sharing)
{
    const struct reservation *reservation = reservation_for(pass, place);
    struct open_batch *open = &pass->queue->open_batch;
    launch->origin = &reservation->origin;
    if (!launch_is_wanted(launch))
        return 1;
    const bool joins = reservation->batch && joins_open_batch(pass, place, reservation->batch);
    launch->joined = joins ? open->skipped + 1 : 0;
    *open = (struct open_batch){reservation->batch, launch->index + 1, .has_grown = joins};
    if (joins && place < pass->run_last_ordered) {
        open->skipped = launch->joined;
        return 1;
    }
    const bool is_counted = UNLIKELY(counting) && counted_choose(launch, pass->barriers_left);
    if (!(is_counted || choose_way(pass, launch, sharing)) || !launch_record(launch)) {
        open->next_index = 0;
        return 1;
    }
    pass->timed += joins ? launch->joined : 1;
    if (!is_counted)
        return 1 + launch->displaces;
    const unsigned packets = counted_surround(launch);
    pass->barriers_left -= packets - 1;
    return packets;
}

static unsigned edit_kernel(struct pass *pass, uint64_t place, union packet *packet)
{
    const hsa_signal_t own = packet->dispatch.completion_signal;
    struct launch launch = {pass->queue, packet, pass->first_index + place,
                            .own = own.handle ? program_signal_get(own) : NULL};
    const enum signal_sharing sharing =
        launch.own ? program_signal_submit(launch.own, USED_BY_KERNEL) : SIGNAL_SOLE;
    const unsigned packets = time_kernel(pass, place, &launch, sharing);
    if (launch.own)
        milestone_set(&launch.own->milestone, strand_latest(&pass->queue->strand));
    pass->kernels++;
    return packets;
}

/* Of the signals of a barrier-OR, nothing tells which one ended the wait. */
static void follow_barrier(struct queue *queue, const union packet *packet)
{
    const hsa_signal_t own = packet->barrier.completion_signal;
    const bool waits_for_all = packet_type(packet->header) != HSA_PACKET_TYPE_BARRIER_OR;
    for (unsigned i = 0; waits_for_all && i < packet_dependencies(packet); i++) {
        const hsa_signal_t dependency = packet->barrier.dep_signal[i];
        struct milestone *awaited = dependency.handle ? program_signal_milestone(dependency) : NULL;
        if (awaited)
            strand_await(&queue->strand, awaited, 0);
    }
    struct program_signal *signal = own.handle ? program_signal_get(own) : NULL;
    if (!signal)
        return;
    program_signal_submit(signal, USED_BY_BARRIER);
    strand_mark(&queue->strand, &signal->milestone, packet_is_ordered(packet));
}

/* Edits our copy of a packet. Returns how many packets it has become. */
static unsigned edit_packet(struct pass *pass, uint64_t place, union packet *packet)
{
    if (packet_is_kernel(packet))
        return edit_kernel(pass, place, packet);
    if (packet_dependencies(packet))
        follow_barrier(pass->queue, packet);
    else if (packet->dispatch.completion_signal.handle)
        program_signal_reuse(packet->dispatch.completion_signal);
    return 1;
}

static COLD void log_packet(const struct queue *queue, const union packet *packet, uint64_t index)
{
    log_line("GPU %d queue %d packet %" PRIu64 ": type %u, header 0x%04x, signal 0x%" PRIx64
             ", kernel object 0x%" PRIx64,
             queue->flights.gpu->index, queue->flights.queue_id, index, packet_type(packet->header),
             packet->header, packet->dispatch.completion_signal.handle,
             packet_is_kernel(packet) ? packet->dispatch.kernel_object : 0);
}

static COLD void log_pass(const struct pass *pass)
{
    log_line("GPU %d queue %d call %" PRIu64 ": %" PRIu64 " packets, %" PRIu64 " kernels, %" PRIu64
             " timed",
             pass->queue->flights.gpu->index, pass->queue->flights.queue_id,
             ++pass->queue->handler_calls, pass->count, pass->kernels, pass->timed);
}

/* A write as long as the ring never goes in up to 5.7, and can abort the program from 7.1. */
static uint64_t most_barriers(const struct queue *queue, uint64_t count)
{
    const uint64_t taken = count + (proxy_faults.cannot_overflow ? HOLDBACK_EXTRA_PACKETS + 3 : 1);
    if (!proxy_faults.cannot_overflow && count >= queue->size)
        return count; /* it is that long already */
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
    struct pass pass = {queue,       packets, .mask = UINT64_MAX,
                        first_index, count,   .barriers_left = most_barriers(queue, count)};
    /* 7.1 points into the ring even for a batch that wraps, so we wrap the reads ourselves. */
    const union packet *ring = queue->proxy->base_address;
    const uint64_t offset = ((uintptr_t)packets - (uintptr_t)ring) / sizeof *ring;
    if (offset < queue->size) {
        pass.source = ring;
        pass.offset = offset;
        pass.mask = queue->size - 1;
    }

    uint64_t outgoing = 0;
    for (uint64_t place = 0; place < count; place++) {
        union packet *packet = &queue->outgoing[outgoing];
        *packet = *packet_at(&pass, place);
        if (UNLIKELY(settings.debug > 1))
            log_packet(queue, packet, first_index + place);
        outgoing += edit_packet(&pass, place, packet);
    }
    if (UNLIKELY(settings.debug))
        log_pass(&pass);
    if (proxy_faults.cannot_overflow)
        outgoing = holdback_admit(&queue->holdback, queue->outgoing, outgoing, first_index + count);
    write(queue->outgoing, outgoing); /* once: a second write could overtake or crash */
}

/* Nearly every launch is one kernel with no signal, which needs little of edit_packets. */
static bool is_plain_launch(const struct queue *queue, const union packet *packet, uint64_t count)
{
    return count == 1 && !packet->dispatch.completion_signal.handle &&
           packet_type(packet->header) == HSA_PACKET_TYPE_KERNEL_DISPATCH && queue->is_plain &&
           is_traced(queue);
}

static __attribute__((noinline)) void edit_plain_launch(const union packet *packet, uint64_t index,
                                                        struct queue *queue, packet_writer *write)
{
    const struct reservation *reservation = reservation_of(queue, index);
    if (UNLIKELY(!reservation || reservation->batch)) {
        edit_packets(packet, 1, index, queue, write);
        return;
    }
    const struct launch launch = {queue, queue->outgoing, index, .origin = &reservation->origin};
    *queue->outgoing = *packet;
    if (launch_is_wanted(&launch))
        launch_record(&launch);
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
