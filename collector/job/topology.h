/* The machine's CPUs and GPUs, as the driver lists them. */
#ifndef RTL_COLLECTOR_JOB_TOPOLOGY_H
#define RTL_COLLECTOR_JOB_TOPOLOGY_H

#include "spool/layout.h"

#include <stdio.h>

/* "/sys", or where RTL_SYSFS_DIR says that it is. */
const char *topology_sysfs(void);

/* Gives 0 for a property that the node lacks, and -1 if there is no such node. */
long topology_property(unsigned node, const char *name);

enum { TOPOLOGY_NAME_BYTES = 64 };
void topology_architecture(unsigned node, char name[TOPOLOGY_NAME_BYTES]); /* such as gfx942 */
long topology_compute_units(unsigned node);
uint32_t topology_driver_id(unsigned node);

/* The driver numbers its nodes CPUs first, and lists a GPU that a container hides as a blank. */
struct topology_agents {
    int64_t cpus, hidden_gpus[SPOOL_MAX_GPUS]; /* by their index among all GPUs */
    size_t hidden_count;
};

/* Counts the CPUs, and lists the GPUs that this process may not use. */
struct topology_agents topology_agents(void);

/* Returns how many GPUs it listed. */
unsigned topology_print(FILE *file);

#endif
