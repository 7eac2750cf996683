/* What the GPUs of running jobs did lately, from the differences of their totals. */
#ifndef RTL_COLLECTOR_SINKS_LIVE_ACTIVITY_H
#define RTL_COLLECTOR_SINKS_LIVE_ACTIVITY_H

#include "base/strtab.h"
#include "collector/sinks/live/view.h"
#include "collector/sinks/meter/metrics.h"

enum { ACTIVITY_HISTORY = 30, ACTIVITY_FRAMES = 5 };

struct activity_gpu {
    bool is_used;
    char product[64];
    double history[ACTIVITY_HISTORY]; /* busy percent in each frame, the latest last */
    double launches_per_second;
    uint64_t kernels, busy_ns; /* since its jobs began */
    size_t in_flight;
    struct view_queue oldest; /* if any is in flight */
};

struct activity_kernel {
    const char *name;
    int64_t calls[ACTIVITY_FRAMES], ns[ACTIVITY_FRAMES];
    int64_t all_calls, all_ns;
};

struct activity_job {
    struct view view;
    int fd;
    struct metrics earlier; /* at the start of the frame */
};

/* Zero it, and add jobs. */
struct activity {
    RTL_ARRAY(struct activity_job *) jobs;
    struct activity_gpu gpus[SPOOL_MAX_GPUS];
    RTL_ARRAY(struct activity_kernel) kernels; /* by the id of the name, less 1 */
    struct rtl_strtab names;
    size_t frames;
    int64_t frame_start_ns, kernel_ns;
    struct metrics latest;
};

/* Does nothing for a job that it has. */
bool activity_add_job(struct activity *activity, const char *folder, struct rtl_error *err);

/* Works out the figures, and lets go of jobs that have ended. */
void activity_end_frame(struct activity *activity);

void activity_free(struct activity *activity);

#endif
