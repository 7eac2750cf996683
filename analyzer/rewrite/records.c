/* Chrome JSON record by record, for copies that must keep what the trace model does not. */
#include "rewrite/records.h"

#include "io/input.h"
#include "model/event.h"

static void read_links(struct rtl_json *json, struct rtl_record *record)
{
    for (struct rtl_span key; rtl_json_member(json, &key);)
        if (rtl_span_is(key, "correlation"))
            record->correlation = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "External id"))
            record->external_id = rtl_json_integer(json, RTL_UNKNOWN);
        else
            rtl_json_skip(json);
}

static void read_member(struct rtl_json *json, struct rtl_span key, struct rtl_record *record)
{
    int64_t *number = rtl_span_is(key, "pid")   ? &record->pid
                      : rtl_span_is(key, "tid") ? &record->tid
                      : rtl_span_is(key, "id")  ? &record->id
                                                : NULL;
    if (number) {
        *number = rtl_json_integer(json, RTL_UNKNOWN);
    } else if (rtl_span_is(key, "ts")) {
        if (!rtl_json_microseconds(json, &record->time_ns))
            record->time_ns = RTL_UNKNOWN;
    } else if (rtl_span_is(key, "ph")) {
        struct rtl_span phase = rtl_json_text(json);
        if (phase.size)
            record->phase = *phase.data;
    } else if (rtl_span_is(key, "name")) {
        record->name = rtl_json_text(json);
    } else if (rtl_span_is(key, "cat")) {
        record->category = rtl_json_text(json);
    } else if (!rtl_span_is(key, "args")) {
        rtl_json_skip(json);
    } else if (rtl_json_enter(json, '{')) {
        read_links(json, record);
    }
}

static void walk_list(struct rtl_json *json, const struct rtl_record_visitor *visitor,
                      uint32_t *order)
{
    while (!rtl_json_at_end(json) && rtl_json_item(json)) {
        struct rtl_record record = {.order = (*order)++,
                                    .time_ns = RTL_UNKNOWN,
                                    .pid = RTL_UNKNOWN,
                                    .tid = RTL_UNKNOWN,
                                    .id = RTL_UNKNOWN,
                                    .correlation = RTL_UNKNOWN,
                                    .external_id = RTL_UNKNOWN};
        rtl_json_hold(json);
        bool is_object = rtl_json_enter(json, '{');
        for (struct rtl_span key; is_object && rtl_json_member(json, &key);)
            read_member(json, key, &record);
        record.text = rtl_span_between(json->held, json->pos);
        if (is_object && json->state == RTL_JSON_READING)
            visitor->record(visitor->context, &record);
        rtl_json_release(json);
    }
}

static void walk_object(struct rtl_json *json, const struct rtl_record_visitor *visitor,
                        uint32_t *order)
{
    for (bool more = true; more;) {
        struct rtl_span key;
        rtl_json_hold(json);
        more = rtl_json_member(json, &key);
        bool is_list = more && rtl_span_is(key, "traceEvents");
        struct rtl_span value = more && !is_list ? rtl_json_raw(json) : (struct rtl_span){0};
        if (value.size && visitor->header && json->state == RTL_JSON_READING)
            visitor->header(visitor->context, key, value);
        rtl_json_release(json);
        if (is_list && rtl_json_enter(json, '['))
            walk_list(json, visitor, order);
    }
}

bool rtl_records_walk(const char *path, const struct rtl_record_visitor *visitor,
                      struct rtl_error *err)
{
    struct rtl_input *input;
    struct rtl_json json;
    uint32_t order = 0;
    if (!rtl_input_open(path, &input, err))
        return rtl_error_prefix(err, "%s", path);
    rtl_json_init(&json, input, err);
    bool is_lines = rtl_json_has_member(rtl_input_window(input), "ph");
    if (!is_lines && rtl_json_peek(&json) == '{' && rtl_json_enter(&json, '{'))
        walk_object(&json, visitor, &order);
    else if (is_lines || rtl_json_enter(&json, '['))
        walk_list(&json, visitor, &order);
    bool ok = json.state != RTL_JSON_FAILED;
    rtl_json_finish(&json);
    rtl_input_close(input);
    return ok || rtl_error_prefix(err, "%s", path);
}
