/* Every metric: its name, its meaning, and where its value comes from. */
#ifndef RTL_CLI_METRICS_FAMILIES_H
#define RTL_CLI_METRICS_FAMILIES_H

#include "metrics/series.h"

/* Into the file or array of `series`, with at most `top` kernels for each job. */
void families_write(struct series *series, const struct metered_jobs *jobs, size_t top);

#endif
