/* Perfetto's native format: a run of TracePackets, of which the track events are read. The field
 * numbers are those of Perfetto's trace_packet.proto and the files that it imports. */
#ifndef RTL_READ_PERFETTO_PERFETTO_H
#define RTL_READ_PERFETTO_PERFETTO_H

#include "read/timeline/timeline.h"
#include "syntax/proto.h"

enum pf_interned {
    PF_INTERNED_CATEGORY = 1,
    PF_INTERNED_EVENT_NAME = 2,
    PF_INTERNED_ANNOTATION_NAME = 3,
    PF_INTERNED_STRING = 29,
};

/* A reading on it, times `unit_ns`, plus `offset_ns`, is on the trace's clock. */
struct pf_clock {
    uint64_t id, unit_ns, offset_ns;
    uint64_t latest; /* of an incremental clock, whose packets give the step from here */
    bool incremental;
};

/* What one writer's packets share. */
struct pf_sequence {
    struct rtl_map interned; /* (iid, kind) to a string */
    RTL_ARRAY(struct pf_clock) clocks;
    uint64_t default_clock, default_track;
    uint64_t latest_us; /* for events of before 2020, which give a step in microseconds */
    bool lost_state;
};

struct pf_track {
    uint64_t uuid, parent;
    int64_t pid, tid; /* or RTL_UNKNOWN */
    rtl_str name, unit;
    double multiplier, total;
    bool incremental, is_overflow;
    uint32_t place;   /* on the timeline, once it has had an event */
    uint32_t counter; /* in the trace, once it has had a value */
};

struct pf_reader {
    struct rtl_trace *trace;
    struct rtl_timeline timeline;
    RTL_ARRAY(struct pf_sequence) sequences;
    RTL_ARRAY(struct pf_track) tracks;
    struct rtl_map sequence_places, track_places; /* to 1 + an index */
    struct rtl_map clock_offsets;                 /* of the clocks that all sequences share */
    RTL_ARRAY(struct rtl_arg) args;
    RTL_ARRAY(char) json;
    uint32_t event_count;
    bool cut_off;
    bool marks_its_end, is_open; /* the writer does so; and has not since the last event */
};

static inline uint64_t rtl_pf_interned_key(uint64_t iid, uint32_t kind)
{
    return iid << 6 | (kind & 63);
}

static inline rtl_str rtl_pf_interned(const struct pf_sequence *sequence, enum pf_interned kind,
                                      uint64_t iid)
{
    return (rtl_str)rtl_map_get(&sequence->interned, rtl_pf_interned_key(iid, kind));
}

void rtl_pf_take_snapshot(struct pf_reader *reader, struct pf_sequence *sequence,
                          struct rtl_span bytes);
/* RTL_UNKNOWN if the clock cannot be placed. */
int64_t rtl_pf_time(const struct pf_reader *reader, struct pf_sequence *sequence, uint64_t id,
                    uint64_t reading);

/* Finds or adds a track; NULL when out of memory. The pointer lasts until the next call. */
struct pf_track *rtl_pf_track(struct pf_reader *reader, uint64_t uuid);
void rtl_pf_describe_track(struct pf_reader *reader, struct rtl_span descriptor);
/* Old writers describe their sequence's thread, and give its events no track. */
void rtl_pf_describe_thread(struct pf_reader *reader, struct pf_sequence *sequence,
                            struct rtl_span descriptor);
/* Gives the track its `place`, from what is known so far of it and its parents. */
void rtl_pf_place_track(struct pf_reader *reader, struct pf_track *track);

bool rtl_pf_add_event(struct pf_reader *reader, struct pf_sequence *sequence, struct rtl_span bytes,
                      int64_t time_ns, struct rtl_error *err);
/* Appends to the reader's args. */
void rtl_pf_read_annotation(struct pf_reader *reader, const struct pf_sequence *sequence,
                            struct rtl_span annotation);

#endif
