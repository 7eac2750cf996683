/* The GPUs that a job may use, and whether their counters are free to be read. */
#ifndef RTL_CLI_LAUNCH_PROFILING_GPUS_H
#define RTL_CLI_LAUNCH_PROFILING_GPUS_H

#include "analysis/counters/catalog.h"
#include "base/error.h"
#include "spool/layout.h"

struct gpu_list {
    size_t count;
    struct listed_gpu {
        unsigned node, index;
    } items[SPOOL_MAX_GPUS];
};

struct gpu_list profiling_gpus(void);

/* That of the first one whose counters rtl knows. */
bool profiling_gpus_catalog(struct rtl_counter_catalog *catalog, struct rtl_error *err);

/* Fails without access to the driver, or if another profiler has all. It says if it has some. */
bool profiling_gpus_are_free(struct rtl_error *err);

#endif
