/* Packets, and the state of their sequences. */
#include "read/reader.h"
#include "io/source.h"
#include "read/common/ending.h"
#include "read/common/fields.h"
#include "read/common/flaws.h"
#include "read/perfetto/perfetto.h"
#include "syntax/trace_packet.h"

enum { DEFAULT_EVENT = 11, DEFAULT_TRACK = 11, DEFAULT_CLOCK = 58 };
enum { SERVICE_STARTED = 2, SERVICE_READ_ALL = 4 };
enum { INTERNED_IID = 1, INTERNED_TEXT = 2 };

static const struct rtl_flaw lost_state = {
    "lost_state", "events whose names were in packets that the recorder dropped", true};

struct packet {
    uint64_t sequence, flags, time, clock;
    bool has_time, has_interned, after_loss, is_unsupported;
    struct rtl_proto_field event, snapshot, defaults, track, thread, compressed, remark;
};

static bool split_packet(struct rtl_span bytes, struct packet *packet)
{
    struct rtl_proto message = rtl_proto_of(bytes);
    for (struct rtl_proto_field field; rtl_proto_next(&message, &field);) {
        switch (field.number) {
        case PACKET_TIME:
            packet->time = field.value;
            packet->has_time = true;
            break;
        case PACKET_CLOCK:
            packet->clock = field.value;
            break;
        case PACKET_SEQUENCE:
            packet->sequence = field.value;
            break;
        case PACKET_FLAGS:
            packet->flags |= field.value;
            break;
        case PACKET_CLEARED:
            packet->flags |= field.value ? FLAG_CLEARED : 0;
            break;
        case PACKET_AFTER_LOSS:
            packet->after_loss = field.value != 0;
            break;
        case PACKET_INTERNED:
            packet->has_interned = true;
            break;
        case PACKET_EVENT:
            packet->event = field;
            break;
        case PACKET_SNAPSHOT:
            packet->snapshot = field;
            break;
        case PACKET_DEFAULTS:
            packet->defaults = field;
            break;
        case PACKET_TRACK:
            packet->track = field;
            break;
        case PACKET_THREAD:
            packet->thread = field;
            break;
        case PACKET_DEFLATED:
        case PACKET_ZSTD:
            packet->compressed = field;
            break;
        case PACKET_CHROME_EVENTS:
        case PACKET_STATS:
        case PACKET_SERVICE:
            packet->remark = field;
            break;
        case PACKET_FTRACE:
        case PACKET_RENDER_STAGE:
        case PACKET_PERF_SAMPLE:
            packet->is_unsupported = true;
            break;
        default:
            break;
        }
    }
    return !message.malformed;
}

static struct pf_sequence *sequence_of(struct pf_reader *reader, const struct packet *packet)
{
    uint64_t *place = rtl_map_at(&reader->sequence_places, packet->sequence);
    bool is_new = place && !*place;
    if (!place || (is_new && !RTL_EXTEND(&reader->sequences, reader->sequences.count + 1)))
        return NULL;
    if (is_new)
        *place = reader->sequences.count;
    struct pf_sequence *sequence = &reader->sequences.items[*place - 1];
    sequence->lost_state |= packet->after_loss;
    if (packet->flags & FLAG_CLEARED) {
        rtl_map_free(&sequence->interned);
        *sequence = (struct pf_sequence){.clocks = sequence->clocks};
    }
    return sequence;
}

static void take_interned(struct pf_reader *reader, struct pf_sequence *sequence,
                          struct rtl_span data)
{
    struct rtl_proto message = rtl_proto_of(data);
    for (struct rtl_proto_field entry; rtl_proto_next(&message, &entry);) {
        if (entry.number > PF_INTERNED_ANNOTATION_NAME && entry.number != PF_INTERNED_STRING)
            continue;
        uint64_t iid = rtl_proto_find(entry.bytes, INTERNED_IID).value;
        rtl_str text =
            rtl_trace_intern_span(reader->trace, rtl_proto_find(entry.bytes, INTERNED_TEXT).bytes);
        reader->trace->out_of_memory |=
            !rtl_map_put(&sequence->interned, rtl_pf_interned_key(iid, entry.number), text);
    }
}

/* All of this holds for the packet's own event, wherever in the packet it stands. */
static void take_state(struct pf_reader *reader, struct pf_sequence *sequence,
                       const struct packet *packet, struct rtl_span bytes)
{
    struct rtl_proto message = rtl_proto_of(bytes);
    for (struct rtl_proto_field field; packet->has_interned && rtl_proto_next(&message, &field);)
        if (field.number == PACKET_INTERNED)
            take_interned(reader, sequence, field.bytes);
    if (packet->defaults.number) {
        struct rtl_span event = rtl_proto_find(packet->defaults.bytes, DEFAULT_EVENT).bytes;
        sequence->default_clock = rtl_proto_find(packet->defaults.bytes, DEFAULT_CLOCK).value;
        sequence->default_track = rtl_proto_find(event, DEFAULT_TRACK).value;
    }
    if (packet->snapshot.number)
        rtl_pf_take_snapshot(reader, sequence, packet->snapshot.bytes);
    if (packet->track.number)
        rtl_pf_describe_track(reader, packet->track.bytes);
    if (packet->thread.number)
        rtl_pf_describe_thread(reader, sequence, packet->thread.bytes);
}

/* Perfetto's service says when it starts and when it has written all out, and so do we. */
static void take_remark(struct pf_reader *reader, const struct rtl_proto_field *remark)
{
    const bool is_service = remark->number == PACKET_SERVICE;
    const struct rtl_span metadata = remark->number == PACKET_CHROME_EVENTS
                                         ? rtl_proto_find(remark->bytes, CHROME_METADATA).bytes
                                         : rtl_span_of("");
    const struct rtl_span name = rtl_proto_find(metadata, METADATA_NAME).bytes,
                          text = rtl_proto_find(metadata, METADATA_TEXT).bytes;
    if (rtl_span_is(name, PACKET_BEGIN_MARK) ||
        (is_service && rtl_proto_find(remark->bytes, SERVICE_STARTED).value))
        reader->marks_its_end = reader->is_open = true;
    if (rtl_span_is(name, PACKET_END_MARK) || remark->number == PACKET_STATS ||
        (is_service && rtl_proto_find(remark->bytes, SERVICE_READ_ALL).value))
        reader->is_open = false;
    const char *property = rtl_span_is(name, PACKET_END_MARK)         ? RTL_CUT_SHORT
                           : rtl_span_is(name, RTL_COUNTERS_PROPERTY) ? RTL_COUNTERS_PROPERTY
                                                                      : NULL;
    if (property && text.size)
        rtl_trace_set_property(
            reader->trace, property,
            rtl_trace_text(reader->trace, rtl_trace_intern_span(reader->trace, text)));
}

static bool take_packet(struct pf_reader *reader, const struct packet *packet,
                        struct rtl_span bytes, struct rtl_error *err)
{
    struct pf_sequence *sequence = sequence_of(reader, packet);
    if (!sequence)
        return rtl_fail_memory(err);
    take_state(reader, sequence, packet, bytes);
    int64_t time_ns = RTL_UNKNOWN;
    if (packet->has_time && !packet->snapshot.number)
        time_ns =
            rtl_pf_time(reader, sequence, packet->clock ? packet->clock : sequence->default_clock,
                        packet->time);
    if (packet->is_unsupported)
        rtl_trace_count_flaw(reader->trace, &rtl_flaw_unsupported_event, 1);
    if (packet->remark.number)
        take_remark(reader, &packet->remark);
    if (!packet->event.number)
        return true;
    reader->is_open = reader->marks_its_end;
    if (!sequence->lost_state || !(packet->flags & FLAG_NEEDS_STATE))
        return rtl_pf_add_event(reader, sequence, packet->event.bytes, time_ns, err);
    rtl_trace_count_flaw(reader->trace, &lost_state, 1);
    return true;
}

static bool read_packets(struct pf_reader *reader, struct rtl_input *input, bool is_nested,
                         struct rtl_error *err);

static bool read_compressed(struct pf_reader *reader, const struct rtl_proto_field *field,
                            struct rtl_error *err)
{
    struct rtl_input *input;
    struct rtl_source *decoder =
        field->number == PACKET_ZSTD ? rtl_zstd_source() : rtl_zlib_source();
    bool ok = rtl_input_open_encoded(field->bytes, decoder, &input, err) &&
              read_packets(reader, input, true, err);
    rtl_input_close(input);
    return ok || rtl_error_prefix(err, "a compressed packet");
}

static bool read_packets(struct pf_reader *reader, struct rtl_input *input, bool is_nested,
                         struct rtl_error *err)
{
    struct rtl_proto_field field;
    enum rtl_proto_read read;
    while ((read = rtl_proto_read(input, RTL_RECORD_LIMIT, &field, err)) == RTL_PROTO_FIELD) {
        struct packet packet = {0};
        if (field.number != TRACE_PACKET || !split_packet(field.bytes, &packet) ||
            (packet.compressed.number && is_nested))
            rtl_trace_count_flaw(reader->trace, &rtl_flaw_malformed_record, 1);
        else if (packet.compressed.number ? !read_compressed(reader, &packet.compressed, err)
                                          : !take_packet(reader, &packet, field.bytes, err))
            return false;
    }
    reader->cut_off |= read == RTL_PROTO_CUT_OFF || input->cut_off;
    /* The part of a compressed packet that is there still holds whole packets. */
    if (read == RTL_PROTO_CUT_OFF && !is_nested && rtl_proto_find_cut(field.bytes, &field) &&
        (field.number == PACKET_DEFLATED || field.number == PACKET_ZSTD))
        return read_compressed(reader, &field, err);
    return read != RTL_PROTO_FAILED;
}

static void release_reader(struct pf_reader *reader)
{
    for (size_t i = 0; i < reader->sequences.count; i++) {
        rtl_map_free(&reader->sequences.items[i].interned);
        free(reader->sequences.items[i].clocks.items);
    }
    free(reader->sequences.items);
    free(reader->tracks.items);
    free(reader->args.items);
    free(reader->json.items);
    rtl_map_free(&reader->sequence_places);
    rtl_map_free(&reader->track_places);
    rtl_map_free(&reader->clock_offsets);
    rtl_timeline_release(&reader->timeline);
}

static bool read_perfetto(struct rtl_input *input, struct rtl_trace *trace, struct rtl_error *err)
{
    struct pf_reader reader = {.trace = trace};
    bool ok =
        rtl_timeline_init(&reader.timeline, trace, err) && read_packets(&reader, input, false, err);
    /* A track may be described after its events, and a thread may be named without having any. */
    for (size_t i = 0; ok && i < reader.tracks.count; i++)
        rtl_pf_place_track(&reader, &reader.tracks.items[i]);
    ok = ok && rtl_timeline_finish(&reader.timeline, err) &&
         (!(reader.cut_off || reader.is_open) || rtl_report_cut_off(trace, err));
    release_reader(&reader);
    return ok;
}

/* Text that starts with a newline also looks like a packet at first, but does not go on so. */
static bool recognise(const struct rtl_input *input)
{
    enum { ENOUGH_PACKETS = 8 };
    struct rtl_span head = rtl_input_window(input);
    struct rtl_proto file = rtl_proto_of(head);
    bool is_known = false;
    int count = 0;
    for (struct rtl_proto_field field; count < ENOUGH_PACKETS && rtl_proto_next(&file, &field);
         count++) {
        struct packet packet = {0};
        if (field.number != TRACE_PACKET || field.wire != RTL_WIRE_BYTES ||
            !split_packet(field.bytes, &packet))
            return false;
        is_known |= packet.sequence || packet.has_time || packet.snapshot.number ||
                    packet.track.number || packet.compressed.number || packet.is_unsupported;
    }
    struct rtl_proto_field packet, content;
    return is_known ||
           (count == 0 && rtl_proto_find_cut(head, &packet) && packet.number == TRACE_PACKET &&
            rtl_proto_find_cut(packet.bytes, &content) &&
            (content.number == PACKET_DEFLATED || content.number == PACKET_ZSTD));
}

const struct rtl_reader rtl_perfetto_reader = {
    .format = "pftrace", .recognise = recognise, .read = read_perfetto};
