/* A GPU's busy time: the union of intervals that arrive late and out of order, in bounded memory.
 */
#ifndef RTL_COLLECTOR_SINKS_METER_BUSY_H
#define RTL_COLLECTOR_SINKS_METER_BUSY_H

#include "analysis/intervals.h"

/* Older time, of which only the sum of its gaps is kept. */
struct busy_stretch {
    struct rtl_interval time;
    int64_t idle_ns;
};

/* A zeroed one is empty. */
struct busy {
    RTL_ARRAY(struct rtl_interval) recent, spare; /* in order, and none touching */
    RTL_ARRAY(struct busy_stretch) older;
};

/* Adds intervals that are in order and apart, and returns how much longer the union has become. */
int64_t busy_add(struct busy *busy, const struct rtl_interval *run, size_t count);

/* When the latest work ended; 0 if there was none. */
static inline int64_t busy_until(const struct busy *busy)
{
    return busy->recent.count ? busy->recent.items[busy->recent.count - 1].end : 0;
}

/* The end of the last work that began up to a time, or 0. */
int64_t busy_end_before(const struct busy *busy, int64_t time_ns);

/* The first gap of at least `least_ns` that lies within a time. False if there is none. */
bool busy_find_gap(const struct busy *busy, struct rtl_interval within, int64_t least_ns,
                   struct rtl_interval *gap);

void busy_free(struct busy *busy);

#endif
