/* One queue's counted kernels. */
#include "counters/counted.h"

#include "core/definitions.h"
#include "core/writer.h"
#include "counters/gate.h"
#include "hsa/harvester.h"
#include "hsa/launch.h"
#include "spool/system.h"

#include <stdlib.h>

struct counted_kernel {
    uint64_t id;
    int64_t launch_ns;
    struct kernel_address *address;
    uint32_t group;
};

struct counted {
    const struct gpu *gpu;
    struct device *device;
    amd_signal_t *progress; /* it falls by one as each kernel arrives, and as it is done */
    /* Kernels wait for these in turn, so that one can be shut before the queue comes back to it. */
    amd_signal_t *doors[2];
    struct ticket ticket;
    bool is_inside; /* the oldest kernel has been let in */
    atomic_bool is_closed;
    _Atomic uint64_t added, done;
    uint64_t capacity;
    struct counted_kernel kernels[];
};

static struct writer writer = {.kind = SPOOL_BLOCK_EVENTS};
static _Atomic uint64_t pending;

struct counted *counted_open(const struct gpu *gpu, uint64_t ring_packets)
{
    struct device *device = counting ? device_of(gpu) : NULL;
    struct counted *counted =
        device ? calloc(1, sizeof *counted + ring_packets * sizeof *counted->kernels) : NULL;
    if (!counted)
        return NULL;
    *counted = (struct counted){
        gpu, device, timer_new(), {timer_new(), timer_new()}, .capacity = ring_packets};
    if (counted->progress && counted->doors[0] && counted->doors[1])
        return counted;
    counted_free(counted);
    return NULL;
}

void counted_free(struct counted *counted)
{
    for (int i = 0; counted && i < 3; i++) {
        const amd_signal_t *signal = i < 2 ? counted->doors[i] : counted->progress;
        if (signal)
            hsa.signal_destroy(handle_of(signal));
    }
    free(counted);
}

static bool leave_uncounted(enum spool_loss cause)
{
    spool_count_lost(SPOOL_COUNTS, cause, 1);
    return false;
}

bool counted_choose(struct launch *launch, uint64_t spare)
{
    const struct counted *counted = launch->queue->counted;
    const bool has_signal = launch->packet->dispatch.completion_signal.handle;
    const enum kernel_counting verdict = filter_counts(launch->packet->dispatch.kernel_object);
    if (verdict != KERNEL_COUNTED)
        return verdict != KERNEL_NOT_ASKED_FOR &&
               leave_uncounted(verdict == KERNEL_OVERDUE ? SPOOL_LOST_OVERDUE
                                                         : SPOOL_LOST_COLLECTIVE);
    if (!counted || !harvester_is_running())
        return leave_uncounted(counted ? SPOOL_LOST_UNFINISHED : SPOOL_LOST_NO_COUNTERS);
    if (spare < COUNTED_PACKETS - 1 || counted->added - counted->done == counted->capacity ||
        (has_signal && !launch->own))
        return leave_uncounted(SPOOL_LOST_POOL);
    launch->packet->header |= 1 << HSA_PACKET_HEADER_BARRIER;
    /* So that the counts are there when the program learns of the kernel's end. */
    launch->displaces = has_signal;
    return true;
}

static uint32_t take_turn(struct device *device, struct kernel_address *address)
{
    const uint64_t launches =
        counting->turns_by_kernel && address ? address->turns++ : device->launches++;
    return (uint32_t)(launches / counting->turn % counting->group_count);
}

unsigned counted_surround(const struct launch *launch)
{
    struct counted *counted = launch->queue->counted;
    union packet *packets = launch->packet;
    const struct flights *flights = &launch->queue->flights;
    const uint64_t number = counted->added;
    struct kernel_address *address =
        handle_map_find(&kernel_addresses, packets->dispatch.kernel_object);
    const uint32_t group = take_turn(counted->device, address);
    const struct profile *profile = &counted->device->profiles[group];

    if (launch->displaces)
        packets[8] = packets[1];
    packets[3] = packets[0];
    packets[0] = packets[7] = packet_barrier(true, handle_of(counted->progress));
    packets[1] = packet_barrier(true, (hsa_signal_t){0});
    packets[1].barrier.dep_signal[0] = handle_of(counted->doors[number % 2]);
    packets[2] = profile->start;
    packets[4] = profile->read;
    packets[5] = profile->stop;
    packets[6] = profile->leave;
    packets[7].header |= HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;

    counted->kernels[number % counted->capacity] = (struct counted_kernel){
        in_flight_next_id(flights) - 1, launch->origin->time_ns, address, group};
    const bool is_first = !pending++;
    counted->added = number + 1;
    if (is_first)
        harvester_wake();
    return COUNTED_PACKETS - 1 + launch->displaces;
}

static void set_door(amd_signal_t *door, bool is_open)
{
    __atomic_store_n(&door->value, !is_open, __ATOMIC_RELEASE);
}

static void finish_kernel(struct counted *counted, struct spool_gate *gate, int64_t now_ns)
{
    const struct counted_kernel *kernel = &counted->kernels[counted->done % counted->capacity];
    const struct profile *profile = &counted->device->profiles[kernel->group];
    struct spool_count values[SPOOL_MOST_SELECTS];
    const size_t bytes = profile->group->select_count * sizeof *values;
    const bool is_read = profile_read(profile, values);
    const enum gate_stay stay = gate_leave(gate, now_ns, counted->ticket);
    if (stay == GATE_OVERDUE && kernel->address)
        kernel->address->counting = KERNEL_OVERDUE;
    struct spool_counts *record =
        stay == GATE_ALONE && is_read
            ? writer_begin(&writer, SPOOL_RECORD_COUNTS, sizeof *record + bytes)
            : NULL;
    if (!record) {
        leave_uncounted(stay != GATE_ALONE ? SPOOL_LOST_OVERDUE
                        : is_read          ? SPOOL_LOST_SPOOL_FULL
                                           : SPOOL_LOST_NO_COUNTERS);
        return;
    }
    *record = (struct spool_counts){record->head, kernel->launch_ns,   now_ns,
                                    kernel->id,   counted->gpu->index, kernel->group};
    memcpy(record->values, values, bytes);
    writer_commit(&writer);
}

void counted_settle(struct counted *counted)
{
    struct spool_gate *gate = &counting->gates[counted->gpu->index];
    while (!counted->is_closed && counted->done != counted->added) {
        const int64_t now_ns = spool_now();
        const uint64_t steps = (uint64_t)(1 - signal_value(counted->progress)) - 2 * counted->done;
        amd_signal_t *door = counted->doors[counted->done % 2];
        if (!counted->is_inside && steps && gate_enter(gate, now_ns, &counted->ticket)) {
            counted->is_inside = true;
            set_door(door, true);
        }
        if (counted->is_inside)
            gate_stay(gate, now_ns);
        if (!counted->is_inside || steps < 2) {
            harvest_expect();
            return;
        }
        finish_kernel(counted, gate, now_ns);
        set_door(door, false);
        counted->is_inside = false;
        counted->done++;
        pending--;
    }
}

bool counted_are_pending(void)
{
    return pending;
}

static void give_up(struct counted *counted)
{
    const uint64_t left = counted->added - counted->done;
    if (counted->is_inside)
        gate_leave(&counting->gates[counted->gpu->index], spool_now(), counted->ticket);
    spool_count_lost(SPOOL_COUNTS, SPOOL_LOST_UNFINISHED, (int64_t)left);
    pending -= left;
}

void counted_close(struct counted *counted)
{
    if (!counted)
        return;
    counted_settle(counted);
    if (!atomic_exchange(&counted->is_closed, true))
        give_up(counted);
}

void counted_let_all_in(struct counted *counted)
{
    counted_close(counted);
    /* What is let in now starts and stops the counters under whoever holds the gate. */
    if (counted->done != counted->added)
        counting->gates[counted->gpu->index].intrusions++;
    set_door(counted->doors[0], true);
    set_door(counted->doors[1], true);
}
