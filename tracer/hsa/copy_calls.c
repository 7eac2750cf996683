/* The runtime's asynchronous copy functions, each described as transfers for copies.c to time. */
#include "hsa/copies.h"

#include "core/settings.h"
#include "hsa/tool.h"

/* An operation of hsa_amd_memory_async_batch_copy. With entries, some fields point to lists. */
struct batch_copy {
    uint16_t version, type, entries, traffic_class;
    hsa_signal_t signal;
    union {
        const void *source;
        const void *const *sources;
    };
    hsa_agent_t source_agent;
    union {
        hsa_agent_t target_agent;
        const hsa_agent_t *target_agents;
    };
    union {
        const void *target;
        const void *const *targets;
    };
    union {
        size_t bytes;
        const size_t *sizes;
    };
    uint64_t rest[9];
};
_Static_assert(sizeof(struct batch_copy) == 128, "as the runtime has it");
enum { BATCH_VERSION = 1, BATCH_BROADCAST = 1, BATCH_FIRST_INDIRECT = 3 };

struct place {
    const void *address;
    hsa_agent_t agent;
};

/* The agents that the program names choose the engine, and need not own the memory. */
static struct gpu *owner_of(struct place place, bool address_is_direct)
{
    hsa_amd_pointer_info_t info = {.size = sizeof info};
    if (!address_is_direct ||
        hsa.pointer_info((void *)place.address, &info, NULL, NULL, NULL) != HSA_STATUS_SUCCESS ||
        info.type == HSA_EXT_POINTER_TYPE_UNKNOWN)
        return gpu_of(place.agent);
    return info.type == HSA_EXT_POINTER_TYPE_LOCKED ? NULL : gpu_of(info.agentOwner);
}

/* A copy appears on the GPU that it leaves, else on the one it reaches, else on its engine's. */
static void describe(struct transfer *transfer, struct place target, struct place source,
                     uint64_t bytes, bool direct)
{
    struct gpu *from = owner_of(source, direct), *to = owner_of(target, direct);
    struct gpu *const choices[] = {from, to, gpu_of(source.agent), gpu_of(target.agent),
                                   gpu_first()};
    for (size_t i = 0; i < sizeof choices / sizeof(struct gpu *) && !transfer->gpu; i++)
        transfer->gpu = choices[i];
    transfer->record.bytes = bytes;
    transfer->record.source = (uint64_t)source.address;
    transfer->record.target = (uint64_t)target.address;
    transfer->record.source_gpu = from ? from->index : SPOOL_HOST;
    transfer->record.target_gpu = to ? to->index : SPOOL_HOST;
}

/* A copy of no bytes succeeds and never fires its signal. */
static struct copy *begin_one(struct place target, struct place source, uint64_t bytes,
                              struct dependencies dependencies, hsa_signal_t signal)
{
    struct copy *copy =
        tool_is_active && bytes && signal.handle ? copy_begin(signal, 1, dependencies) : NULL;
    if (copy)
        describe(copy->transfers, target, source, bytes, true);
    return copy;
}

static hsa_status_t watched(struct copy *copy, hsa_status_t status)
{
    copy_watch(copy, status);
    return status;
}

static hsa_status_t copy_plain(void *target, hsa_agent_t target_agent, const void *source,
                               hsa_agent_t source_agent, size_t bytes, uint32_t wait_count,
                               const hsa_signal_t *waits, hsa_signal_t signal)
{
    struct copy *copy =
        begin_one((struct place){target, target_agent}, (struct place){source, source_agent}, bytes,
                  (struct dependencies){waits, wait_count}, signal);
    return watched(copy, hsa.async_copy(target, target_agent, source, source_agent, bytes,
                                        wait_count, waits, signal));
}

static hsa_status_t copy_on_engine(void *target, hsa_agent_t target_agent, const void *source,
                                   hsa_agent_t source_agent, size_t bytes, uint32_t wait_count,
                                   const hsa_signal_t *waits, hsa_signal_t signal, int engine,
                                   bool force)
{
    struct copy *copy =
        begin_one((struct place){target, target_agent}, (struct place){source, source_agent}, bytes,
                  (struct dependencies){waits, wait_count}, signal);
    return watched(copy, hsa.async_copy_on_engine(target, target_agent, source, source_agent, bytes,
                                                  wait_count, waits, signal, engine, force));
}

static hsa_status_t copy_rect(const hsa_pitched_ptr_t *target, const hsa_dim3_t *target_offset,
                              const hsa_pitched_ptr_t *source, const hsa_dim3_t *source_offset,
                              const hsa_dim3_t *range, hsa_agent_t agent,
                              hsa_amd_copy_direction_t direction, uint32_t wait_count,
                              const hsa_signal_t *waits, hsa_signal_t signal)
{
    const hsa_agent_t host = {0};
    const bool to_gpu = direction == hsaHostToDevice || direction == hsaDeviceToDevice;
    const bool from_gpu = direction == hsaDeviceToHost || direction == hsaDeviceToDevice;
    struct copy *copy = NULL;
    if (target && source && range)
        copy = begin_one((struct place){target->base, to_gpu ? agent : host},
                         (struct place){source->base, from_gpu ? agent : host},
                         (uint64_t)range->x * range->y * range->z,
                         (struct dependencies){waits, wait_count}, signal);
    if (copy) {
        copy->transfers->record.width = range->x;
        copy->transfers->record.height = range->y;
    }
    return watched(copy, hsa.async_copy_rect(target, target_offset, source, source_offset, range,
                                             agent, direction, wait_count, waits, signal));
}

static bool is_readable(const struct batch_copy *operation)
{
    return operation->version == BATCH_VERSION && operation->signal.handle && operation->source &&
           operation->target && operation->bytes && operation->target_agent.handle;
}

/* An operation with several entries is one transfer, of their total size. */
static void describe_operation(struct transfer *transfer, const struct batch_copy *operation)
{
    struct place target = {operation->target, operation->target_agent};
    struct place source = {operation->source, operation->source_agent};
    uint64_t bytes = operation->bytes;
    if (operation->entries) {
        target = (struct place){operation->targets[0], operation->target_agents[0]};
        bytes = 0;
        for (unsigned i = 0; i < operation->entries; i++)
            bytes += operation->type == BATCH_BROADCAST ? operation->bytes : operation->sizes[i];
        if (operation->type != BATCH_BROADCAST)
            source.address = operation->sources[0];
    }
    describe(transfer, target, source, bytes, operation->type < BATCH_FIRST_INDIRECT);
}

static hsa_status_t copy_batch(const struct batch_copy *operations, uint32_t count,
                               uint32_t wait_count, const hsa_signal_t *waits)
{
    struct copy *begun = NULL;
    for (uint32_t first = 0, run; tool_is_active && operations && first < count; first += run) {
        const struct batch_copy *group = &operations[first];
        run = 1;
        if (!is_readable(group))
            continue;
        while (first + run < count && is_readable(&group[run]) &&
               group[run].signal.handle == group->signal.handle)
            run++;
        struct copy *copy =
            copy_begin(group->signal, run, (struct dependencies){waits, wait_count});
        if (!copy)
            continue;
        for (uint32_t i = 0; i < run; i++)
            describe_operation(&copy->transfers[i], &group[i]);
        copy->next = begun;
        begun = copy;
    }
    hsa_status_t status = hsa.async_batch_copy(operations, count, wait_count, waits);
    for (struct copy *next; begun; begun = next) {
        next = begun->next;
        copy_watch(begun, status);
    }
    return status;
}

/* The setting is for the whole process, and HIP turns it off when it wants no times. */
static hsa_status_t keep_stamping(bool enable)
{
    (void)enable;
    return hsa.async_copy_enable(true);
}

void copies_install(void)
{
    if (!gpu_first())
        return;
    if (settings.domains & SPOOL_MEMORY_COPY) {
        hsa.async_copy_enable(true);
        TABLE_WRAP(async_copy_enable, keep_stamping);
    }
    TABLE_WRAP(async_copy, copy_plain);
    TABLE_WRAP(async_copy_on_engine, copy_on_engine);
    TABLE_WRAP(async_copy_rect, copy_rect);
    TABLE_WRAP(async_batch_copy, copy_batch);
}
