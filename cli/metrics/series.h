/* Writes metrics as Prometheus's text, or gathers them as JSON. */
#ifndef RTL_CLI_METRICS_SERIES_H
#define RTL_CLI_METRICS_SERIES_H

#include "metrics/jobs.h"
#include "reports/document.h"

/* Give it a file or an array. */
struct series {
    FILE *file;
    cJSON *rows;
    const char *name, *type, *help; /* of the family; `help` until it has been written */
    const struct metered_job *job;  /* whose labels each sample gets, or NULL */
    int32_t rank, gpu;              /* or -1 */
};

/* One more label. A NULL name is none. */
struct series_label {
    const char *name, *value;
};

#define SERIES_PLAIN ((struct series_label){0})

void series_count(struct series *series, struct series_label label, uint64_t count);
void series_seconds(struct series *series, struct series_label label, uint64_t ns);
void series_real(struct series *series, double value);
/* With the value 1. The labels end with one that has no name. */
void series_info(struct series *series, const struct series_label *labels);
void series_histogram(struct series *series, const struct histogram *histogram,
                      const uint64_t *bounds, bool is_time);

#endif
