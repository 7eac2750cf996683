/* What a job is called in metrics and in its traces: its host, its id, and the user's own labels.
 */
#ifndef RTL_COLLECTOR_JOB_LABELS_H
#define RTL_COLLECTOR_JOB_LABELS_H

#include "base/error.h"
#include "base/span.h"
#include "spool/layout.h"

enum { LABEL_HOST, LABEL_JOB, LABELS_OF_OURS, LABELS_MOST = LABELS_OF_OURS + 16 };

struct labels {
    uint32_t count;
    uint8_t job_is_named; /* by the cluster or the user, and so alike on all of its hosts */
    struct label {
        char name[64], value[256];
    } items[LABELS_MOST];
};

/* Begins them, from the variables of Slurm, Kubernetes and torchrun. */
void labels_from_cluster(struct labels *labels);
/* From "NAME=VALUE". A later one replaces an earlier one of its name. */
bool labels_add(struct labels *labels, struct rtl_span text, struct rtl_error *err);
/* Under `rtl trace torchrun`, only the workers have torchrun's variables. */
void labels_learn_job(struct labels *labels, const struct spool_header *process);

/* Of those that were read from a file. */
bool labels_are_sound(const struct labels *labels);

#endif
