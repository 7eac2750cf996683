/* The AQL packet processor: one packet at a time for each queue, in order. */
#include "sim.h"

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <string.h>

enum { VENDOR_PM4_IB = 1, VENDOR_BARRIER_VALUE = 2, BARRIER_DEPS = 5, FAULT_ADDRESS = 0xbad000 };

struct vendor_packet {
    uint16_t header;
    uint8_t format;
    /* The rest is the barrier-value layout. */
    hsa_signal_t signal;
    int64_t value;
    int64_t mask;
    uint32_t condition;
};

union packet {
    uint16_t header;
    hsa_kernel_dispatch_packet_t dispatch; /* every type has its completion signal in this place */
    hsa_barrier_and_packet_t barrier;
    struct vendor_packet vendor;
};
_Static_assert(sizeof(union packet) == 64, "AQL packets are 64 bytes");

static unsigned type_of(uint16_t header)
{
    return header & 0xff;
}

static int64_t signal_value(hsa_signal_t signal)
{
    return __atomic_load_n(&((amd_signal_t *)signal.handle)->value, __ATOMIC_ACQUIRE);
}

static bool profiling_enabled(const struct queue *queue)
{
    const amd_queue_t *descriptor =
        (void *)((char *)queue->read_index - offsetof(amd_queue_t, read_dispatch_id));
    return __atomic_load_n(&descriptor->queue_properties, __ATOMIC_RELAXED) &
           AMD_QUEUE_PROPERTIES_ENABLE_PROFILING;
}

static union packet *head_slot(const struct queue *queue)
{
    return (union packet *)queue->ring + *queue->read_index % (queue->ring_bytes / 64);
}

static bool fetch(struct queue *queue)
{
    if (*queue->read_index >= queue->announced)
        return false;
    union packet *slot = head_slot(queue);
    if (type_of(__atomic_load_n(&slot->header, __ATOMIC_ACQUIRE)) == HSA_PACKET_TYPE_INVALID)
        return false;
    queue->aql = (struct aql_state){.phase = AQL_WAITING, .start = clock_now()};
    memcpy(queue->aql.packet, slot, sizeof *slot);
    return true;
}

static void release_slot(struct queue *queue)
{
    __atomic_store_n(&head_slot(queue)->header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELAXED);
    __atomic_store_n(queue->read_index, *queue->read_index + 1, __ATOMIC_RELEASE);
}

/* A dependency stays met once it has been seen at zero. */
static bool barrier_open(const hsa_barrier_and_packet_t *barrier, unsigned *met, bool need_all)
{
    unsigned present = 0;
    for (int i = 0; i < BARRIER_DEPS; i++) {
        if (!barrier->dep_signal[i].handle)
            continue;
        present |= 1u << i;
        if (!(*met & 1u << i) && signal_value(barrier->dep_signal[i]) == 0)
            *met |= 1u << i;
    }
    return *met == present || (*met && !need_all);
}

static bool value_barrier_open(const struct vendor_packet *barrier)
{
    if (!barrier->signal.handle)
        return true;
    int64_t value = signal_value(barrier->signal) & barrier->mask;
    switch (barrier->condition) {
    case HSA_SIGNAL_CONDITION_EQ:
        return value == barrier->value;
    case HSA_SIGNAL_CONDITION_NE:
        return value != barrier->value;
    case HSA_SIGNAL_CONDITION_LT:
        return value < barrier->value;
    case HSA_SIGNAL_CONDITION_GTE:
        return value >= barrier->value;
    default:
        fatal("barrier-value packet with condition %u", barrier->condition);
    }
}

/* Names the packet, and says whether it may run now. */
static bool ready(struct aql_state *state, const union packet *packet)
{
    switch (type_of(packet->header)) {
    case HSA_PACKET_TYPE_KERNEL_DISPATCH:
        state->type = "kernel";
        state->kernel = kernel_at(packet->dispatch.kernel_object);
        return kernel_released(state->kernel, &packet->dispatch);
    case HSA_PACKET_TYPE_BARRIER_AND:
        state->type = "barrier_and";
        return barrier_open(&packet->barrier, &state->deps_met, true);
    case HSA_PACKET_TYPE_BARRIER_OR:
        state->type = "barrier_or";
        return barrier_open(&packet->barrier, &state->deps_met, false);
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
        if (packet->vendor.format == VENDOR_PM4_IB) {
            state->type = "pm4";
            return true;
        }
        if (packet->vendor.format == VENDOR_BARRIER_VALUE) {
            state->type = "barrier_value";
            return value_barrier_open(&packet->vendor);
        }
    }
    fatal("unknown AQL packet: header 0x%04x, format %u", packet->header, packet->vendor.format);
}

/* Returns the packet's end. Barriers and waiting kernels end a tick after they are released. */
static uint64_t run(struct aql_state *state, const union packet *packet)
{
    uint64_t bytes;
    if (!state->kernel || state->kernel->action == KERNEL_WAIT)
        return clock_now() + TICK_NS;
    if (blit_run(&packet->dispatch, &bytes)) {
        state->type = "blit";
        return state->start + clock_copy_duration(bytes);
    }
    if (state->kernel->action >= KERNEL_HANG || kernel_hangs_now(state->kernel)) {
        state->type = state->kernel->action <= KERNEL_HANG ? "hang" : "fault";
        return NEVER;
    }
    return state->start + kernel_duration(state->kernel, &packet->dispatch);
}

static void log_packet(const struct queue *queue, const union packet *packet)
{
    const hsa_kernel_dispatch_packet_t none = {0};
    const hsa_kernel_dispatch_packet_t *kernel = queue->aql.kernel ? &packet->dispatch : &none;
    struct log_entry entry = {
        .type = queue->aql.type,
        .name = queue->aql.kernel ? queue->aql.kernel->name : NULL,
        .header = packet->header,
        .has_signal = packet->dispatch.completion_signal.handle != 0,
        .grid = {kernel->grid_size_x, kernel->grid_size_y, kernel->grid_size_z},
        .workgroup = {kernel->workgroup_size_x, kernel->workgroup_size_y, kernel->workgroup_size_z},
        .start = queue->aql.start,
        .end = queue->busy_until == NEVER ? 0 : queue->busy_until,
    };
    log_write(queue, &entry);
}

/* The owner may reuse the signal as soon as its value drops, so read it all before that. */
static void complete_signal(const struct queue *queue, amd_signal_t *signal)
{
    bool interrupts = signal->event_mailbox_ptr != 0;
    uint32_t event_id = signal->event_id;
    if (profiling_enabled(queue)) {
        signal->start_ts = clock_to_ticks(queue->gpu, queue->aql.start);
        signal->end_ts = clock_to_ticks(queue->gpu, queue->busy_until);
    }
    __atomic_fetch_sub(&signal->value, 1, __ATOMIC_SEQ_CST);
    if (interrupts)
        event_set(event_id);
}

static void finish(struct queue *queue, const union packet *packet)
{
    if (queue->aql.kernel)
        pm4_count_kernel(queue, &packet->dispatch);
    log_packet(queue, packet);
    if (packet->dispatch.completion_signal.handle)
        complete_signal(queue, (amd_signal_t *)packet->dispatch.completion_signal.handle);
    queue->aql.phase = AQL_IDLE;
}

/* The kernel will never finish, and its queue will run nothing more. */
static void get_stuck(const struct queue *queue, const union packet *packet)
{
    log_packet(queue, packet);
    if (queue->aql.kernel->action == KERNEL_FAULT)
        event_raise_fault(queue->gpu, FAULT_ADDRESS);
    if (queue->aql.kernel->action == KERNEL_STRAY)
        event_raise_fault(queue->gpu, kernel_first_argument(&packet->dispatch));
}

bool aql_step(struct queue *queue)
{
    struct aql_state *state = &queue->aql;
    const union packet *packet = (const union packet *)state->packet;
    if (state->phase == AQL_RUNNING) {
        sampling_catch_up(queue);
        finish(queue, packet);
        return true;
    }
    if (state->phase == AQL_IDLE && !fetch(queue))
        return false;
    if (!ready(state, packet))
        return false;
    if (type_of(packet->header) == HSA_PACKET_TYPE_VENDOR_SPECIFIC &&
        packet->vendor.format == VENDOR_PM4_IB && !pm4_run_on_memory((const uint32_t *)packet) &&
        !pm4_run(queue, (const uint32_t *)packet))
        kernel_forget(); /* ROCr flushes the code cache this way after it loads a code object */
    queue->busy_until = run(state, packet);
    state->phase = AQL_RUNNING;
    release_slot(queue);
    if (queue->busy_until == NEVER)
        get_stuck(queue, packet);
    return true;
}
