/* The GPUs whose counters this process has set up. */
#include "counters/devices.h"

#include "core/common.h"
#include "core/definitions.h"
#include "core/job.h"

#include <stdlib.h>

enum { LOCK_TRIES = 20, LOCK_PAUSE_US = 10000 };

struct spool_counting *counting;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *runtime_path;
static struct {
    struct device *device;
    bool is_tried;
} slots[SPOOL_MAX_GPUS];

void devices_install(const char *runtime)
{
    runtime_path = runtime;
    if (job->is_counting && !counting && !(counting = spool_map_counting(job_folder())))
        note("no kernel is counted, as the job's list of counters is gone");
}

/* It may be held for a moment by an `rtl trace` that looks whether the GPU is free. */
static bool keep_others_off(const struct gpu *gpu)
{
    struct spool_gate *gate = &counting->gates[gpu->index];
    for (int tries = 0; tries < LOCK_TRIES && !gate->has_driver_lock; tries++) {
        if (spool_lock_profiler(gpu->driver_id, true) == EBUSY)
            usleep(LOCK_PAUSE_US);
        else
            gate->has_driver_lock = true;
    }
    return gate->has_driver_lock;
}

static struct device *create_device(const struct gpu *gpu)
{
    if (!aqlprofile_open(runtime_path, counting->library))
        return NULL;
    struct device *device =
        calloc(1, sizeof *device + counting->group_count * sizeof *device->profiles);
    const char *failure = !device                        ? "out of memory"
                          : proxy_faults.cannot_overflow ? "that takes ROCm 6.2 or later"
                          : !keep_others_off(gpu)
                              ? "another profiler is using it"
                              : profiles_create(gpu, counting, device->profiles);
    if (!failure)
        return device;
    note("no kernel is counted on GPU %d: %s", gpu->index, failure);
    free(device);
    return NULL;
}

struct device *device_of(const struct gpu *gpu)
{
    pthread_mutex_lock(&lock);
    if (!slots[gpu->index].is_tried)
        slots[gpu->index].device = create_device(gpu);
    slots[gpu->index].is_tried = true;
    pthread_mutex_unlock(&lock);
    return slots[gpu->index].device;
}

void devices_forget(void)
{
    for (size_t i = 0; counting && i < COUNT_OF(slots); i++) {
        free(slots[i].device);
        slots[i].device = NULL;
        slots[i].is_tried = false;
    }
}
