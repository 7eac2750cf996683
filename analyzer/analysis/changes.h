/* Which kernels took longer in one run than in another, and whether chance explains it. */
#ifndef RTL_ANALYSIS_CHANGES_H
#define RTL_ANALYSIS_CHANGES_H

#include "analysis/groups.h"
#include "analysis/steps/steps.h"

struct rtl_timing {
    int64_t count;
    double total_ns;
    double squares;          /* of the differences from the mean; NAN if not known */
    struct rtl_series calls; /* in the order in which they ran; empty if not known */
};

/* A run's GPU time by name. A zeroed one is empty. */
struct rtl_timings {
    struct rtl_strtab names;
    RTL_ARRAY(struct rtl_timing) by_name; /* at the name's id */
    int64_t steps; /* that the calls are of, if a comparison is to be for each step; or 0 */
    bool out_of_memory;
};

/* For calls that are known only as a whole. `deviation_ns` may be NAN. */
void rtl_timings_add(struct rtl_timings *timings, const char *name, int64_t count, double total_ns,
                     double deviation_ns);
/* What a sample of `count` values with this range most likely has for a deviation. */
double rtl_deviation_from_range(int64_t count, double range);
void rtl_timings_add_call(struct rtl_timings *timings, const char *name, int64_t duration_ns);
/* Of a loaded trace's kernels, or else of its copies and fills; with `steps`, of those in a step.
 */
void rtl_timings_of_trace(struct rtl_timings *timings, const struct rtl_trace *trace,
                          const struct rtl_steps *steps, bool of_copies);
/* Leaves `more` with its names alone. */
void rtl_timings_merge(struct rtl_timings *timings, struct rtl_timings *more);
void rtl_timings_free(struct rtl_timings *timings);

/* A rise, and the most of it that chance would explain, in percent. NAN if not known. */
struct rtl_rise {
    double percent, chance;
};

struct rtl_change {
    const char *name;        /* NULL for the total */
    int64_t calls[2];        /* before and after */
    double total_ns[2];      /* for each step, if the timings have steps */
    double share;            /* of the GPU time, in the run where that is greater */
    struct rtl_rise mean;    /* of a call; for the total, of the sum */
    struct rtl_rise typical; /* likewise, with the longest calls cut down to the rest */
    double drift;            /* the median name's rise, in percent; 0 for the total */
};

struct rtl_changes {
    struct rtl_change total;
    RTL_ARRAY(struct rtl_change) by_name; /* the greatest difference in time first */
};

/* Names point into the timings. free(by_name.items) releases it. False when out of memory. */
bool rtl_compare_timings(const struct rtl_timings *before, const struct rtl_timings *after,
                         struct rtl_changes *changes);

/* The rise that is over the limit, and over chance once a drift within the limit is taken off. */
const struct rtl_rise *rtl_change_beyond(const struct rtl_change *change, double limit_percent);

#endif
