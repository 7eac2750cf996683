/* The steps of rtl_timeline_finish(), and what they share. */
#ifndef RTL_READ_TIMELINE_INTERNAL_H
#define RTL_READ_TIMELINE_INTERNAL_H

#include "read/timeline/timeline.h"

/* What the names of a track say about the slices on it. */
struct rtl_lane {
    enum rtl_role role;
    enum {
        RTL_LANE_PLAIN,
        RTL_LANE_RPD_HOST,   /* a marker has its message as both name and "desc" */
        RTL_LANE_NAMED_HOST, /* only slices named like a runtime's functions are calls */
        RTL_LANE_XLA_HOST,   /* likewise, and only if they have a correlation */
    } style;
    int64_t gpu, stream, queue; /* or RTL_UNKNOWN */
};

struct rtl_lane rtl_lane_of(const struct rtl_timeline *timeline, uint32_t track);
/* The GPU that a group stands for, or RTL_UNKNOWN. */
int64_t rtl_group_gpu(const struct rtl_timeline *timeline, uint32_t group);
/* The role of a slice whose category gives none. May give it a fuller name. */
enum rtl_role rtl_role_on_lane(struct rtl_timeline *timeline, const struct rtl_lane *lane,
                               struct rtl_slice *slice);

bool rtl_timeline_pair(struct rtl_timeline *timeline, struct rtl_error *err);
/* Gives a role to the slices that had to wait for the names of their tracks. */
bool rtl_timeline_settle(struct rtl_timeline *timeline, struct rtl_error *err);
/* Turns arrows from a call to GPU work into correlations, and drops points that stand alone. */
bool rtl_timeline_bind_flows(struct rtl_timeline *timeline, struct rtl_error *err);

static inline bool rtl_is_made_up(int64_t id)
{
    return id >= RTL_FIRST_MADE_UP_ID;
}

static inline int64_t rtl_track_pid(const struct rtl_timeline *timeline, uint32_t track)
{
    return timeline->groups.items[timeline->tracks.items[track].group].pid;
}

struct track_key {
    int64_t pid, tid;
};

#endif
