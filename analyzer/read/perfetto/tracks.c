/* Perfetto's tree of tracks, flattened to the timeline's two levels. */
#include "read/perfetto/perfetto.h"

enum {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    TRACK_STATIC_NAME = 10,
    TRACK_ATRACE_NAME = 13,
};
enum { PROCESS_PID = 1, PROCESS_NAME = 6 };
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5, THREAD_REFERENCE_US = 6 };
enum { COUNTER_UNIT = 3, COUNTER_MULTIPLIER, COUNTER_INCREMENTAL, COUNTER_UNIT_NAME };
enum { DEPTH_LIMIT = 64 };

struct pf_track *rtl_pf_track(struct pf_reader *reader, uint64_t uuid)
{
    uint64_t *place = rtl_map_at(&reader->track_places, uuid);
    if (place && !*place) {
        const struct pf_track track = {
            .uuid = uuid, .pid = RTL_UNKNOWN, .tid = RTL_UNKNOWN, .multiplier = 1};
        *place = RTL_PUSH(&reader->tracks, track) ? reader->tracks.count : 0;
    }
    if (place && *place)
        return &reader->tracks.items[*place - 1];
    reader->trace->out_of_memory = true;
    return NULL;
}

static rtl_str text_of(struct pf_reader *reader, struct rtl_span message, uint32_t number)
{
    return rtl_trace_intern_span(reader->trace, rtl_proto_find(message, number).bytes);
}

static void take_process(struct pf_reader *reader, struct pf_track *track, struct rtl_span process)
{
    rtl_str name = text_of(reader, process, PROCESS_NAME);
    track->pid = (int64_t)rtl_proto_find(process, PROCESS_PID).value;
    uint32_t group = rtl_timeline_group(&reader->timeline, track->pid);
    if (name && group)
        reader->timeline.groups.items[group].name = name;
}

static void take_thread(struct pf_reader *reader, struct pf_track *track, struct rtl_span thread)
{
    rtl_str name = text_of(reader, thread, THREAD_NAME);
    track->pid = (int64_t)rtl_proto_find(thread, THREAD_PID).value;
    track->tid = (int64_t)rtl_proto_find(thread, THREAD_TID).value;
    track->name = name ? name : track->name;
}

static void take_counter(struct pf_reader *reader, struct pf_track *track, struct rtl_span counter)
{
    static const char *const units[] = {"", "ns", "", "bytes"};
    uint64_t unit = rtl_proto_find(counter, COUNTER_UNIT).value;
    int64_t multiplier = (int64_t)rtl_proto_find(counter, COUNTER_MULTIPLIER).value;
    track->unit = text_of(reader, counter, COUNTER_UNIT_NAME);
    if (!track->unit && unit < RTL_COUNT(units))
        track->unit = rtl_trace_string(reader->trace, units[unit]);
    track->multiplier = multiplier ? (double)multiplier : 1;
    track->incremental = rtl_proto_find(counter, COUNTER_INCREMENTAL).value != 0;
}

void rtl_pf_describe_track(struct pf_reader *reader, struct rtl_span descriptor)
{
    struct pf_track *track = rtl_pf_track(reader, rtl_proto_find(descriptor, TRACK_UUID).value);
    struct rtl_proto message = rtl_proto_of(descriptor);
    for (struct rtl_proto_field field; track && rtl_proto_next(&message, &field);) {
        if (field.number == TRACK_NAME || field.number == TRACK_STATIC_NAME ||
            field.number == TRACK_ATRACE_NAME)
            track->name =
                field.bytes.size ? rtl_trace_intern_span(reader->trace, field.bytes) : track->name;
        else if (field.number == TRACK_PARENT)
            track->parent = field.value;
        else if (field.number == TRACK_PROCESS)
            take_process(reader, track, field.bytes);
        else if (field.number == TRACK_THREAD)
            take_thread(reader, track, field.bytes);
        else if (field.number == TRACK_COUNTER)
            take_counter(reader, track, field.bytes);
    }
}

void rtl_pf_describe_thread(struct pf_reader *reader, struct pf_sequence *sequence,
                            struct rtl_span descriptor)
{
    uint64_t uuid = ~(rtl_proto_find(descriptor, THREAD_PID).value << 32 ^
                      rtl_proto_find(descriptor, THREAD_TID).value);
    struct pf_track *track = rtl_pf_track(reader, uuid);
    if (track)
        take_thread(reader, track, descriptor);
    sequence->default_track = uuid;
    sequence->latest_us = rtl_proto_find(descriptor, THREAD_REFERENCE_US).value;
}

static const struct pf_track *parent_of(const struct pf_reader *reader,
                                        const struct pf_track *track)
{
    size_t place = track->parent ? rtl_map_get(&reader->track_places, track->parent) : 0;
    return place ? &reader->tracks.items[place - 1] : NULL;
}

void rtl_pf_place_track(struct pf_reader *reader, struct pf_track *track)
{
    struct rtl_timeline *timeline = &reader->timeline;
    const struct pf_track *owner = track; /* the nearest thread or process, or else the root */
    rtl_str name = track->name;
    for (int depth = 0;
         depth < DEPTH_LIMIT && owner->pid == RTL_UNKNOWN && parent_of(reader, owner); depth++) {
        name = name ? name : owner->name;
        owner = parent_of(reader, owner);
    }
    int64_t pid = owner->pid, tid = owner->tid;
    if (pid == RTL_UNKNOWN && owner != track)
        pid = rtl_timeline_made_up_id(timeline, owner->uuid);
    track->is_overflow = tid != RTL_UNKNOWN && owner != track;
    if (tid == RTL_UNKNOWN)
        tid = rtl_timeline_made_up_id(timeline, track->uuid);
    else
        name = owner->name;
    uint32_t group = rtl_timeline_group(timeline, pid);
    if (group && !timeline->groups.items[group].name && owner->tid == RTL_UNKNOWN)
        timeline->groups.items[group].name = owner->name;
    if (!track->place)
        track->place = rtl_timeline_track(timeline, pid, tid);
    if (!track->place)
        return;
    struct rtl_track *entry = &timeline->tracks.items[track->place];
    *entry = (struct rtl_track){.tid = tid, .group = group, .name = name ? name : entry->name};
}
