/* The memory that the program takes from the runtime, and gives back. */
#include "hsa/allocations.h"

#include "core/thread.h"
#include "hsa/gpus.h"
#include "hsa/table.h"

struct pool {
    struct handle_node node;
    _Atomic(const struct gpu *) gpu;
};

struct handle_map allocations;
static struct handle_map pools; /* a region has the handle of its pool */
static _Atomic int64_t in_use[SPOOL_MAX_GPUS];

/* Sums go on during a pause, so that they are right after it. */
static void record(struct spool_memory event)
{
    if (event.gpu != SPOOL_HOST) {
        const bool frees =
            event.operation == SPOOL_FREE_MEMORY || event.operation == SPOOL_FREE_VIRTUAL;
        const int64_t change = !event.address ? 0
                               : frees        ? -(int64_t)event.bytes
                                              : (int64_t)event.bytes;
        event.in_use = atomic_fetch_add(&in_use[event.gpu], change) + change;
    }
    event.end_ns = thread_now();
    event.head.site = thread_site(pause_holds(thread_id()));
    thread_record(SPOOL_CALL, SPOOL_RECORD_MEMORY, &event, sizeof event);
}

/* One that fails for want of room is on record with the address 0. */
static hsa_status_t allocated(hsa_status_t status, enum spool_memory_operation operation,
                              int64_t start_ns, uint64_t pool_handle, size_t bytes,
                              const void *result)
{
    const bool has_failed = status == HSA_STATUS_ERROR_OUT_OF_RESOURCES ||
                            (status == HSA_STATUS_ERROR_INVALID_ALLOCATION && bytes);
    if (status != HSA_STATUS_SUCCESS && !has_failed)
        return status;
    const struct detour detour = detour_begin();
    const struct pool *pool = handle_map_find(&pools, pool_handle);
    const struct gpu *gpu = pool ? pool->gpu : NULL;
    struct spool_memory event = {.operation = operation,
                                 .start_ns = start_ns,
                                 .bytes = bytes,
                                 .gpu = gpu ? gpu->index : SPOOL_HOST};
    if (!has_failed)
        memcpy(&event.address, result, sizeof event.address);
    struct allocation *allocation =
        has_failed ? NULL : handle_map_get(&allocations, event.address, sizeof *allocation);
    if (allocation) {
        allocation->bytes = bytes;
        allocation->gpu = event.gpu;
        allocation->is_handle = operation == SPOOL_ALLOCATE_VIRTUAL;
        allocation->is_live = true;
    }
    record(event);
    detour_end(detour);
    return status;
}

/* Before the runtime has it back, since another thread may then be given the address at once. */
static struct spool_memory begin_free(enum spool_memory_operation operation, uint64_t address)
{
    struct spool_memory event = {.operation = operation, .address = address, .gpu = SPOOL_HOST};
    struct allocation *allocation = handle_map_find(&allocations, address);
    if (allocation && atomic_exchange(&allocation->is_live, false)) {
        event.bytes = allocation->bytes;
        event.gpu = allocation->gpu;
    }
    event.start_ns = thread_now();
    return event;
}

static hsa_status_t freed(hsa_status_t status, struct spool_memory event)
{
    struct allocation *allocation = handle_map_find(&allocations, event.address);
    if (status == HSA_STATUS_SUCCESS && event.address)
        record(event);
    else if (allocation && event.bytes)
        allocation->is_live = true;
    return status;
}

static hsa_status_t region_allocate(hsa_region_t region, size_t bytes, void **address)
{
    const int64_t start_ns = thread_now();
    return allocated(hsa.memory_allocate(region, bytes, address), SPOOL_ALLOCATE, start_ns,
                     region.handle, bytes, address);
}

static hsa_status_t pool_allocate(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t flags,
                                  void **address)
{
    const int64_t start_ns = thread_now();
    return allocated(hsa.pool_allocate(pool, bytes, flags, address), SPOOL_ALLOCATE, start_ns,
                     pool.handle, bytes, address);
}

static hsa_status_t virtual_create(hsa_amd_memory_pool_t pool, size_t bytes, int type,
                                   uint64_t flags, uint64_t *handle)
{
    const int64_t start_ns = thread_now();
    return allocated(hsa.virtual_create(pool, bytes, type, flags, handle), SPOOL_ALLOCATE_VIRTUAL,
                     start_ns, pool.handle, bytes, handle);
}

static hsa_status_t region_free(void *address)
{
    const struct spool_memory event = begin_free(SPOOL_FREE_MEMORY, (uint64_t)address);
    return freed(hsa.memory_free(address), event);
}

static hsa_status_t pool_free(void *address)
{
    const struct spool_memory event = begin_free(SPOOL_FREE_MEMORY, (uint64_t)address);
    return freed(hsa.pool_free(address), event);
}

static hsa_status_t virtual_release(uint64_t handle)
{
    const struct spool_memory event = begin_free(SPOOL_FREE_VIRTUAL, handle);
    return freed(hsa.virtual_release(handle), event);
}

static hsa_status_t add_pool(hsa_amd_memory_pool_t handle, void *gpu)
{
    struct pool *pool = handle_map_get(&pools, handle.handle, sizeof *pool);
    if (pool)
        pool->gpu = gpu;
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t add_pools(hsa_agent_t agent, void *unused)
{
    (void)unused;
    hsa.iterate_pools(agent, add_pool, gpu_of(agent));
    return HSA_STATUS_SUCCESS;
}

void allocations_install(void)
{
    for (size_t gpu = 0; gpu < SPOOL_MAX_GPUS; gpu++)
        in_use[gpu] = 0; /* a runtime that was shut down has freed everything */
    if (hsa.iterate_pools)
        hsa.iterate_agents(add_pools, NULL);
    TABLE_WRAP(memory_allocate, region_allocate);
    TABLE_WRAP(memory_free, region_free);
    TABLE_WRAP(pool_allocate, pool_allocate);
    TABLE_WRAP(pool_free, pool_free);
    TABLE_WRAP(virtual_create, virtual_create);
    TABLE_WRAP(virtual_release, virtual_release);
}
