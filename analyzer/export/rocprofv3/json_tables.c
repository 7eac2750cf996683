/* What the records of results.json refer to. */
#include "export/rocprofv3/json.h"

enum { CPU_TYPE = 1, GPU_TYPE };

static void put_string(struct v3_json *json, const char *before, rtl_str text)
{
    v3_json_text(json, before, rtl_trace_text(json->trace, text));
}

static void put_command(struct v3_json *json)
{
    const char *word = rtl_trace_property(json->trace, "command");
    rtl_output_text(&json->out, ",\"command\":[");
    while (word && *word) {
        const char *end = strchrnul(word, ' ');
        rtl_output_json_string(&json->out, word, (size_t)(end - word));
        word = end + (*end != '\0');
        rtl_output_text(&json->out, *word ? "," : "");
    }
    rtl_output_char(&json->out, ']');
}

static void put_metadata(struct v3_json *json)
{
    const char *hostname = rtl_trace_property(json->trace, "hostname");
    for (uint32_t i = 1; i < json->trace->processes.count; i++)
        v3_life_add_process(&json->life, json->trace, i);
    v3_json_text(json, ",\n\"metadata\":{\"node\":{\"hostname\":", hostname ? hostname : "");
    v3_json_number(json, "},\"pid\":", rtl_known_or_zero(json->pid));
    v3_json_number(json, ",\"init_time\":", json->life.start_ns);
    v3_json_number(json, ",\"fini_time\":", json->life.end_ns);
    put_command(json);
    if (json->shortfall)
        v3_json_text(json, ",\"" RTL_CUT_SHORT "\":", json->shortfall);
    rtl_output_text(&json->out, ",\"config\":{}}");
}

static void put_agent(void *context, const struct v3_agent *agent)
{
    struct v3_json *json = context;
    rtl_output_text(&json->out, agent->number ? ",\n" : "\n");
    v3_json_number(json, "{\"id\":{\"handle\":", agent->number);
    v3_json_number(json, "},\"type\":", agent->is_gpu ? GPU_TYPE : CPU_TYPE);
    v3_json_number(json, ",\"node_id\":", agent->number);
    v3_json_number(json, ",\"logical_node_id\":", agent->number);
    v3_json_number(json, ",\"logical_node_type_id\":", agent->index_in_type);
    v3_json_number(json, ",\"gpu_index\":", agent->is_gpu ? agent->index_in_type : -1);
    v3_json_number(json, ",\"cu_count\":", agent->attrs->compute_units);
    put_string(json, ",\"name\":", agent->attrs->architecture);
    put_string(json, ",\"product_name\":", agent->attrs->product);
    rtl_output_text(&json->out, ",\"vendor_name\":\"\",\"model_name\":\"\"}");
}

static void put_symbol(struct v3_json *json, uint32_t id)
{
    const struct v3_symbol_key *symbol = v3_symbol(&json->numbers, id);
    v3_json_number(json, id > 1 ? ",\n{\"kernel_id\":" : "\n{\"kernel_id\":", id);
    put_string(json, ",\"code_object_id\":0,\"kernel_name\":", symbol->spelling);
    put_string(json, ",\"formatted_kernel_name\":", symbol->name);
    put_string(json, ",\"demangled_kernel_name\":", symbol->name);
    put_string(json, ",\"truncated_kernel_name\":", symbol->short_name);
    v3_json_number(json, ",\"sgpr_count\":", symbol->sgpr);
    v3_json_number(json, ",\"arch_vgpr_count\":", symbol->vgpr);
    v3_json_number(json, ",\"accum_vgpr_count\":", symbol->agpr);
    rtl_output_text(&json->out, ",\"kernel_object\":0,\"kernarg_segment_size\":0,"
                                "\"kernarg_segment_alignment\":0,\"group_segment_size\":0,"
                                "\"private_segment_size\":0}");
}

static void put_operations(struct v3_json *json, enum v3_kind kind)
{
    static const char *const dispatch_operations[] = {
        "KERNEL_DISPATCH_NONE", "KERNEL_DISPATCH_ENQUEUE", "KERNEL_DISPATCH_COMPLETE"};
    static const struct {
        const char *const *names;
        size_t count;
    } fixed[V3_KINDS] = {
        [V3_MARKER] = {v3_marker_operations, V3_MARKER_OPERATIONS},
        [V3_COPY] = {v3_copy_operations, V3_COPY_OPERATIONS},
        [V3_DISPATCH] = {dispatch_operations, RTL_COUNT(dispatch_operations)},
    };
    v3_json_text(json, kind ? ",\n{\"kind\":" : "\n{\"kind\":", v3_kinds[kind].name);
    rtl_output_text(&json->out, ",\"operations\":[");
    for (size_t i = 0; i < fixed[kind].count; i++)
        v3_json_text(json, i ? "," : "", fixed[kind].names[i]);
    for (size_t i = 0; i < json->operations[kind].count; i++)
        put_string(json, i ? "," : "", json->operations[kind].items[i]);
    rtl_output_text(&json->out, "]}");
}

static void put_keyed(struct v3_json *json, const rtl_str *texts, size_t count, uint64_t first_key)
{
    for (size_t i = 0; i < count; i++) {
        v3_json_number(json, i ? ",\n{\"key\":" : "\n{\"key\":", (int64_t)(first_key + i));
        put_string(json, ",\"value\":", texts[i]);
        rtl_output_char(&json->out, '}');
    }
}

static void put_strings(struct v3_json *json)
{
    rtl_output_text(&json->out, ",\n\"strings\":{\"callback_records\":[],\"buffer_records\":[");
    for (enum v3_kind kind = 0; kind < V3_KINDS; kind++)
        put_operations(json, kind);
    rtl_output_text(&json->out, "],\n\"marker_api\":[");
    put_keyed(json, json->messages.items, json->messages.count, json->highest_correlation + 1);
    rtl_output_text(&json->out, "],\n\"correlation_id\":{\"external\":[");
    put_keyed(json, json->ranges.items, json->ranges.count, 1);
    rtl_output_text(&json->out, "]}");
    v3_json_write_pc_texts(json);
    rtl_output_char(&json->out, '}');
}

void v3_json_write_tables(struct v3_json *json)
{
    put_metadata(json);
    rtl_output_text(&json->out, ",\n\"agents\":[");
    v3_each_agent(&json->numbers, put_agent, json);
    rtl_output_text(&json->out, "],\n\"kernel_symbols\":[");
    for (uint32_t id = 1; id < rtl_strtab_limit(&json->numbers.symbols); id++)
        put_symbol(json, id);
    rtl_output_char(&json->out, ']');
    put_strings(json);
    rtl_output_text(&json->out, ",\n\"code_objects\":[],\"host_functions\":[],\"summary\":[]");
}
