/* XPlane, the profile of JAX and TensorFlow 2: planes of lines of events. The field numbers are
 * those of XLA's xplane.proto. */
#include "read/common/ending.h"
#include "read/common/flaws.h"
#include "read/common/late_args.h"
#include "read/reader.h"
#include "read/timeline/timeline.h"
#include "syntax/proto.h"
#include "text/digits.h"

#include <math.h>

enum { SPACE_PLANE = 1, SPACE_ERROR, SPACE_WARNING, SPACE_HOSTNAME };
enum { PLANE_ID = 1, PLANE_NAME, PLANE_LINE, PLANE_EVENT_TYPE, PLANE_STAT_TYPE, PLANE_STAT };
enum { LINE_ID = 1, LINE_NAME, LINE_START_NS, LINE_EVENT, LINE_DISPLAY_NAME = 11 };
enum { EVENT_TYPE = 1, EVENT_OFFSET_PS, EVENT_DURATION_PS, EVENT_STAT, EVENT_OCCURRENCES };
enum { STAT_TYPE = 1, STAT_DOUBLE, STAT_UINT, STAT_INT, STAT_STRING, STAT_BYTES, STAT_REFERENCE };
enum { TYPE_NAME = 2, TYPE_DISPLAY_NAME = 4, TYPE_STAT };
enum { ENTRY_KEY = 1, ENTRY_VALUE };
enum { HOST_PID = 701 }; /* as in XLA's own conversion to JSON */

/* A plane is held whole, since its tables follow its events. This is protobuf's own limit. */
#define PLANE_LIMIT ((size_t)2048 << 20)

struct event_type {
    struct rtl_span bytes;
    rtl_str name;
    bool has_stats;
};

struct xplane_reader {
    struct rtl_trace *trace;
    struct rtl_timeline timeline;
    RTL_ARRAY(struct rtl_arg) args;
    uint32_t event_count;
    uint64_t plane_count;
    RTL_ARRAY(struct rtl_gpu) devices;

    /* Of the current plane. */
    int64_t pid;
    RTL_ARRAY(struct event_type) event_types;
    struct rtl_map event_type_places, stat_names;
};

static rtl_str text_of(struct xplane_reader *reader, struct rtl_span message, uint32_t number,
                       uint32_t fallback)
{
    struct rtl_span text = rtl_proto_find(message, number).bytes;
    return rtl_trace_intern_span(reader->trace,
                                 text.size ? text : rtl_proto_find(message, fallback).bytes);
}

static bool index_type(struct xplane_reader *reader, const struct rtl_proto_field *entry)
{
    uint64_t key = rtl_proto_find(entry->bytes, ENTRY_KEY).value;
    struct rtl_span bytes = rtl_proto_find(entry->bytes, ENTRY_VALUE).bytes;
    rtl_str name = text_of(reader, bytes, TYPE_NAME, TYPE_DISPLAY_NAME);
    if (entry->number == PLANE_STAT_TYPE)
        return rtl_map_put(&reader->stat_names, key, name);
    const struct event_type type = {bytes, name, rtl_proto_find(bytes, TYPE_STAT).number != 0};
    return RTL_PUSH(&reader->event_types, type) &&
           rtl_map_put(&reader->event_type_places, key, reader->event_types.count);
}

/* False for a stat that is no arg: raw bytes, such as a module's HLO. */
static bool read_stat(struct xplane_reader *reader, struct rtl_span stat, struct rtl_arg *arg)
{
    struct rtl_proto message = rtl_proto_of(stat);
    uint64_t type = 0;
    *arg = rtl_integer_arg(0, 0);
    for (struct rtl_proto_field field; rtl_proto_next(&message, &field);) {
        if (field.number == STAT_TYPE)
            type = field.value;
        else if (field.number == STAT_DOUBLE && isfinite(rtl_proto_real(&field)))
            *arg = rtl_real_arg(0, rtl_proto_real(&field));
        else if (field.number == STAT_UINT || field.number == STAT_INT)
            *arg = rtl_integer_arg(0, (int64_t)field.value);
        else if (field.number == STAT_STRING)
            *arg = rtl_text_arg(reader->trace, 0, field.bytes.data, field.bytes.size);
        else if (field.number == STAT_REFERENCE)
            *arg = (struct rtl_arg){
                .type = RTL_ARG_TEXT,
                .text = rtl_trace_text(reader->trace,
                                       (rtl_str)rtl_map_get(&reader->stat_names, field.value))};
        else
            return false;
    }
    arg->key = (rtl_str)rtl_map_get(&reader->stat_names, type);
    return arg->key != 0;
}

static void read_stats(struct xplane_reader *reader, struct rtl_span owner, uint32_t number)
{
    struct rtl_proto message = rtl_proto_of(owner);
    struct rtl_arg arg;
    for (struct rtl_proto_field field; rtl_proto_next(&message, &field);)
        if (field.number == number && reader->args.count < UINT16_MAX &&
            read_stat(reader, field.bytes, &arg))
            reader->trace->out_of_memory |= !RTL_PUSH(&reader->args, arg);
}

static bool read_event(struct xplane_reader *reader, struct rtl_span bytes, uint32_t track,
                       uint64_t line_ns, struct rtl_error *err)
{
    struct rtl_proto message = rtl_proto_of(bytes);
    uint64_t values[EVENT_OCCURRENCES + 1] = {0};
    for (struct rtl_proto_field field; rtl_proto_next(&message, &field);)
        if (field.number < RTL_COUNT(values))
            values[field.number] = field.value;
    if (message.malformed || values[EVENT_OCCURRENCES]) {
        rtl_trace_count_flaw(
            reader->trace,
            message.malformed ? &rtl_flaw_malformed_record : &rtl_flaw_unsupported_event, 1);
        return true;
    }
    uint64_t start_ns = line_ns + (uint64_t)((int64_t)values[EVENT_OFFSET_PS] / 1000);
    struct rtl_slice slice = {
        .start_ns = (int64_t)start_ns,
        .end_ns = (int64_t)(start_ns + (uint64_t)((int64_t)values[EVENT_DURATION_PS] / 1000)),
        .thread = track,
        .order = reader->event_count++};
    size_t place = rtl_map_get(&reader->event_type_places, values[EVENT_TYPE]);
    reader->args.count = 0;
    if (place) {
        const struct event_type *type = &reader->event_types.items[place - 1];
        slice.name = type->name;
        if (type->has_stats)
            read_stats(reader, type->bytes, TYPE_STAT);
    }
    read_stats(reader, bytes, EVENT_STAT);
    slice.args = reader->args.items;
    slice.arg_count = (uint16_t)reader->args.count;
    return rtl_timeline_add(&reader->timeline, &slice, err);
}

static bool read_line(struct xplane_reader *reader, struct rtl_span line, struct rtl_error *err)
{
    struct rtl_timeline *timeline = &reader->timeline;
    uint64_t id = rtl_proto_find(line, LINE_ID).value;
    uint64_t start_ns = rtl_proto_find(line, LINE_START_NS).value;
    int64_t tid = id < RTL_FIRST_MADE_UP_ID ? (int64_t)id : rtl_timeline_made_up_id(timeline, id);
    uint32_t track = rtl_timeline_track(timeline, reader->pid, tid);
    if (track)
        timeline->tracks.items[track].name = text_of(reader, line, LINE_NAME, LINE_DISPLAY_NAME);
    struct rtl_proto message = rtl_proto_of(line);
    for (struct rtl_proto_field field; rtl_proto_next(&message, &field);)
        if (field.number == LINE_EVENT && !read_event(reader, field.bytes, track, start_ns, err))
            return false;
    rtl_trace_count_flaw(reader->trace, &rtl_flaw_malformed_record, message.malformed);
    return true;
}

/* Only a few of a plane's own stats are kept: the rest may describe the program's environment. */
static void read_plane_stats(struct xplane_reader *reader, struct rtl_span plane,
                             struct rtl_span name)
{
    struct rtl_trace *trace = reader->trace;
    struct rtl_gpu gpu = {.id = rtl_first_integer(rtl_span_after(name, "/device:GPU:"), -1)};
    reader->args.count = 0;
    read_stats(reader, plane, PLANE_STAT);
    for (size_t i = 0; i < reader->args.count; i++) {
        const struct rtl_arg *arg = &reader->args.items[i];
        struct rtl_span key = rtl_trace_span(trace, arg->key);
        char number[RTL_NUMBER_ROOM];
        if (arg->type == RTL_ARG_INT && rtl_span_is(key, "core_count")) {
            gpu.compute_units = (uint32_t)arg->integer;
        } else if (arg->type == RTL_ARG_TEXT && rtl_span_is(key, "gpu_device_name")) {
            gpu.product = rtl_trace_string(trace, arg->text);
        } else if (arg->type == RTL_ARG_INT && rtl_span_is(key, "profile_start_time")) {
            *rtl_put_int(number, arg->integer) = '\0';
            rtl_trace_set_property(trace, "baseTimeNanoseconds", number);
        }
    }
    trace->out_of_memory |= gpu.id >= 0 && !RTL_PUSH(&reader->devices, gpu);
}

/* The plane of metadata has an event type for each program, whose one stat is its HLO. */
static void keep_programs(struct xplane_reader *reader)
{
    for (size_t i = 0; i < reader->event_types.count; i++) {
        const struct event_type *type = &reader->event_types.items[i];
        struct rtl_proto message = rtl_proto_of(type->bytes);
        for (struct rtl_proto_field stat; rtl_proto_next(&message, &stat);) {
            struct rtl_span hlo = rtl_proto_find(stat.bytes, STAT_BYTES).bytes;
            if (stat.number == TYPE_STAT && hlo.size)
                rtl_trace_add_program(reader->trace, type->name, hlo.data, hlo.size);
        }
    }
}

static bool read_plane(struct xplane_reader *reader, struct rtl_span plane, struct rtl_error *err)
{
    struct rtl_timeline *timeline = &reader->timeline;
    struct rtl_span name = rtl_proto_find(plane, PLANE_NAME).bytes;
    reader->pid = rtl_span_is(name, "/host:CPU")
                      ? HOST_PID
                      : rtl_timeline_made_up_id(timeline, reader->plane_count++);
    uint32_t group = rtl_timeline_group(timeline, reader->pid);
    if (group)
        timeline->groups.items[group].name = rtl_trace_intern_span(reader->trace, name);
    reader->event_types.count = 0;
    rtl_map_free(&reader->event_type_places);
    rtl_map_free(&reader->stat_names);
    struct rtl_proto message = rtl_proto_of(plane);
    for (struct rtl_proto_field field; rtl_proto_next(&message, &field);)
        if ((field.number == PLANE_EVENT_TYPE || field.number == PLANE_STAT_TYPE) &&
            !index_type(reader, &field))
            return rtl_fail_memory(err);
    if (message.malformed)
        return rtl_fail(err, "plane %.*s is damaged; copy or record the file again",
                        RTL_SPAN_ARGS(name));
    read_plane_stats(reader, plane, name);
    if (rtl_span_is(name, "/host:metadata"))
        keep_programs(reader);
    message = rtl_proto_of(plane);
    for (struct rtl_proto_field field; rtl_proto_next(&message, &field);)
        if (field.number == PLANE_LINE && !read_line(reader, field.bytes, err))
            return false;
    return true;
}

static bool read_space(struct xplane_reader *reader, struct rtl_input *input, struct rtl_error *err)
{
    struct rtl_trace *trace = reader->trace;
    struct rtl_proto_field field;
    enum rtl_proto_read read;
    while ((read = rtl_proto_read(input, PLANE_LIMIT, &field, err)) == RTL_PROTO_FIELD) {
        if (field.number == SPACE_PLANE && !read_plane(reader, field.bytes, err))
            return false;
        if (field.number < SPACE_ERROR || field.number > SPACE_HOSTNAME)
            continue;
        const char *text = rtl_trace_text(trace, rtl_trace_intern_span(trace, field.bytes));
        if (field.number == SPACE_HOSTNAME)
            rtl_trace_set_property(trace, "hostname", text);
        else
            rtl_trace_note(trace, "the profiler said: %s", text);
    }
    if (read == RTL_PROTO_FAILED || !rtl_timeline_finish(&reader->timeline, err))
        return false;
    for (size_t i = 0; i < reader->devices.count; i++)
        rtl_describe_gpu(trace, &reader->devices.items[i]);
    return (read == RTL_PROTO_END && !input->cut_off) || rtl_report_cut_off(trace, err);
}

static bool read_xplane(struct rtl_input *input, struct rtl_trace *trace, struct rtl_error *err)
{
    struct xplane_reader reader = {.trace = trace};
    bool ok = rtl_timeline_init(&reader.timeline, trace, err) && read_space(&reader, input, err);
    rtl_timeline_release(&reader.timeline);
    rtl_map_free(&reader.event_type_places);
    rtl_map_free(&reader.stat_names);
    free(reader.event_types.items);
    free(reader.args.items);
    free(reader.devices.items);
    return ok;
}

/* The first plane opens with its name, after its id if that is not 0. */
static bool recognise(const struct rtl_input *input)
{
    struct rtl_proto file = rtl_proto_of(rtl_input_window(input));
    struct rtl_proto_field field;
    if (!rtl_proto_head(&file, &field) || field.number != SPACE_PLANE ||
        field.wire != RTL_WIRE_BYTES || !rtl_proto_next(&file, &field))
        return false;
    if (field.number == PLANE_ID && field.wire == RTL_WIRE_VARINT && !rtl_proto_next(&file, &field))
        return false;
    return field.number == PLANE_NAME &&
           (rtl_span_starts(field.bytes, "/") || rtl_span_is(field.bytes, "Task Environment") ||
            rtl_span_is(field.bytes, "Host Threads"));
}

const struct rtl_reader rtl_xplane_reader = {
    .format = "xplane", .recognise = recognise, .read = read_xplane};
