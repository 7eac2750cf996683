/* monitor: samples the clocks, power, temperature and memory of the job's GPUs from sysfs. */
#ifndef RTL_COLLECTOR_MONITOR_MONITOR_H
#define RTL_COLLECTOR_MONITOR_MONITOR_H

#include "collector/sinks/database/store.h"

struct monitor;

struct monitor *monitor_create(void); /* NULL if out of memory */
void monitor_destroy(struct monitor *monitor);

/* Takes a sample if one is due. A row is stored when a value changes. */
void monitor_sample(struct monitor *monitor, struct store *store);
/* Stores the values that still hold, and notes each GPU that gave none. */
void monitor_finish(struct monitor *monitor, struct store *store);

#endif
