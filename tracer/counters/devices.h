/* The GPUs whose counters this process has set up. */
#ifndef RTL_TRACER_COUNTERS_DEVICES_H
#define RTL_TRACER_COUNTERS_DEVICES_H

#include "counters/aqlprofile.h"

/* The job's, once devices_install has found that it counts; else NULL. */
extern struct spool_counting *counting;

struct device {
    _Atomic uint64_t launches; /* that were counted */
    struct profile profiles[];
};

/* `runtime` is the path of the HSA library. */
void devices_install(const char *runtime);

/* Sets it up at its first queue. NULL, with a note, if it cannot be counted on. */
struct device *device_of(const struct gpu *gpu);

void devices_forget(void); /* when the runtime shuts down */

#endif
