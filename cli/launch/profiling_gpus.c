/* The GPUs that a job may use, and whether their counters are free to be read. */
#include "launch/profiling_gpus.h"

#include "collector/job/topology.h"
#include "command.h"
#include "spool/counters.h"
#include "spool/settings.h"

/* A list that is not all numbers, such as one of UUIDs, is taken to hide none. */
static void narrow(struct gpu_list *gpus, const char *variable)
{
    const char *text = spool_variable(variable);
    struct gpu_list shown = {0};
    if (!text || text[strspn(text, "0123456789, ")])
        return;
    for (char *end; *(text += strspn(text, ", ")) && shown.count < gpus->count; text = end) {
        const unsigned long place = strtoul(text, &end, 10);
        if (place < gpus->count)
            shown.items[shown.count++] = gpus->items[place];
    }
    *gpus = shown;
}

struct gpu_list profiling_gpus(void)
{
    struct gpu_list gpus = {0};
    long simds;
    for (unsigned node = 0, index = 0;
         index < SPOOL_MAX_GPUS && (simds = topology_property(node, "simd_count")) >= 0; node++) {
        if (simds)
            gpus.items[gpus.count++] = (struct listed_gpu){node, index};
        index += simds || !topology_property(node, "cpu_cores_count");
    }
    narrow(&gpus, "ROCR_VISIBLE_DEVICES");
    narrow(&gpus,
           spool_variable("HIP_VISIBLE_DEVICES") ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES");
    return gpus;
}

bool profiling_gpus_catalog(struct rtl_counter_catalog *catalog, struct rtl_error *err)
{
    const struct gpu_list gpus = profiling_gpus();
    char name[TOPOLOGY_NAME_BYTES];
    for (size_t i = 0; i < gpus.count; i++) {
        topology_architecture(gpus.items[i].node, name);
        if (!rtl_counter_catalog_init(catalog, name,
                                      (uint32_t)topology_compute_units(gpus.items[i].node)))
            continue;
        catalog->chiplets = (uint32_t)topology_property(gpus.items[i].node, "num_xcc");
        return true;
    }
    return gpus.count
               ? rtl_fail(err, "rtl knows the counters of " RTL_COUNTED_GPUS ", and not of %s",
                          name)
               : rtl_fail(err, "the driver lists no GPU that this process may use");
}

bool profiling_gpus_are_free(struct rtl_error *err)
{
    const struct gpu_list gpus = profiling_gpus();
    struct gpu_list busy = {0};
    const int driver = open("/dev/kfd", O_RDWR | O_CLOEXEC);
    if (driver < 0)
        return rtl_fail(err, "/dev/kfd: %s; `rtl doctor` says how to get access", strerror(errno));
    close(driver);
    for (size_t i = 0; i < gpus.count; i++) {
        const uint32_t id = topology_driver_id(gpus.items[i].node);
        const int error = spool_lock_profiler(id, true);
        if (!error)
            spool_lock_profiler(id, false);
        else if (error == EBUSY)
            busy.items[busy.count++] = gpus.items[i];
    }
    if (busy.count == gpus.count)
        return rtl_fail(err, "another profiler is using the counters of %s",
                        gpus.count > 1 ? "every GPU" : "the GPU");
    for (size_t i = 0; i < busy.count; i++)
        cli_say("another profiler is using the counters of GPU %u, so no kernel is counted there",
                busy.items[i].index);
    return true;
}
