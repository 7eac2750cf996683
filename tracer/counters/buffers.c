/* The host's memory that a GPU runs commands from and writes counts to, as aqlprofile asks. */
#include "counters/buffers.h"

#include <string.h>

enum { POOL_EXECUTABLE = 1 << 2 }; /* from 6.4; before, all memory was */

/* That of kernels' arguments, which no GPU caches. */
static hsa_status_t try_pool(hsa_amd_memory_pool_t pool, void *found)
{
    uint32_t flags = 0;
    hsa.pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
    if (!(flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT))
        return HSA_STATUS_SUCCESS;
    *(hsa_amd_memory_pool_t *)found = pool;
    return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t try_agent(hsa_agent_t agent, void *found)
{
    return gpu_of(agent) ? HSA_STATUS_SUCCESS : hsa.iterate_pools(agent, try_pool, found);
}

hsa_status_t buffer_allocate(void **buffer, uint64_t bytes, uint32_t hints, const struct gpu *gpu)
{
    hsa_amd_memory_pool_t pool;
    (void)hints;
    if (hsa.iterate_agents(try_agent, &pool) != HSA_STATUS_INFO_BREAK ||
        (hsa.pool_allocate(pool, bytes, POOL_EXECUTABLE, buffer) &&
         hsa.pool_allocate(pool, bytes, 0, buffer)))
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    memset(*buffer, 0, bytes);
    return hsa.allow_access(1, &gpu->agent, NULL, *buffer);
}

/* aqlprofile calls this as the process exits, when the runtime may be gone. */
void buffer_free(void *buffer, const struct gpu *gpu)
{
    (void)buffer, (void)gpu;
}

hsa_status_t buffer_copy(void *to, const void *from, size_t bytes, const struct gpu *gpu)
{
    (void)gpu;
    memcpy(to, from, bytes);
    return HSA_STATUS_SUCCESS;
}
