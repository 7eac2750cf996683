/*
 * How long a run's steps take, or the whole of it, and how much of that the GPUs compute,
 * communicate and are idle.
 */
#ifndef RTL_ANALYSIS_PACE_H
#define RTL_ANALYSIS_PACE_H

#include "analysis/changes.h"

/* A zeroed one is unknown. Times are of the mean GPU, for each step or else for the whole run. */
struct rtl_pace {
    struct rtl_timings
        periods; /* under one name: each step's, or from each op's start to the next */
    double all_ns, computing_ns, communicating_ns; /* the last with no other work beside it */
    size_t gpus;
};

/* Of a loaded trace. `steps` may be NULL. A lack of memory is noted in `periods`. */
void rtl_measure_pace(struct rtl_pace *pace, const struct rtl_trace *trace,
                      const struct rtl_steps *steps);

/* Whether there are several steps, and they hold most of the trace's work. */
bool rtl_steps_stand_for(const struct rtl_steps *steps, const struct rtl_trace *trace);

enum rtl_time_part {
    RTL_PART_SLOWER,
    RTL_PART_FASTER,
    RTL_PART_MORE_FREQUENT,
    RTL_PART_LESS_FREQUENT,
    RTL_PART_NEW,
    RTL_PART_GONE,
    RTL_PART_OVERLAP,
    RTL_PART_COMMUNICATION,
    RTL_PART_IDLE,
    RTL_TIME_PARTS,
};

extern const char *const rtl_time_part_names[RTL_TIME_PARTS];

/* Divides the difference of two paces' `all_ns` into parts that add up to it. */
void rtl_divide_difference(const struct rtl_pace *const paces[2], const struct rtl_changes *kernels,
                           double parts_ns[RTL_TIME_PARTS]);

#endif
