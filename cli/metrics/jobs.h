/* The totals of the user's jobs on this host, with those of jobs that have just ended. */
#ifndef RTL_CLI_METRICS_JOBS_H
#define RTL_CLI_METRICS_JOBS_H

#include "collector/sinks/live/names.h"
#include "collector/sinks/meter/metrics.h"

#include <limits.h>

struct metered_job {
    char folder[PATH_MAX];
    int fd;
    struct names names;
    struct metrics metrics;
    int64_t ended_ns; /* or 0 */
    bool is_listed;
};

/* A zeroed one is empty. */
struct metered_jobs {
    RTL_ARRAY(struct metered_job *) list;
    struct metrics *spare;
};

/* Finds new jobs, reads all totals anew, and lets go of those that ended long ago. */
void metered_jobs_refresh(struct metered_jobs *jobs);
void metered_jobs_free(struct metered_jobs *jobs);

#endif
