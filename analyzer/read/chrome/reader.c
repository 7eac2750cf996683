/* The file as a whole: an object with "traceEvents", a bare array, or one event on each line. */
#include "read/reader.h"
#include "base/parallel.h"
#include "read/chrome/chrome.h"
#include "read/common/ending.h"

#define EVENTS_KEY "traceEvents"

static void parse_event(void *context, struct rtl_json *json, size_t batch, size_t thread)
{
    struct chrome_reader *reader = context;
    struct chrome_parser *parser = &reader->parsers[thread];
    parser->json = json;
    parser->batch = &reader->batches[batch];
    parser->batch->parser = parser;
    rtl_chrome_read_event(parser);
}

static bool take_events(void *context, size_t index, bool drops, struct rtl_error *err)
{
    struct chrome_reader *reader = context;
    struct chrome_batch *batch = &reader->batches[index];
    const bool ok = drops || !batch->records || rtl_chrome_add_batch(reader, batch, err);
    batch->events.count = batch->args.count = batch->records = 0;
    return ok;
}

/* Returns true if the input ended between two events, with no closing bracket. */
static bool read_events(struct chrome_reader *reader)
{
    return rtl_json_read_items(&reader->json,
                               &(struct rtl_json_items){reader, parse_event, take_events});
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

static bool open_parsers(struct chrome_reader *reader, struct rtl_error *err)
{
    const unsigned unwanted = reader->trace->unwanted;
    if (!(reader->parsers = calloc(RTL_MOST_TASK_THREADS, sizeof *reader->parsers)))
        return rtl_fail_memory(err);
    for (size_t i = 0; i < RTL_MIN(rtl_processor_count(), (size_t)RTL_MOST_TASK_THREADS); i++) {
        struct chrome_parser *parser = &reader->parsers[i];
        if (unwanted & RTL_UNWANTED_FRAMES)
            parser->unwanted_categories[0] =
                rtl_lexicon_word(&parser->lexicon, rtl_span_of("python_function"));
        if (unwanted & RTL_UNWANTED_ALLOCATIONS)
            parser->unwanted_categories[1] =
                rtl_lexicon_word(&parser->lexicon, rtl_span_of("cpu_instant_event"));
    }
    return true;
}

static void close_parsers(struct chrome_reader *reader)
{
    for (size_t i = 0; reader->parsers && i < RTL_MOST_TASK_THREADS; i++) {
        struct chrome_parser *parser = &reader->parsers[i];
        rtl_lexicon_close(&parser->lexicon, reader->trace);
        rtl_strtab_free(&parser->nested_values);
        free(parser->nested_args.items);
        free(parser->scratch.items);
    }
    for (size_t i = 0; i < RTL_MOST_TASKS; i++) {
        free(reader->batches[i].events.items);
        free(reader->batches[i].args.items);
    }
    free(reader->parsers);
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
    close_parsers(reader);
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
    bool ok = rtl_timeline_init(&reader.timeline, trace, err) && open_parsers(&reader, err) &&
              read_all(&reader, input, err);
    rtl_timeline_release(&reader.timeline);
    rtl_strtab_free(&reader.stack_keys);
    free(reader.devices.items);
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
