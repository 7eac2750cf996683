/* Groups and tracks, and their turning into the trace's processes and threads. */
#include "read/common/launches.h"
#include "read/timeline/internal.h"

bool rtl_timeline_init(struct rtl_timeline *timeline, struct rtl_trace *trace,
                       struct rtl_error *err)
{
    *timeline = (struct rtl_timeline){.trace = trace};
    return (RTL_PUSH(&timeline->groups, (struct rtl_group){.pid = RTL_UNKNOWN}) &&
            RTL_PUSH(&timeline->tracks, (struct rtl_track){.tid = RTL_UNKNOWN})) ||
           rtl_fail_memory(err);
}

void rtl_timeline_release(struct rtl_timeline *timeline)
{
    void *lists[] = {timeline->groups.items,     timeline->tracks.items,
                     timeline->other_args.items, timeline->category_roles.items,
                     timeline->op_tracks.items,  timeline->edges.items,
                     timeline->parts.items};
    for (size_t i = 0; i < RTL_COUNT(lists); i++)
        free(lists[i]);
    rtl_map_free(&timeline->group_places);
    rtl_map_free(&timeline->made_up_ids);
    rtl_strtab_free(&timeline->track_keys);
    rtl_attr_keys_free(&timeline->attr_keys);
    rtl_arena_free(&timeline->part_args);
}

static uint32_t run_out(struct rtl_timeline *timeline)
{
    timeline->trace->out_of_memory = true;
    return 0;
}

uint32_t rtl_timeline_group(struct rtl_timeline *timeline, int64_t pid)
{
    if (pid == RTL_UNKNOWN)
        return 0;
    uint64_t *place = rtl_map_at(&timeline->group_places, (uint64_t)pid);
    if (!place || (!*place && !RTL_PUSH(&timeline->groups, (struct rtl_group){.pid = pid})))
        return run_out(timeline);
    if (!*place)
        *place = timeline->groups.count - 1;
    return (uint32_t)*place;
}

uint32_t rtl_timeline_track(struct rtl_timeline *timeline, int64_t pid, int64_t tid)
{
    uint32_t track = timeline->last_track;
    if (timeline->tracks.items[track].tid == tid && rtl_track_pid(timeline, track) == pid)
        return track;
    if (pid == RTL_UNKNOWN && tid == RTL_UNKNOWN)
        return 0;
    const struct track_key key = {pid, tid};
    if (!RTL_RESERVE(&timeline->tracks, timeline->tracks.count + 1) ||
        !rtl_strtab_intern(&timeline->track_keys, &key, sizeof key, &track))
        return run_out(timeline);
    if (track == timeline->tracks.count)
        timeline->tracks.items[timeline->tracks.count++] =
            (struct rtl_track){.tid = tid, .group = rtl_timeline_group(timeline, pid)};
    return timeline->last_track = track;
}

int64_t rtl_timeline_made_up_id(struct rtl_timeline *timeline, uint64_t key)
{
    uint64_t *id = rtl_map_at(&timeline->made_up_ids, key);
    if (!id)
        return run_out(timeline);
    if (!*id)
        *id = RTL_FIRST_MADE_UP_ID + timeline->made_up_ids.count - 1;
    return (int64_t)*id;
}
