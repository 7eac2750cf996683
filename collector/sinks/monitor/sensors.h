/* Where the amdgpu driver shows a GPU's clocks, power, temperature, load and memory. */
#ifndef RTL_COLLECTOR_SINKS_MONITOR_SENSORS_H
#define RTL_COLLECTOR_SINKS_MONITOR_SENSORS_H

#include "collector/sinks/monitor/chiplets.h"

enum { MOST_SENSORS = 6 };

struct sensor {
    const char *type; /* as rocpd_monitor has it */
    char *path;
    double unit; /* of a file of text; 0 for the table of chiplets, which the next two read */
    struct partition partition;
    enum chiplet_value value;
};

/* Those that can be read, for the GPU at this PCI address. The caller frees their paths. */
size_t sensors_find(const char *pci, struct sensor found[MOST_SENSORS]);

/* False if the sensor gives no value now. */
bool sensor_read(const struct sensor *sensor, double *value);

#endif
