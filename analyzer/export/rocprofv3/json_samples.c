/* PC samples, and the lists of their instructions, which have an entry for each hot spot. */
#include "export/rocprofv3/json.h"

#include <inttypes.h>

static void put_name(struct v3_json *json, const char *before, const char *prefix, rtl_str word)
{
    v3_json_text(json, before,
                 rtl_trace_text(json->trace, v3_pc_name(&json->numbers, prefix, word)));
}

static void put_sample(struct v3_json *json, const struct rtl_pc_sample *sample)
{
    const struct rtl_hot_spot *spot = &json->trace->hot_spots.items[sample->spot];
    v3_json_number(json, "\n{\"record\":{\"pc\":{\"code_object_id\":", spot->code);
    v3_json_number(json, ",\"code_object_offset\":", rtl_known_or_zero(spot->address));
    rtl_output_format(&json->out, "},\"exec_mask\":%" PRIu64, sample->exec_mask);
    v3_json_number(json, ",\"timestamp\":", sample->time_ns);
    v3_json_number(
        json, ",\"dispatch_id\":", (int64_t)v3_renumbered(&json->numbers, sample->op.dispatch_id));
    v3_json_number(json, ",\"corr_id\":{\"internal\":", v3_pc_correlation(&json->numbers, sample));
    rtl_output_text(&json->out, ",\"external\":0}");
    if (spot->issue) {
        v3_json_number(json, ",\"wave_issued\":", spot->issue == RTL_ISSUED);
        put_name(json, ",\"inst_type\":", RTL_PC_TYPE_PREFIX, spot->type);
        v3_json_number(json, ",\"wave_cnt\":", sample->waves);
        put_name(json, ",\"snapshot\":{\"stall_reason\":", RTL_PC_REASON_PREFIX, spot->reason);
        rtl_output_char(&json->out, '}');
    }
    v3_json_number(json, "},\"inst_index\":", sample->spot);
    rtl_output_char(&json->out, '}');
}

void v3_json_write_pc_samples(struct v3_json *json)
{
    const struct rtl_trace *trace = json->trace;
    for (int stochastic = 0; stochastic < 2; stochastic++) {
        rtl_output_text(&json->out,
                        stochastic ? ",\"pc_sample_stochastic\":[" : "\n\"pc_sample_host_trap\":[");
        for (size_t i = 0, written = 0; i < trace->pc_samples.count; i++) {
            const struct rtl_pc_sample *sample = &trace->pc_samples.items[i];
            if ((trace->hot_spots.items[sample->spot].issue != RTL_ISSUE_UNKNOWN) != stochastic)
                continue;
            rtl_output_text(&json->out, written++ ? "," : "");
            put_sample(json, sample);
        }
        rtl_output_char(&json->out, ']');
    }
}

void v3_json_write_pc_texts(struct v3_json *json)
{
    const struct rtl_trace *trace = json->trace;
    for (int comments = 0; comments < 2; comments++) {
        rtl_output_text(&json->out,
                        comments ? ",\"pc_sample_comments\":[" : ",\"pc_sample_instructions\":[");
        for (size_t i = 0; i < trace->hot_spots.count; i++) {
            const struct rtl_hot_spot *spot = &trace->hot_spots.items[i];
            v3_json_text(json, i ? ",\n" : "",
                         rtl_trace_text(trace, comments ? spot->source : spot->instruction));
        }
        rtl_output_char(&json->out, ']');
    }
}
