/* The file as a whole: an object with "traceEvents", a bare array, or one event on each line. */
#include "read/reader.h"
#include "read/chrome/chrome.h"
#include "read/common/ending.h"

#define EVENTS_KEY "traceEvents"

/* Returns true if the input ended between two events, with no closing bracket. */
static bool read_events(struct chrome_reader *reader)
{
    struct rtl_json *json = &reader->json;
    while (!rtl_json_at_end(json)) {
        if (!rtl_json_item(json))
            return false;
        rtl_chrome_read_event(reader);
    }
    return json->state == RTL_JSON_READING;
}

static bool read_object(struct chrome_reader *reader)
{
    struct rtl_json *json = &reader->json;
    bool has_events = false;
    rtl_json_enter(json, '{');
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (!rtl_span_is(key, EVENTS_KEY)) {
            rtl_chrome_read_header(reader, key);
        } else if (rtl_json_enter(json, '[')) {
            has_events = true;
            read_events(reader);
        }
    }
    return has_events;
}

static void release_reader(struct chrome_reader *reader)
{
    rtl_timeline_release(&reader->timeline);
    rtl_strtab_free(&reader->nested_values);
    rtl_strtab_free(&reader->stack_keys);
    free(reader->args.items);
    free(reader->nested_args.items);
    free(reader->scratch.items);
    free(reader->devices.items);
}

/* On ROCm, events number a GPU among all nodes, and the list of devices among the visible GPUs. */
static void describe_gpus(const struct chrome_reader *reader)
{
    const struct rtl_gpu *devices = reader->devices.items;
    struct rtl_trace *trace = reader->trace;
    bool all_alike = reader->devices.count > 0;
    for (size_t i = 1; i < reader->devices.count; i++)
        all_alike &= devices[i].product == devices->product &&
                     devices[i].compute_units == devices->compute_units;
    for (size_t i = 1; all_alike && i < trace->gpus.count; i++) {
        trace->gpus.items[i].product = devices->product;
        trace->gpus.items[i].compute_units = devices->compute_units;
    }
    for (size_t i = 0; i < reader->devices.count; i++)
        rtl_describe_gpu(trace, &devices[i]);
}

static bool read_all(struct chrome_reader *reader, struct rtl_input *input, struct rtl_error *err)
{
    struct rtl_json *json = &reader->json;
    struct rtl_trace *trace = reader->trace;
    bool has_events = true, cut_off;
    rtl_json_init(json, input, err);
    if (rtl_json_has_member(rtl_input_window(input), "ph")) {
        read_events(reader);
    } else if (rtl_json_peek(json) == '{') {
        has_events = read_object(reader);
    } else if (rtl_json_enter(json, '[') && read_events(reader)) {
        /* The format allows a bare array to stay open, for writers that may be killed. */
        rtl_json_stop(json, RTL_JSON_CUT_OFF);
    }
    if (!rtl_end_json(json, trace, &cut_off) || !rtl_timeline_finish(&reader->timeline, err) ||
        (cut_off && !rtl_report_cut_off(trace, err)))
        return false;
    if (!has_events)
        return rtl_fail(err, "is JSON, but not a trace: it has no \"" EVENTS_KEY "\" list");
    describe_gpus(reader);
    return true;
}

static bool read_chrome(struct rtl_input *input, struct rtl_trace *trace, struct rtl_error *err)
{
    struct chrome_reader reader = {.trace = trace};
    if (trace->unwanted & RTL_UNWANTED_FRAMES)
        reader.unwanted_categories[0] = rtl_trace_string(trace, "python_function");
    if (trace->unwanted & RTL_UNWANTED_ALLOCATIONS)
        reader.unwanted_categories[1] = rtl_trace_string(trace, "cpu_instant_event");
    bool ok = rtl_timeline_init(&reader.timeline, trace, err) && read_all(&reader, input, err);
    release_reader(&reader);
    return ok;
}

static bool recognise(const struct rtl_input *input)
{
    struct rtl_span head = rtl_input_window(input), text = rtl_span_trim(head);
    if (rtl_span_starts(text, "[")) {
        struct rtl_span first = rtl_span_trim(rtl_span_after(text, "["));
        return rtl_span_is(first, "]") ||
               (rtl_span_starts(first, "{") && rtl_span_has(first, "\"ph\""));
    }
    return rtl_json_has_member(head, EVENTS_KEY) || rtl_json_has_member(head, "ph");
}

const struct rtl_reader rtl_chrome_reader = {
    .format = "chrome-json", .recognise = recognise, .read = read_chrome};

/* The events may come after any amount of metadata, or the JSON may be malformed before them. */
static bool recognise_any_object(const struct rtl_input *input)
{
    struct rtl_span text = rtl_span_trim(rtl_input_window(input));
    return rtl_span_starts(text, "{") ||
           (rtl_span_starts(text, "[") && input->at_end && !rtl_span_ends(text, "]") &&
            rtl_span_starts(rtl_span_trim(rtl_span_after(text, "[")), "{"));
}

const struct rtl_reader rtl_late_chrome_reader = {.format = "chrome-json",
                                                  .is_guess = true,
                                                  .recognise = recognise_any_object,
                                                  .read = read_chrome};
