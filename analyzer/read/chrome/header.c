/* What the outer object says beside its events. */
#include "read/chrome/chrome.h"
#include "read/common/fields.h"
#include "text/letters.h"

/* Only these are kept: the rest may be anything, the traced program's environment included. */
static const char kept_members[] =
    "schemaVersion|distributedInfo|deviceProperties|baseTimeNanoseconds|traceName|trace_id|"
    "record_shapes|with_stack|with_flops|with_modules|profile_memory|roctracer_version|"
    "hip_runtime_version|hip_driver_version|cupti_version|cuda_runtime_version|"
    "cuda_driver_version|hostname|" RTL_COUNTERS_PROPERTY "|" RTL_CUT_SHORT;

static void read_device(struct chrome_reader *reader, struct rtl_json *json)
{
    struct rtl_gpu gpu = {.id = (int64_t)reader->devices.count};
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (rtl_span_is(key, "id"))
            gpu.id = rtl_json_integer(json, gpu.id);
        else if (rtl_span_is(key, "name"))
            gpu.product = rtl_trace_intern_span(reader->trace, rtl_json_text(json));
        else if (rtl_span_is(key, "numSms"))
            gpu.compute_units = (uint32_t)rtl_json_integer(json, 0);
        else
            rtl_json_skip(json);
    }
    reader->trace->out_of_memory |= !RTL_PUSH(&reader->devices, gpu);
}

static void read_devices(struct chrome_reader *reader, const char *text)
{
    struct rtl_json json;
    struct rtl_error ignored;
    rtl_json_init_text(&json, rtl_span_of(text), &ignored);
    if (rtl_json_enter(&json, '['))
        while (rtl_json_item(&json))
            if (rtl_json_enter(&json, '{'))
                read_device(reader, &json);
    rtl_json_finish(&json);
}

static const char *read_nested(struct chrome_reader *reader)
{
    reader->parsers->json = &reader->json;
    struct rtl_arg value = rtl_chrome_read_value(reader->parsers);
    rtl_lexicon_adopt(&reader->parsers->lexicon, reader->trace, &value);
    return value.text;
}

void rtl_chrome_read_header(struct chrome_reader *reader, struct rtl_span key)
{
    struct rtl_trace *trace = reader->trace;
    if (!rtl_letters_match(key, kept_members)) {
        rtl_json_skip(&reader->json);
        return;
    }
    const char *name = rtl_letters_match(key, "hostname")
                           ? "hostname"
                           : rtl_trace_text(trace, rtl_trace_intern_span(trace, key));
    char first = rtl_json_peek(&reader->json);
    const char *value =
        first == '{' || first == '['
            ? read_nested(reader)
            : rtl_trace_text(trace, rtl_trace_intern_span(trace, rtl_json_text(&reader->json)));
    if (reader->json.state != RTL_JSON_READING)
        return;
    rtl_trace_set_property(trace, name, value);
    if (strcmp(name, "deviceProperties") == 0)
        read_devices(reader, value);
}
