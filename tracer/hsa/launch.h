/* Records one kernel, and edits our copy of its packet so that it will be timed. */
#ifndef RTL_TRACER_LAUNCH_H
#define RTL_TRACER_LAUNCH_H

#include "core/settings.h"
#include "core/spool.h"
#include "hsa/filter.h"
#include "hsa/harvest.h"
#include "hsa/program_signals.h"
#include "hsa/queues.h"
#include "hsa/symbols.h"
#include "sites/graphs.h"

struct launch {
    struct queue *queue;
    union packet *packet; /* with room for those that go with it */
    uint64_t index;
    const struct spool_origin *origin;
    uint32_t joined;            /* as in its record, if it joins a batch; else 0 */
    struct program_signal *own; /* the packet's signal, or NULL if it has none */
    bool displaces;             /* that signal moves to a barrier */
};

static inline void launch_describe(struct spool_kernel *record, const union packet *packet)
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
    record->flags = packet_is_ordered(packet) ? FLIGHT_ORDERED : 0;
    atomic_store_explicit(&record->state, SPOOL_IN_FLIGHT, memory_order_relaxed);
}

/*
 * The program's signal goes on a barrier after its kernel, so the GPU still completes it and the
 * program never depends on a thread of ours. The barrier waits for that kernel and for no other.
 */
static inline void launch_displace(const struct launch *launch, struct spool_kernel *record,
                                   amd_signal_t *timer)
{
    const bool ordered = packet_is_ordered(launch->packet);
    launch->packet[1] = packet_barrier(ordered, launch->packet->dispatch.completion_signal);
    if (!ordered)
        launch->packet[1].barrier.dep_signal[0] = handle_of(timer);
    record->flags |= FLIGHT_DISPLACED | (ordered ? 0 : FLIGHT_FOLLOWED);
    atomic_store_explicit(&launch->own->stand_in, timer, memory_order_release);
}

static inline bool launch_leave_untimed(const struct launch *launch, enum spool_loss cause)
{
    spool_count_lost(SPOOL_KERNEL, cause, launch->joined ? launch->joined : 1);
    return false;
}

/* A batch is no one node, so only full mode has a node's site. */
static inline void launch_place_in_graph(struct spool_kernel *record, const union packet *packet)
{
    const struct kernel_address *address =
        handle_map_find(&kernel_addresses, packet->dispatch.kernel_object);
    if (address && settings.mode == SPOOL_MODE_FULL)
        record->origin.site = graph_kernel_site(record, address->name_key);
}

/* Whether the user wants it recorded. If not, it is counted. */
static inline bool launch_is_wanted(const struct launch *launch)
{
    if (UNLIKELY(settings.domains & SPOOL_NO_KERNELS))
        return false;
    if (UNLIKELY(launch->origin->paused))
        return launch_leave_untimed(launch, SPOOL_LOST_PAUSED);
    if (UNLIKELY(filter_is_on) && !filter_admits(launch->packet->dispatch.kernel_object))
        return launch_leave_untimed(launch, SPOOL_LOST_FILTERED);
    return true;
}

/* False, with the packet as it was and the loss counted, if it cannot be timed. */
static inline __attribute__((always_inline)) bool launch_record(const struct launch *launch)
{
    struct flights *flights = &launch->queue->flights;
    union packet *packet = launch->packet;
    uint64_t symbol_id;
    if (!symbol_id_of(packet->dispatch.kernel_object, &symbol_id))
        return launch_leave_untimed(launch, SPOOL_LOST_SPOOL_FULL);
    struct spool_kernel *record = in_flight_begin(flights, launch->index);
    if (!record)
        return false;

    amd_signal_t *timer = flights->page->signals[flights->count];
    record->origin = *launch->origin;
    record->symbol_id = symbol_id;
    launch_describe(record, packet);
    if (launch->joined) {
        record->flags |= SPOOL_JOINS_BATCH;
        record->joined = launch->joined;
    } else {
        if (UNLIKELY(record->origin.in_graph && record->origin.site))
            launch_place_in_graph(record, packet);
        strand_add_work(&launch->queue->strand, in_flight_next_id(flights));
    }
    if (launch->own)
        flights->page->own[flights->count] = launch->own;
    if (launch->displaces)
        launch_displace(launch, record, timer);
    if (launch->own && !launch->displaces) {
        record->flags |= FLIGHT_IN_PLACE;
        program_signal_read_into(launch->own, timer);
    } else {
        packet->dispatch.completion_signal = handle_of(timer);
    }
    in_flight_commit(flights);
    harvest_expect();
    return true;
}

#endif
