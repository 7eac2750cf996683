/* Puts several traces on one clock, by the date that each gives for its time 0. */
#ifndef RTL_MODEL_TIMEBASE_H
#define RTL_MODEL_TIMEBASE_H

#include "model/rank.h"

/* How fast a clock is to be made to run, from one of its times on. A zeroed one changes nothing. */
struct rtl_drift {
    double rate; /* what to add for each nanosecond; far below 1 */
    int64_t from_ns;
};

static inline int64_t rtl_without_drift(struct rtl_drift drift, int64_t time_ns)
{
    return drift.rate != 0 ? time_ns + (int64_t)(drift.rate * (double)(time_ns - drift.from_ns))
                           : time_ns;
}

/* A zeroed one is empty. Its clock is that of the first trace with a date. */
struct rtl_timebase {
    bool has_origin;
    int64_t origin_ns;
    struct rtl_map epoch_by_host;
};

/*
 * What to add to the times of the next trace; 0 if it has no date.
 * `host` is any number that stands for its machine, or 0.
 */
int64_t rtl_timebase_shift(struct rtl_timebase *timebase, const struct rtl_rank_info *trace,
                           uint64_t host);
void rtl_timebase_free(struct rtl_timebase *timebase);

#endif
