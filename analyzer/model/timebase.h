/* Puts several traces on one clock, by the date that each gives for its time 0. */
#ifndef RTL_MODEL_TIMEBASE_H
#define RTL_MODEL_TIMEBASE_H

#include "model/rank.h"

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
