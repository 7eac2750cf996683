/* Which lane of a track has room for an interval. A zeroed track has no lanes. */
#ifndef RTL_EXPORT_LANES_H
#define RTL_EXPORT_LANES_H

#include "base/array.h"

#include <stdint.h>

struct rtl_lane_state {
    int64_t floor_ns;        /* nothing more may start before this */
    RTL_ARRAY(int64_t) open; /* ends of the slices that may hold more, innermost last */
    uint32_t tag;            /* the caller's; 0 in a new lane */
};

struct rtl_lanes {
    RTL_ARRAY(struct rtl_lane_state) lanes;
    size_t next_probe;
};

/* Returns the lane that took it, adding one if need be; NULL when out of memory. */
struct rtl_lane_state *rtl_lanes_place(struct rtl_lanes *track, int64_t start_ns, int64_t end_ns,
                                       bool may_nest);
void rtl_lanes_free(struct rtl_lanes *track);

#endif
