/* Puts several traces on one clock, by the date that each gives for its time 0. */
#include "model/timebase.h"

/* Traces of one boot share a clock, though each read its date with a small error. */
enum { SAME_CLOCK_NS = 1000000 };

int64_t rtl_timebase_shift(struct rtl_timebase *timebase, const struct rtl_rank_info *trace,
                           uint64_t host)
{
    int64_t epoch_ns = trace->epoch_ns;
    host = trace->counts_from_boot ? host : 0;
    if (epoch_ns == RTL_UNKNOWN)
        return 0;
    if (!timebase->has_origin)
        timebase->origin_ns = epoch_ns;
    timebase->has_origin = true;
    const uint64_t *first = host ? rtl_map_find(&timebase->epoch_by_host, host) : NULL;
    if (first && llabs((int64_t)*first - epoch_ns) < SAME_CLOCK_NS)
        epoch_ns = (int64_t)*first;
    else if (host && !first)
        (void)rtl_map_put(&timebase->epoch_by_host, host, (uint64_t)epoch_ns);
    return epoch_ns - timebase->origin_ns;
}

void rtl_timebase_free(struct rtl_timebase *timebase)
{
    rtl_map_free(&timebase->epoch_by_host);
}
