/* Each compute die's clock and load, from the amdgpu driver's table gpu_metrics. */
#ifndef RTL_COLLECTOR_SINKS_MONITOR_CHIPLETS_H
#define RTL_COLLECTOR_SINKS_MONITOR_CHIPLETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum chiplet_value { CHIPLET_MHZ, CHIPLET_BUSY_PERCENT, CHIPLET_VALUES };

/* A device's chiplets are dealt out in order. A `count` of 0 is a partition for each. */
struct partition {
    unsigned index, count;
};

/* Over the partition's chiplets. False if this table does not have the value. */
bool chiplets_mean(const uint8_t *table, size_t size, struct partition partition,
                   enum chiplet_value which, double *mean);

#endif
