/* What the GPUs of running jobs did lately, from frequent looks at their spools. */
#ifndef RTL_COLLECTOR_SINKS_LIVE_ACTIVITY_H
#define RTL_COLLECTOR_SINKS_LIVE_ACTIVITY_H

#include "analysis/intervals.h"
#include "base/strtab.h"
#include "collector/sinks/live/view.h"

enum { ACTIVITY_HISTORY = 30, ACTIVITY_FRAMES = 5 };

struct activity_gpu {
    bool is_used;
    char product[64];
    double history[ACTIVITY_HISTORY]; /* busy percent in each frame, the latest last */
    size_t frames;
    double launches_per_second;
    size_t in_flight;
    struct view_queue oldest; /* if any is in flight */

    /* Of the frame under way. Blocks that were reused before we looked are missed, but counted. */
    RTL_ARRAY(struct rtl_interval) work;
    uint64_t launches, seen, missed;
};

struct activity_kernel {
    const char *name;
    int64_t calls[ACTIVITY_FRAMES], ns[ACTIVITY_FRAMES];
    int64_t all_calls, all_ns;
};

/* Zero it, and add views. */
struct activity {
    RTL_ARRAY(struct view *) views;
    struct activity_gpu gpus[SPOOL_MAX_GPUS];
    RTL_ARRAY(struct activity_kernel) kernels; /* by the id of the name, less 1 */
    struct rtl_strtab names;
    size_t frames;
    int64_t frame_start_ns, kernel_ns;

    RTL_ARRAY(struct activity_cursor) cursors;
    RTL_ARRAY(struct activity_tally) tallies;
    struct rtl_map tally_places;
    struct view_blocks blocks;
};

/* Does nothing for a job that it has. */
bool activity_add_job(struct activity *activity, const char *folder, struct rtl_error *err);

/* Call it every few milliseconds. */
void activity_look(struct activity *activity);

/* Works out the figures, and lets go of jobs that have ended. */
void activity_end_frame(struct activity *activity);

void activity_free(struct activity *activity);

#endif
