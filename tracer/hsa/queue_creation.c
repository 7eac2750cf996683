/* Turns each way of asking for a GPU queue into a proxy that we trace. */
#include "hsa/queue_creation.h"

#include "core/definitions.h"
#include "hsa/fault.h"
#include "hsa/queues.h"
#include "hsa/tool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The descriptor that hsa_amd_queue_create takes, from ROCm 10 on. */
struct queue_request {
    uint16_t version, flags;
    uint8_t engine;
    uint32_t ring_bytes;
    hsa_amd_queue_priority_t priority;
    queue_error_callback *on_error;
    void *error_data;
    hsa_queue_t *queue;
    const uint32_t *cu_mask;
    hsa_queue_type32_t type;
    uint32_t private_bytes, cu_mask_bits;
    uint32_t rest[9];
};
_Static_assert(sizeof(struct queue_request) == 96, "as the runtime has it");
enum { REQUEST_VERSION = 1, ENGINE_COMPUTE = 0 };

/* The arguments of hsa_queue_create. */
struct order {
    hsa_agent_t agent;
    uint32_t packets;
    hsa_queue_type32_t type;
    queue_error_callback *on_error;
    void *error_data;
    uint32_t private_bytes, group_bytes;
};

static bool other_tool_wraps_creation;

/* A GPU has one cooperative queue, which the runtime shares out and a destroyed proxy would delete.
 * So its proxy is made once and kept. */
static pthread_mutex_t cooperative_lock = PTHREAD_MUTEX_INITIALIZER; /* before the harvest lock */
static hsa_queue_t *_Atomic cooperative[SPOOL_MAX_GPUS];

/* Found by the data that the program gave with its callback, and never freed. */
struct error_relay {
    struct handle_node node;
    queue_error_callback *_Atomic on_error;
};
static struct handle_map relays_by_data;

/* HIP's callback aborts, so what has finished is saved first. */
static void relay_error(hsa_status_t status, hsa_queue_t *queue, void *data)
{
    struct error_relay *relay = data;
    fault_of_queue(status, queue);
    relay->on_error(status, queue, (void *)relay->node.handle);
}

/* What the runtime does for a queue that has no callback, but with the trace saved first. */
static void fail_as_runtime_would(hsa_status_t status, hsa_queue_t *queue, void *unused)
{
    (void)unused;
    const char *enabled = getenv("HSA_ENABLE_QUEUE_FAULT_MESSAGE"), *reason = "unknown";
    fault_of_queue(status, queue);
    if (enabled && strcmp(enabled, "0") == 0)
        return;
    hsa.status_string(status, &reason);
    fprintf(stderr, "Queue at %p inactivated due to async error:\n\t%s\n", (void *)queue, reason);
    abort();
}

static struct order with_relay(struct order order)
{
    if (!order.on_error) {
        order.on_error = fail_as_runtime_would;
        return order;
    }
    struct error_relay *relay =
        handle_map_get(&relays_by_data, (uint64_t)order.error_data, sizeof *relay);
    queue_error_callback *known = NULL;
    if (relay && (atomic_compare_exchange_strong(&relay->on_error, &known, order.on_error) ||
                  known == order.on_error)) {
        order.on_error = relay_error;
        order.error_data = relay;
    }
    return order;
}

static hsa_status_t place(__typeof__(hsa_queue_create) *create, struct order order,
                          hsa_queue_t **queue)
{
    return create(order.agent, order.packets, order.type, order.on_error, order.error_data,
                  order.private_bytes, order.group_bytes, queue);
}

static hsa_status_t create_proxy(struct order order, const struct gpu *gpu, hsa_queue_t **queue)
{
    if (place(hsa.queue_intercept_create, order, queue) == HSA_STATUS_SUCCESS) {
        queue_attach(*queue, gpu);
        return HSA_STATUS_SUCCESS;
    }
    /* The program gets what it would have got untraced, be that a queue or an error. */
    hsa_status_t status = place(hsa.queue_create, order, queue);
    if (status == HSA_STATUS_SUCCESS && !queue_attach(*queue, gpu))
        note("the runtime cannot intercept a queue of GPU %d; its kernels are not traced",
             gpu->index);
    return status;
}

static hsa_status_t create_traced(struct order order, const struct gpu *gpu, hsa_queue_t **queue)
{
    static atomic_bool noted;
    if (other_tool_wraps_creation) {
        hsa_status_t status = place(hsa.queue_create, order, queue);
        if (status != HSA_STATUS_SUCCESS)
            return status;
        if (queue_attach(*queue, gpu)) {
            if (!atomic_exchange(&noted, true))
                note("another tool got the HSA runtime before rtl; if it moves a kernel's signal "
                     "to a barrier, the times are the barrier's. Keep librtl.so in LD_PRELOAD");
            return status;
        }
        hsa.queue_destroy(*queue); /* that tool makes no proxies */
    }
    return create_proxy(order, gpu, queue);
}

static hsa_status_t create_cooperative(struct order order, const struct gpu *gpu,
                                       hsa_queue_t **queue)
{
    hsa_status_t status = HSA_STATUS_SUCCESS;
    pthread_mutex_lock(&cooperative_lock);
    if (cooperative[gpu->index])
        *queue = cooperative[gpu->index];
    else if ((status = create_traced(order, gpu, queue)) == HSA_STATUS_SUCCESS)
        cooperative[gpu->index] = *queue;
    pthread_mutex_unlock(&cooperative_lock);
    return status;
}

static hsa_status_t create_queue(hsa_agent_t agent, uint32_t packets, hsa_queue_type32_t type,
                                 queue_error_callback *on_error, void *error_data,
                                 uint32_t private_bytes, uint32_t group_bytes, hsa_queue_t **queue)
{
    struct order order = {agent, packets, type, on_error, error_data, private_bytes, group_bytes};
    const struct gpu *gpu = tool_is_active && queue ? gpu_of(agent) : NULL;
    if (!gpu)
        return place(hsa.queue_create, order, queue);
    struct detour detour = detour_begin();
    hsa_status_t status = (type == HSA_QUEUE_TYPE_COOPERATIVE ? create_cooperative : create_traced)(
        with_relay(order), gpu, queue);
    detour_end(detour);
    return status;
}

/* A tool loaded after us may make its proxies without passing through create_queue. */
static hsa_status_t create_for_tool(hsa_agent_t agent, uint32_t packets, hsa_queue_type32_t type,
                                    queue_error_callback *on_error, void *error_data,
                                    uint32_t private_bytes, uint32_t group_bytes,
                                    hsa_queue_t **queue)
{
    hsa_status_t status = hsa.queue_intercept_create(agent, packets, type, on_error, error_data,
                                                     private_bytes, group_bytes, queue);
    const struct gpu *gpu = tool_is_active ? gpu_of(agent) : NULL;
    if (status == HSA_STATUS_SUCCESS && gpu)
        queue_attach(*queue, gpu);
    return status;
}

static hsa_status_t destroy_queue(hsa_queue_t *queue)
{
    const struct queue *traced = tool_is_active ? queue_of(queue) : NULL;
    if (traced && cooperative[traced->flights.gpu->index] == queue)
        return HSA_STATUS_SUCCESS;
    return queue_destroy(queue);
}

/* A ring that was asked for in device memory ends up in system memory, as every proxy's does. */
static hsa_status_t serve_request(hsa_agent_t agent, struct queue_request *request)
{
    uint32_t packets = request->ring_bytes / sizeof(union packet);
    if (request->version != REQUEST_VERSION || request->engine != ENGINE_COMPUTE ||
        request->ring_bytes % sizeof(union packet))
        return hsa.amd_queue_create(agent, request, 1);
    hsa_queue_t *queue = NULL;
    hsa_status_t status =
        create_queue(agent, packets, request->type, request->on_error, request->error_data,
                     request->private_bytes, UINT32_MAX, &queue);
    if (status == HSA_STATUS_SUCCESS && request->priority != HSA_AMD_QUEUE_PRIORITY_NORMAL)
        status = hsa.queue_set_priority(queue, request->priority);
    if (status == HSA_STATUS_SUCCESS && request->cu_mask_bits)
        status = hsa.queue_cu_set_mask(queue, request->cu_mask_bits, request->cu_mask);
    if (status == (hsa_status_t)HSA_STATUS_CU_MASK_REDUCED)
        status = HSA_STATUS_SUCCESS;
    if (status != HSA_STATUS_SUCCESS && queue)
        destroy_queue(queue);
    request->queue = status == HSA_STATUS_SUCCESS ? queue : NULL;
    return status;
}

static hsa_status_t create_queues(hsa_agent_t agent, struct queue_request *requests, uint32_t count)
{
    if (!tool_is_active || !gpu_of(agent) || !requests || !count)
        return hsa.amd_queue_create(agent, requests, count);
    hsa_status_t first_error = HSA_STATUS_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        hsa_status_t status = serve_request(agent, &requests[i]);
        first_error = first_error == HSA_STATUS_SUCCESS ? status : first_error;
    }
    return first_error;
}

static hsa_status_t acquire_counted(hsa_agent_t agent, hsa_queue_type32_t type, int priority,
                                    queue_error_callback *on_error, void *error_data,
                                    uint64_t flags, hsa_queue_t **queue)
{
    static atomic_bool noted;
    hsa_status_t status =
        hsa.counted_queue_acquire(agent, type, priority, on_error, error_data, flags, queue);
    if (status == HSA_STATUS_SUCCESS && !queue_of(*queue) && !atomic_exchange(&noted, true))
        note("the program uses hsa_amd_counted_queue_acquire; kernels on those queues are not "
             "traced");
    return status;
}

static hsa_status_t keep_profiling(hsa_queue_t *queue, int enable)
{
    return hsa.set_profiler_enabled(queue, enable || queue_of(queue));
}

void queue_creation_install(bool after_other_tool)
{
    other_tool_wraps_creation = after_other_tool;
    TABLE_WRAP(queue_create, create_queue);
    TABLE_WRAP(queue_intercept_create, create_for_tool);
    TABLE_WRAP(amd_queue_create, create_queues);
    TABLE_WRAP(counted_queue_acquire, acquire_counted);
    TABLE_WRAP(queue_destroy, destroy_queue);
    TABLE_WRAP(set_profiler_enabled, keep_profiling);
}

void queue_creation_forget(void)
{
    for (size_t i = 0; i < COUNT_OF(cooperative); i++)
        cooperative[i] = NULL;
}
