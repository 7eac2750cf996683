/* Which lane of a track has room for an interval. */
#include "export/lanes.h"

enum { MOST_PROBES = 64 };

static bool has_room(struct rtl_lane_state *lane, int64_t start_ns, int64_t end_ns)
{
    if (start_ns < lane->floor_ns)
        return false;
    while (lane->open.count && lane->open.items[lane->open.count - 1] <= start_ns) {
        lane->open.count--;
        lane->floor_ns = start_ns;
    }
    return !lane->open.count || end_ns <= lane->open.items[lane->open.count - 1];
}

/* The lowest lanes first. The rest are tried in turn, so that a huge pile-up is not quadratic. */
static struct rtl_lane_state *find_room(struct rtl_lanes *track, int64_t start_ns, int64_t end_ns)
{
    size_t count = track->lanes.count;
    for (size_t probe = 0; probe < RTL_MIN(count, 2 * (size_t)MOST_PROBES); probe++) {
        size_t at =
            probe < MOST_PROBES ? probe : MOST_PROBES + track->next_probe++ % (count - MOST_PROBES);
        if (has_room(&track->lanes.items[at], start_ns, end_ns))
            return &track->lanes.items[at];
    }
    return RTL_EXTEND(&track->lanes, count + 1) ? &track->lanes.items[count] : NULL;
}

struct rtl_lane_state *rtl_lanes_place(struct rtl_lanes *track, int64_t start_ns, int64_t end_ns,
                                       bool may_nest)
{
    struct rtl_lane_state *lane = find_room(track, start_ns, end_ns);
    if (!lane || (may_nest && !RTL_PUSH(&lane->open, end_ns)))
        return NULL;
    lane->floor_ns = may_nest ? start_ns : end_ns;
    return lane;
}

void rtl_lanes_free(struct rtl_lanes *track)
{
    for (size_t i = 0; i < track->lanes.count; i++)
        free(track->lanes.items[i].open.items);
    free(track->lanes.items);
    *track = (struct rtl_lanes){0};
}
