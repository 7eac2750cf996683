/* PC samples, and the lists of their instructions, which may come before or after them. */
#include "read/common/pc_samples.h"
#include "read/common/flaws.h"
#include "read/rocprofv3_json/process.h"

static void read_counter(struct rtl_json *json, struct rtl_hot_spot *spot)
{
    if (!rtl_json_enter(json, '{'))
        return;
    for (struct rtl_span key; rtl_json_member(json, &key);)
        if (rtl_span_is(key, "code_object_id"))
            spot->code = rtl_json_integer(json, 0);
        else if (rtl_span_is(key, "code_object_offset"))
            spot->address = rtl_json_integer(json, RTL_UNKNOWN);
        else
            rtl_json_skip(json);
}

static void read_snapshot(struct v3_process *process, struct rtl_hot_spot *spot)
{
    struct rtl_json *json = process->json;
    if (!rtl_json_enter(json, '{'))
        return;
    for (struct rtl_span key; rtl_json_member(json, &key);)
        if (rtl_span_is(key, "stall_reason"))
            spot->reason = rtl_pc_word(process->trace, rtl_json_text(json));
        else
            rtl_json_skip(json);
}

static void read_record(struct v3_process *process, struct rtl_pc_sample *sample,
                        struct rtl_hot_spot *spot)
{
    struct rtl_json *json = process->json;
    for (struct rtl_span key; rtl_json_member(json, &key);)
        if (rtl_span_is(key, "pc"))
            read_counter(json, spot);
        else if (rtl_span_is(key, "exec_mask"))
            sample->exec_mask = rtl_pc_exec_mask(rtl_json_text(json));
        else if (rtl_span_is(key, "timestamp"))
            sample->time_ns = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "dispatch_id"))
            sample->op.dispatch_id = (uint64_t)rtl_json_integer(json, 0);
        else if (rtl_span_is(key, "wave_issued"))
            spot->issue = rtl_pc_issue(rtl_json_integer(json, RTL_UNKNOWN));
        else if (rtl_span_is(key, "inst_type"))
            spot->type = rtl_pc_word(process->trace, rtl_json_text(json));
        else if (rtl_span_is(key, "wave_cnt"))
            sample->waves = (uint16_t)rtl_json_integer(json, 0);
        else if (rtl_span_is(key, "snapshot"))
            read_snapshot(process, spot);
        else
            rtl_json_skip(json);
}

/* Until the process ends, its spot is one of the process's own, with an index for an instruction.
 */
static void read_sample(struct v3_process *process)
{
    struct rtl_json *json = process->json;
    struct rtl_pc_sample sample = {RTL_UNKNOWN, .op.start_ns = RTL_UNKNOWN};
    struct rtl_hot_spot spot = {.address = RTL_UNKNOWN};
    for (struct rtl_span key; rtl_json_member(json, &key);)
        if (rtl_span_is(key, "inst_index"))
            spot.instruction = (uint32_t)rtl_json_integer(json, -1) + 1;
        else if (!rtl_span_is(key, "record"))
            rtl_json_skip(json);
        else if (rtl_json_enter(json, '{'))
            read_record(process, &sample, &spot);
    if (json->state != RTL_JSON_READING)
        return;
    if (sample.time_ns == RTL_UNKNOWN) {
        rtl_trace_count_flaw(process->trace, &rtl_flaw_missing_time, 1);
        return;
    }
    /* Without a code object, the offset is an address in the process. */
    spot.address = spot.code ? spot.address : RTL_UNKNOWN;
    spot.code = (int64_t)rtl_correlation_in(process->part, (uint64_t)spot.code);
    process->trace->out_of_memory |=
        !rtl_strtab_intern(&process->spots, &spot, sizeof spot, &sample.spot);
    rtl_trace_add_pc_sample(process->trace, &sample);
}

void rtl_v3_read_pc_samples(struct v3_process *process)
{
    if (rtl_json_enter(process->json, '['))
        while (rtl_json_item(process->json))
            if (rtl_json_enter(process->json, '{'))
                read_sample(process);
}

void rtl_v3_read_pc_texts(struct v3_process *process, struct rtl_map *texts)
{
    struct rtl_json *json = process->json;
    if (rtl_json_enter(json, '['))
        for (uint64_t number = 1; rtl_json_item(json); number++)
            rtl_v3_check_memory(
                process, rtl_map_put(texts, number,
                                     rtl_trace_intern_span(process->trace, rtl_json_text(json))));
}

void rtl_v3_resolve_pc_samples(struct v3_process *process)
{
    struct rtl_trace *trace = process->trace;
    for (size_t i = process->first_pc_sample; i < trace->pc_samples.count; i++) {
        struct rtl_pc_sample *sample = &trace->pc_samples.items[i];
        struct rtl_hot_spot spot;
        memcpy(&spot, rtl_strtab_text(&process->spots, sample->spot), sizeof spot);
        spot.source = (rtl_str)rtl_map_get(&process->comments, spot.instruction);
        spot.instruction = (rtl_str)rtl_map_get(&process->instructions, spot.instruction);
        sample->spot = rtl_trace_hot_spot(trace, &spot);
    }
    rtl_tie_pc_samples(trace, process->first_pc_sample, process->first_op);
}
