/* A TrackEvent: half of a slice, an instant, or a counter's value. */
#include "read/common/flaws.h"
#include "read/perfetto/perfetto.h"

#include <math.h>

enum {
    EVENT_STEP_US = 1,
    EVENT_CATEGORY_IID = 3,
    EVENT_ANNOTATION = 4,
    EVENT_LEGACY = 6,
    EVENT_TYPE = 9,
    EVENT_NAME_IID = 10,
    EVENT_TRACK = 11,
    EVENT_TIME_US = 16,
    EVENT_CATEGORY = 22,
    EVENT_NAME = 23,
    EVENT_VALUE = 30,
    EVENT_OLD_FLOW = 36,
    EVENT_OLD_FLOW_END = 42,
    EVENT_REAL_VALUE = 44,
    EVENT_FLOW = 47,
    EVENT_FLOW_END = 48,
};
enum { LEGACY_NAME_IID = 1, LEGACY_PHASE, LEGACY_DURATION_US };
enum event_type { TYPE_UNKNOWN, TYPE_BEGIN, TYPE_END, TYPE_INSTANT, TYPE_COUNTER, TYPE_COMPLETE };

struct event {
    struct rtl_slice slice;
    uint64_t type, track, duration_ns;
    double value;
    bool has_flows;
};

/* Chrome's older events carry a phase of its JSON format in place of a type. */
static void read_legacy(const struct pf_sequence *sequence, struct rtl_span legacy,
                        struct event *event)
{
    uint64_t phase = rtl_proto_find(legacy, LEGACY_PHASE).value;
    if (!event->slice.name)
        event->slice.name = rtl_pf_interned(sequence, PF_INTERNED_EVENT_NAME,
                                            rtl_proto_find(legacy, LEGACY_NAME_IID).value);
    event->duration_ns = rtl_proto_find(legacy, LEGACY_DURATION_US).value * 1000;
    if (phase == 'B' || phase == 'E' || phase == 'X')
        event->type = phase == 'B' ? TYPE_BEGIN : phase == 'E' ? TYPE_END : TYPE_COMPLETE;
    else if (phase == 'i' || phase == 'I' || phase == 'R')
        event->type = TYPE_INSTANT;
}

static uint64_t first_of(const struct rtl_proto_field *repeated)
{
    struct rtl_proto packed = rtl_proto_of(repeated->bytes);
    uint64_t value;
    return rtl_proto_varint(&packed, &value) ? value : repeated->value;
}

static void read_field(struct pf_reader *reader, struct pf_sequence *sequence,
                       const struct rtl_proto_field *field, struct event *event)
{
    struct rtl_slice *slice = &event->slice;
    switch (field->number) {
    case EVENT_TYPE:
        event->type = field->value <= TYPE_COUNTER ? field->value : TYPE_UNKNOWN;
        break;
    case EVENT_TRACK:
        event->track = field->value;
        break;
    case EVENT_NAME_IID:
        slice->name = rtl_pf_interned(sequence, PF_INTERNED_EVENT_NAME, field->value);
        break;
    case EVENT_NAME:
        slice->name = rtl_trace_intern_span(reader->trace, field->bytes);
        break;
    case EVENT_CATEGORY_IID:
        if (!slice->category)
            slice->category = rtl_pf_interned(sequence, PF_INTERNED_CATEGORY, first_of(field));
        break;
    case EVENT_CATEGORY:
        if (!slice->category)
            slice->category = rtl_trace_intern_span(reader->trace, field->bytes);
        break;
    case EVENT_ANNOTATION:
        rtl_pf_read_annotation(reader, sequence, field->bytes);
        break;
    case EVENT_VALUE:
        event->value = (double)(int64_t)field->value;
        break;
    case EVENT_REAL_VALUE:
        event->value = rtl_proto_real(field);
        break;
    case EVENT_STEP_US:
        sequence->latest_us += field->value;
        slice->start_ns = (int64_t)(sequence->latest_us * 1000);
        break;
    case EVENT_TIME_US:
        slice->start_ns = (int64_t)(field->value * 1000);
        break;
    case EVENT_LEGACY:
        read_legacy(sequence, field->bytes, event);
        break;
    case EVENT_FLOW:
    case EVENT_FLOW_END:
    case EVENT_OLD_FLOW:
    case EVENT_OLD_FLOW_END:
        event->has_flows = true;
        break;
    default:
        break;
    }
}

static bool add_flows(struct pf_reader *reader, struct rtl_span bytes,
                      const struct rtl_slice *slice, struct rtl_error *err)
{
    struct rtl_proto message = rtl_proto_of(bytes);
    for (struct rtl_proto_field field; rtl_proto_next(&message, &field);) {
        bool is_old = field.number == EVENT_OLD_FLOW || field.number == EVENT_OLD_FLOW_END;
        bool ends = field.number == EVENT_FLOW_END || field.number == EVENT_OLD_FLOW_END;
        if (!is_old && !ends && field.number != EVENT_FLOW)
            continue;
        struct rtl_flow flow = {.time_ns = slice->start_ns,
                                .id = field.value,
                                .thread = slice->thread,
                                .order = slice->order,
                                .phase = ends ? RTL_FLOW_END : RTL_FLOW_STEP};
        if (field.wire != RTL_WIRE_BYTES && !rtl_trace_add_flow(reader->trace, &flow, err))
            return false;
        struct rtl_proto packed = rtl_proto_of(field.bytes);
        while (is_old ? rtl_proto_varint(&packed, &flow.id)
                      : rtl_proto_fixed(&packed, sizeof flow.id, &flow.id))
            if (!rtl_trace_add_flow(reader->trace, &flow, err))
                return false;
    }
    return true;
}

static bool add_sample(struct pf_reader *reader, struct pf_track *track, const struct event *event,
                       struct rtl_error *err)
{
    if (!track->counter) {
        const struct rtl_counter counter = {.name = track->name ? track->name : event->slice.name,
                                            .unit = track->unit,
                                            .process =
                                                reader->timeline.tracks.items[track->place].group};
        track->counter = rtl_trace_counter(reader->trace, &counter);
    }
    track->total = (track->incremental ? track->total : 0) + event->value;
    const struct rtl_sample sample = {event->slice.start_ns, track->total * track->multiplier,
                                      track->counter};
    /* rocprofv3 ends some counters at a time that wrapped around, which viewers refuse. */
    if (sample.time_ns < 0) {
        rtl_trace_count_flaw(reader->trace, &rtl_impossible_times, 1);
        return true;
    }
    if (isfinite(sample.value))
        return rtl_trace_add_sample(reader->trace, &sample, err);
    rtl_trace_count_flaw(reader->trace, &rtl_flaw_malformed_record, 1);
    return true;
}

static bool add_to_track(struct pf_reader *reader, struct pf_track *track, struct event *event,
                         struct rtl_error *err)
{
    struct rtl_slice *slice = &event->slice;
    uint32_t stack = (uint32_t)(track - reader->tracks.items);
    switch (event->type) {
    case TYPE_BEGIN:
        slice->flags = track->is_overflow ? RTL_SLICE_ASYNC : 0;
        return rtl_timeline_begin(&reader->timeline, stack, slice, err);
    case TYPE_END:
        return rtl_timeline_end(&reader->timeline, stack, slice, err);
    case TYPE_INSTANT:
        slice->flags = RTL_SLICE_INSTANT;
        return rtl_timeline_add(&reader->timeline, slice, err);
    case TYPE_COMPLETE:
        slice->end_ns = (int64_t)((uint64_t)slice->start_ns + event->duration_ns);
        return rtl_timeline_add(&reader->timeline, slice, err);
    default:
        return add_sample(reader, track, event, err);
    }
}

bool rtl_pf_add_event(struct pf_reader *reader, struct pf_sequence *sequence, struct rtl_span bytes,
                      int64_t time_ns, struct rtl_error *err)
{
    struct event event = {.slice = {.start_ns = time_ns, .order = reader->event_count++},
                          .track = sequence->default_track};
    struct rtl_slice *slice = &event.slice;
    struct rtl_proto message = rtl_proto_of(bytes);
    reader->args.count = 0;
    for (struct rtl_proto_field field; rtl_proto_next(&message, &field);)
        read_field(reader, sequence, &field, &event);
    const struct rtl_flaw *flaw = message.malformed                ? &rtl_flaw_malformed_record
                                  : event.type == TYPE_UNKNOWN     ? &rtl_flaw_unsupported_event
                                  : slice->start_ns == RTL_UNKNOWN ? &rtl_flaw_missing_time
                                                                   : NULL;
    if (flaw) {
        rtl_trace_count_flaw(reader->trace, flaw, 1);
        return true;
    }
    struct pf_track *track = rtl_pf_track(reader, event.track);
    if (!track)
        return rtl_fail_memory(err);
    if (!track->place)
        rtl_pf_place_track(reader, track);
    slice->end_ns = slice->start_ns;
    slice->thread = track->place;
    slice->args = reader->args.items;
    slice->arg_count = (uint16_t)reader->args.count;
    if (event.has_flows && !rtl_timeline_is_correlated(&reader->timeline, slice) &&
        !add_flows(reader, bytes, slice, err))
        return false;
    return add_to_track(reader, track, &event, err);
}
