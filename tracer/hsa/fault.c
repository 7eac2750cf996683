/* Leaves the cause of a GPU's failure in the spool, for the collector's report. */
#include "hsa/fault.h"

#include "core/job.h"
#include "core/spool.h"
#include "hsa/allocations.h"
#include "hsa/harvest.h"
#include "hsa/harvester.h"
#include "hsa/queues.h"
#include "spool/system.h"

#include <stdio.h>

/* Only the first fault of a process is kept. */
static struct spool_fault *begin(void)
{
    uint32_t none = SPOOL_NO_FAULT;
    harvester_flush();
    if (!spool || !atomic_compare_exchange_strong(&spool->fault.state, &none, SPOOL_FAULT_BEGUN))
        return NULL;
    spool->fault.time_ns = spool_now();
    return &spool->fault;
}

static void publish(struct spool_fault *fault)
{
    fault->state = SPOOL_FAULT_WHOLE;
    spool_ring(&job->doorbell);
}

static uint64_t distance(uint64_t address, uint64_t start, uint64_t bytes)
{
    return address < start           ? start - address
           : address - start < bytes ? 0
                                     : address - start - bytes + 1;
}

static void consider(void *node)
{
    const struct allocation *allocation = node;
    struct spool_fault *fault = &spool->fault;
    const uint64_t own = distance(fault->address, allocation->node.handle, allocation->bytes),
                   best = distance(fault->address, fault->nearest, fault->nearest_bytes);
    if (allocation->is_handle ||
        (fault->nearest && (own > best || (own == best && !allocation->is_live))))
        return;
    fault->nearest = allocation->node.handle;
    fault->nearest_bytes = allocation->bytes;
    fault->nearest_was_freed = !allocation->is_live;
}

/* Any other answer would make the runtime skip its message and its abort. */
static hsa_status_t on_system_event(const hsa_amd_event_t *event, void *unused)
{
    struct spool_fault *fault =
        event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT ? begin() : NULL;
    (void)unused;
    if (!fault) {
        harvester_flush();
        return HSA_STATUS_ERROR;
    }
    const struct gpu *gpu = gpu_of(event->memory_fault.agent);
    fault->gpu = gpu ? gpu->index : SPOOL_HOST;
    fault->address = event->memory_fault.virtual_address;
    fault->reasons = event->memory_fault.fault_reason_mask;
    handle_map_visit(&allocations, consider);
    publish(fault);
    return HSA_STATUS_ERROR;
}

void fault_of_queue(hsa_status_t status, const hsa_queue_t *queue)
{
    struct spool_fault *fault = begin();
    const char *reason = "unknown";
    if (!fault)
        return;
    fault->gpu = SPOOL_HOST;
    harvest_lock();
    for (const struct queue *each = queues; queue && each; each = each->next)
        if (each->proxy->id == queue->id)
            fault->gpu = each->flights.gpu->index;
    harvest_unlock();
    hsa.status_string(status, &reason);
    snprintf(fault->queue_error, sizeof fault->queue_error, "%s", reason);
    publish(fault);
}

void fault_install(void)
{
    hsa.register_system_event_handler(on_system_event, NULL);
}
