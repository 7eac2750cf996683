/* A finished database of all that a running job has recorded, which leaves the job as it
 * is. */
#ifndef RTL_COLLECTOR_SINKS_RECORDER_SNAPSHOT_H
#define RTL_COLLECTOR_SINKS_RECORDER_SNAPSHOT_H

#include "collector/collector.h"

/* Call between two steps of the drain. `text`, if not NULL, is stored as an incident of `kind`. */
bool snapshot_write(struct collector *collector, const char *path, const char *kind,
                    const char *text, struct rtl_error *err);

#endif
