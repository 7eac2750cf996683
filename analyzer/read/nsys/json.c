/* `nsys export --type=json`: one protobuf message on each line, with 64-bit numbers in quotes. The
 * strings are one {"data": [...]} before or after the events, or a line each. */
#include "read/common/ending.h"
#include "read/nsys/nsys.h"
#include "read/reader.h"

enum { CLASS_RUNTIME = 0, CLASS_DRIVER = 1 };

static const struct {
    const char *key;
    enum rtl_attr attr;
} attr_keys[] = {
    {"startNs", RTL_ATTR_START},    {"endNs", RTL_ATTR_END},       {"Timestamp", RTL_ATTR_START},
    {"EndTimestamp", RTL_ATTR_END}, {"sizebytes", RTL_ATTR_BYTES}, NSYS_GPU_ATTRS,
};

/* The members that hold an event, or its details, and what they make it. */
static const struct {
    const char *key;
    enum nsys_kind kind;
} message_keys[] = {
    {"CudaEvent", NSYS_NOTHING}, {"kernel", NSYS_KERNEL},          {"memcpy", NSYS_COPY},
    {"memset", NSYS_FILL},       {"TraceProcessEvent", NSYS_CALL}, {"NvtxEvent", NSYS_NVTX},
};

struct line {
    struct nsys_record record;
    int64_t event_class, string_id;
    struct rtl_span string;
    bool is_string;
};

static void read_members(struct nsys_reader *reader, struct rtl_json *json, struct line *line,
                         int depth);

static void read_strings(struct nsys_reader *reader, struct rtl_json *json)
{
    if (!rtl_json_enter(json, '['))
        return;
    for (int64_t id = 0; rtl_json_item(json); id++) {
        struct rtl_span text = rtl_json_text(json);
        if (json->state == RTL_JSON_READING && !rtl_nsys_add_string(reader, id, text, json->err))
            rtl_json_stop(json, RTL_JSON_FAILED);
    }
}

static bool read_known_table(struct nsys_reader *reader, struct rtl_json *json, struct line *line,
                             struct rtl_span key, int depth)
{
    enum { DEPTH_LIMIT = 2 };
    for (size_t i = 0; depth > 0 && i < RTL_COUNT(attr_keys); i++) {
        if (rtl_span_is_any_case(key, attr_keys[i].key)) {
            rtl_attrs_set(&line->record.attrs, attr_keys[i].attr,
                          rtl_json_integer(json, RTL_UNKNOWN));
            return true;
        }
    }
    for (size_t i = 0; depth < DEPTH_LIMIT && i < RTL_COUNT(message_keys); i++) {
        if (rtl_span_is(key, message_keys[i].key)) {
            line->record.kind = message_keys[i].kind;
            if (rtl_json_enter(json, '{'))
                read_members(reader, json, line, depth + 1);
            return true;
        }
    }
    return false;
}

static void read_members(struct nsys_reader *reader, struct rtl_json *json, struct line *line,
                         int depth)
{
    struct nsys_record *record = &line->record;
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (read_known_table(reader, json, line, key, depth))
            continue;
        if (rtl_span_is_any_case(key, "globalTid") || rtl_span_is_any_case(key, "globalPid")) {
            record->global_id = rtl_json_integer(json, RTL_UNKNOWN);
        } else if (rtl_span_is(key, "demangledName") || rtl_span_is(key, "name") ||
                   rtl_span_is(key, "nameId") || rtl_span_is(key, "TextId") ||
                   (rtl_span_is(key, "shortName") && record->name_id == RTL_UNKNOWN)) {
            record->name_id = rtl_json_integer(json, RTL_UNKNOWN);
        } else if (rtl_span_is(key, "Text") && record->kind == NSYS_NVTX) {
            record->name = rtl_trace_intern_span(reader->trace, rtl_json_text(json));
        } else if (rtl_span_is(key, "copyKind") || rtl_span_is(key, "Type")) {
            record->type = rtl_json_integer(json, 0);
        } else if (rtl_span_is(key, "eventClass")) {
            line->event_class = rtl_json_integer(json, 0);
        } else if (depth == 0 && rtl_span_is(key, "data")) {
            read_strings(reader, json);
        } else if (depth == 0 && rtl_span_is(key, "type")) {
            struct rtl_span type = rtl_json_text(json);
            line->is_string = rtl_span_is(type, "String");
            record->kind = rtl_span_is(type, "ThreadName") ? NSYS_THREAD_NAME : record->kind;
        } else if (depth == 0 && rtl_span_is(key, "id")) {
            line->string_id = rtl_json_integer(json, 0);
        } else if (depth == 0 && rtl_span_is(key, "value")) {
            line->string = rtl_json_text(json);
        } else {
            rtl_json_skip(json);
        }
    }
}

static bool take_line(struct nsys_reader *reader, struct line *line, struct rtl_error *err)
{
    struct nsys_record *record = &line->record;
    if (line->is_string)
        return rtl_nsys_add_string(reader, line->string_id, line->string, err);
    /* The other classes are calls of other libraries, and notices that have no name or no end. */
    if (record->kind == NSYS_CALL && line->event_class != CLASS_RUNTIME &&
        line->event_class != CLASS_DRIVER)
        record->kind =
            record->name_id != RTL_UNKNOWN && rtl_attr_or(&record->attrs, RTL_ATTR_END, 0)
                ? NSYS_SYSTEM_CALL
                : NSYS_NOTHING;
    return rtl_nsys_add_record(reader, record, err);
}

static bool read_lines(struct rtl_input *input, struct rtl_trace *trace, struct rtl_error *err)
{
    struct nsys_reader reader = {.trace = trace};
    struct rtl_json json;
    bool cut_off;
    rtl_json_init(&json, input, err);
    while (!rtl_json_at_end(&json)) {
        struct line line = {
            .record = {.kind = NSYS_NOTHING, .global_id = RTL_UNKNOWN, .name_id = RTL_UNKNOWN}};
        rtl_json_hold(&json);
        if (rtl_json_enter(&json, '{'))
            read_members(&reader, &json, &line, 0);
        if (json.state == RTL_JSON_READING && !take_line(&reader, &line, err))
            rtl_json_stop(&json, RTL_JSON_FAILED);
        rtl_json_release(&json);
    }
    bool ok = rtl_end_json(&json, trace, &cut_off) && rtl_nsys_finish(&reader, err) &&
              (!cut_off || rtl_report_cut_off(trace, err));
    rtl_nsys_release(&reader);
    return ok;
}

static bool recognise(const struct rtl_input *input)
{
    struct rtl_span head = rtl_input_window(input);
    if (!rtl_span_starts(rtl_span_trim(head), "{") || rtl_json_has_member(head, "traceEvents"))
        return false;
    /* nsys starts its table of strings with the same few in every report. */
    if (rtl_json_has_member(head, "data"))
        return rtl_span_has(head, "\"[Unknown]\"") || rtl_span_has(head, "Event\":");
    if (rtl_json_has_member(head, "Type"))
        return rtl_span_has(head, "Event\":") || rtl_span_has(head, "Event\" :");
    return rtl_json_has_member(head, "type") && rtl_json_has_member(head, "value") &&
           rtl_span_has(head, "\"String\"");
}

const struct rtl_reader rtl_nsys_json_reader = {
    .format = "nsys-json", .recognise = recognise, .read = read_lines};
