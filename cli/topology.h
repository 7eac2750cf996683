/* topology: the machine's CPUs and GPUs, as the driver lists them. */
#ifndef RTL_CLI_TOPOLOGY_H
#define RTL_CLI_TOPOLOGY_H

#include <stdio.h>

/* "/sys", or where RTL_SYSFS_DIR says that it is. */
const char *topology_sysfs(void);

/* Gives 0 for a property that the node lacks, and -1 if there is no such node. */
long topology_property(unsigned node, const char *name);

/* Returns how many GPUs it listed. */
unsigned topology_print(FILE *file);

#endif
