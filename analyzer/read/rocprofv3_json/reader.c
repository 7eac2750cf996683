/* rocprofv3's results.json: {"rocprofiler-sdk-tool": [one object for each process]}. */
#include "read/reader.h"
#include "read/common/ending.h"
#include "read/common/launches.h"
#include "read/rocprofv3_json/process.h"

#define TOOL_KEY "rocprofiler-sdk-tool"

static const struct {
    const char *key;
    void (*read)(struct v3_process *process);
} parts[] = {
    {"metadata", rtl_v3_read_metadata},
    {"agents", rtl_v3_read_agents},
    {"counters", rtl_v3_read_counters},
    {"strings", rtl_v3_read_strings},
    {"kernel_symbols", rtl_v3_read_kernel_symbols},
    {"buffer_records", rtl_v3_read_buffer_records},
    {"callback_records", rtl_v3_read_callback_records},
};

static void release_process(struct v3_process *process)
{
    struct rtl_map *maps[] = {&process->symbol_places,   &process->kind_names,
                              &process->operation_names, &process->messages,
                              &process->range_names,     &process->counter_names,
                              &process->instructions,    &process->comments};
    for (size_t i = 0; i < RTL_COUNT(maps); i++)
        rtl_map_free(maps[i]);
    rtl_agents_free(&process->agents);
    rtl_arena_free(&process->arena);
    rtl_strtab_free(&process->sites);
    rtl_strtab_free(&process->spots);
    free(process->symbols.items);
    free(process->args.items);
    free(process->counted.items);
    free(process->counter_values.items);
}

/* Returns whether the process had lists of records, even empty ones. */
static bool read_process(struct rtl_json *json, struct rtl_trace *trace, uint32_t part)
{
    struct v3_process process = {.trace = trace,
                                 .json = json,
                                 .part = part,
                                 .first_op = trace->ops.count,
                                 .first_slice = trace->slices.count,
                                 .first_pc_sample = trace->pc_samples.count,
                                 .pid = RTL_UNKNOWN,
                                 .start_ns = RTL_UNKNOWN,
                                 .end_ns = RTL_UNKNOWN};
    bool has_records = false;
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        size_t i = 0;
        while (i < RTL_COUNT(parts) && !rtl_span_is(key, parts[i].key))
            i++;
        has_records |= rtl_span_ends(key, "_records");
        if (i < RTL_COUNT(parts))
            parts[i].read(&process);
        else
            rtl_json_skip(json);
    }
    if (json->state != RTL_JSON_FAILED && !rtl_v3_resolve(&process, json->err))
        json->state = RTL_JSON_FAILED;
    rtl_v3_resolve_pc_samples(&process);
    release_process(&process);
    return has_records;
}

static bool read_results(struct rtl_input *input, struct rtl_trace *trace, struct rtl_error *err)
{
    struct rtl_json json;
    bool has_records = false, cut_off;
    uint32_t part = 0;
    rtl_json_init(&json, input, err);
    rtl_json_enter(&json, '{');
    for (struct rtl_span key; rtl_json_member(&json, &key);) {
        if (!rtl_span_is(key, TOOL_KEY))
            rtl_json_skip(&json);
        else if (rtl_json_enter(&json, '['))
            while (rtl_json_item(&json) && json.state == RTL_JSON_READING)
                if (rtl_json_enter(&json, '{'))
                    has_records |= read_process(&json, trace, part++);
    }
    if (!rtl_end_json(&json, trace, &cut_off) || (cut_off && !rtl_report_cut_off(trace, err)))
        return false;
    if (!has_records)
        return rtl_fail(err, "is rocprofv3's JSON, but has no buffer_records; give the run's "
                             "*_results.json");
    return rtl_complete_from_launches(trace, err);
}

static bool recognise(const struct rtl_input *input)
{
    return rtl_json_has_member(rtl_input_window(input), TOOL_KEY);
}

const struct rtl_reader rtl_rocprofv3_json_reader = {
    .format = "rocprofv3-json", .recognise = recognise, .read = read_results};
