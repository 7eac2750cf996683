/* The ioctls of /dev/kfd. They are told apart by number: their sizes grow between releases. */
#include "sim.h"

#include <errno.h>
#include <string.h>

#define NR(name) _IOC_NR(AMDKFD_IOC_##name)

enum { RUNTIME_ENABLE = 0x25, PC_SAMPLE = 0x85, PROFILER = 0x86 }; /* later than our headers */

static int get_version(struct kfd_ioctl_get_version_args *args)
{
    args->major_version = 1;
    args->minor_version = config()->kfd_minor;
    return 0;
}

static int get_clock_counters(struct kfd_ioctl_get_clock_counters_args *args)
{
    uint64_t now = clock_now();
    int gpu = gpu_index(args->gpu_id);
    args->gpu_clock_counter = gpu < 0 ? 0 : clock_to_ticks(gpu, now);
    args->cpu_clock_counter = now;
    args->system_clock_counter = now;
    args->system_clock_freq = 1000000000;
    return 0;
}

/* A GPU range that covers all user addresses makes GPU and CPU addresses the same. */
static struct kfd_process_device_apertures apertures_of(unsigned gpu)
{
    return (struct kfd_process_device_apertures){
        .gpu_id = GPU_ID_BASE + gpu,
        .lds_base = 1ull << 48,
        .lds_limit = (1ull << 48) + UINT32_MAX,
        .scratch_base = 2ull << 48,
        .scratch_limit = (2ull << 48) + UINT32_MAX,
        .gpuvm_base = 1 << 16,
        .gpuvm_limit = (1ull << 47) - 1,
    };
}

static int get_apertures(struct kfd_ioctl_get_process_apertures_new_args *args)
{
    struct kfd_process_device_apertures *out = (void *)args->kfd_process_device_apertures_ptr;
    unsigned room = args->num_of_nodes;
    for (unsigned gpu = 0; gpu < config()->gpus && gpu < room; gpu++)
        out[gpu] = apertures_of(gpu);
    if (room == 0 || room > config()->gpus)
        args->num_of_nodes = config()->gpus;
    return 0;
}

static int map_or_unmap(struct kfd_ioctl_map_memory_to_gpu_args *args)
{
    args->n_success = args->n_devices;
    return 0;
}

static int get_available_memory(struct kfd_ioctl_get_available_memory_args *args)
{
    args->available = memory_vram_available(gpu_index(args->gpu_id));
    return 0;
}

static int set_xnack_mode(struct kfd_ioctl_set_xnack_mode_args *args)
{
    if (args->xnack_enabled > 0)
        return -EPERM;
    args->xnack_enabled = 0;
    return 0;
}

static int get_tile_config(struct kfd_ioctl_get_tile_config_args *args)
{
    args->num_tile_configs = 0;
    args->num_macro_tile_configs = 0;
    return 0;
}

/* The arguments of several calls begin with the id of an event or a queue, or with a handle. */
int kfd_ioctl(unsigned long request, void *args)
{
    switch (_IOC_NR(request)) {
    case NR(GET_VERSION):
        return get_version(args);
    case NR(GET_CLOCK_COUNTERS):
        return get_clock_counters(args);
    case NR(GET_PROCESS_APERTURES_NEW):
        return get_apertures(args);
    case NR(GET_TILE_CONFIG):
        return get_tile_config(args);
    case NR(SET_XNACK_MODE):
        return set_xnack_mode(args);
    case NR(AVAILABLE_MEMORY):
        return get_available_memory(args);
    case NR(ALLOC_MEMORY_OF_GPU):
        return memory_alloc(args);
    case NR(FREE_MEMORY_OF_GPU):
        return memory_free(*(uint64_t *)args);
    case NR(MAP_MEMORY_TO_GPU):
    case NR(UNMAP_MEMORY_FROM_GPU):
        return map_or_unmap(args);
    case NR(CREATE_EVENT):
        return event_create(args);
    case NR(DESTROY_EVENT):
        return event_destroy(*(uint32_t *)args);
    case NR(SET_EVENT):
        return event_set(*(uint32_t *)args);
    case NR(RESET_EVENT):
        return event_reset(*(uint32_t *)args);
    case NR(WAIT_EVENTS):
        return event_wait(args);
    case PROFILER:
        return pm4_lock(args);
    case NR(SMI_EVENTS):
        return smi_open(*(uint32_t *)args, (uint32_t *)args + 1);

    case NR(SET_TRAP_HANDLER):
        return sampling_set_trap_handler(args);
    case PC_SAMPLE:
        return sampling_ioctl(args);
    case NR(CREATE_QUEUE):
        return engine_create_queue(args);
    case NR(UPDATE_QUEUE):
        return engine_update_queue(args);
    case NR(DESTROY_QUEUE):
        return engine_destroy_queue(*(uint32_t *)args);
    case NR(ACQUIRE_VM):
    case NR(SET_MEMORY_POLICY):
    case NR(SET_SCRATCH_BACKING_VA):
    case NR(SET_CU_MASK):
    case RUNTIME_ENABLE:
        return 0;
    default:
        debug("refused ioctl 0x%02lx", _IOC_NR(request));
        return -EINVAL;
    }
}
