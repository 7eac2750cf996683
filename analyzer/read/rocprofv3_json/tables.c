/* The parts of results.json that records refer to. */
#include "read/rocprofv3_json/process.h"

#include <stdio.h>

enum { AGENT_TYPE_GPU = 2, COMMAND_LIMIT = 4096 };

static rtl_str read_string(struct v3_process *process)
{
    return rtl_trace_intern_span(process->trace, rtl_json_text(process->json));
}

/* Calls `read` inside each object of an array. */
static void read_objects(struct v3_process *process, void (*read)(struct v3_process *))
{
    if (rtl_json_enter(process->json, '['))
        while (rtl_json_item(process->json))
            if (rtl_json_enter(process->json, '{'))
                read(process);
}

static void read_command(struct v3_process *process)
{
    char command[COMMAND_LIMIT] = "";
    size_t size = 0;
    if (!rtl_json_enter(process->json, '['))
        return;
    while (rtl_json_item(process->json)) {
        rtl_str id = read_string(process);
        const char *word = rtl_trace_text(process->trace, id);
        if (size == 0)
            process->program = id;
        if (size < sizeof command)
            size += (size_t)snprintf(command + size, sizeof command - size, "%s%s", size ? " " : "",
                                     word);
    }
    if (process->part == 0)
        rtl_trace_set_property(process->trace, "command", command);
}

static void read_node(struct v3_process *process)
{
    struct rtl_trace *trace = process->trace;
    if (!rtl_json_enter(process->json, '{'))
        return;
    for (struct rtl_span key; rtl_json_member(process->json, &key);) {
        if (rtl_span_is(key, "hostname"))
            rtl_trace_set_property(trace, "hostname", rtl_trace_text(trace, read_string(process)));
        else
            rtl_json_skip(process->json);
    }
}

void rtl_v3_read_metadata(struct v3_process *process)
{
    struct rtl_json *json = process->json;
    if (!rtl_json_enter(json, '{'))
        return;
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (rtl_span_is(key, "pid"))
            process->pid = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "init_time"))
            process->start_ns = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "fini_time"))
            process->end_ns = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "command"))
            read_command(process);
        else if (rtl_span_is(key, RTL_CUT_SHORT))
            rtl_trace_set_property(process->trace, RTL_CUT_SHORT,
                                   rtl_trace_text(process->trace, read_string(process)));
        else if (rtl_span_is(key, "node"))
            read_node(process);
        else
            rtl_json_skip(json);
    }
}

static void read_agent(struct v3_process *process)
{
    struct rtl_json *json = process->json;
    struct rtl_agent agent = RTL_AGENT_UNKNOWN;
    int64_t node = RTL_UNKNOWN;
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (rtl_span_is(key, "id"))
            agent.key = agent.gpu.handle = rtl_v3_handle(json);
        else if (rtl_span_is(key, "type"))
            agent.is_gpu = rtl_json_integer(json, 0) == AGENT_TYPE_GPU;
        else if (rtl_span_is(key, "node_id"))
            node = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "logical_node_id"))
            agent.gpu.agent = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "logical_node_type_id"))
            agent.gpu.id = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "name"))
            agent.gpu.architecture = read_string(process);
        else if (rtl_span_is(key, "product_name"))
            agent.gpu.product = read_string(process);
        else if (rtl_span_is(key, "cu_count"))
            agent.gpu.compute_units = (uint32_t)rtl_json_integer(json, 0);
        else
            rtl_json_skip(json);
    }
    if (agent.gpu.agent == RTL_UNKNOWN)
        agent.gpu.agent = node;
    if (json->state == RTL_JSON_READING && !rtl_agents_add(&process->agents, &agent, json->err))
        rtl_json_stop(json, RTL_JSON_FAILED);
}

void rtl_v3_read_agents(struct v3_process *process)
{
    read_objects(process, read_agent);
}

/* Reads an array of objects that each give a number and its text. */
static void read_names(struct v3_process *process, const char *id_key, const char *text_key,
                       struct rtl_map *names)
{
    struct rtl_json *json = process->json;
    if (!rtl_json_enter(json, '['))
        return;
    while (rtl_json_item(json)) {
        int64_t id = 0;
        rtl_str text = 0;
        if (!rtl_json_enter(json, '{'))
            continue;
        for (struct rtl_span key; rtl_json_member(json, &key);) {
            if (rtl_span_is(key, id_key))
                id = rtl_v3_handle(json);
            else if (rtl_span_is(key, text_key))
                text = read_string(process);
            else
                rtl_json_skip(json);
        }
        rtl_v3_check_memory(process, rtl_map_put(names, (uint64_t)id, text));
    }
}

void rtl_v3_read_counters(struct v3_process *process)
{
    read_names(process, "id", "name", &process->counter_names);
}

/* A kind's number is its place in the table, and so is an operation's. */
static void read_kind(struct v3_process *process)
{
    struct rtl_json *json = process->json;
    uint32_t kind = (uint32_t)process->kind_names.count;
    rtl_str name = 0;
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (rtl_span_is(key, "kind"))
            name = read_string(process);
        else if (!rtl_span_is(key, "operations"))
            rtl_json_skip(json);
        else if (rtl_json_enter(json, '['))
            for (uint32_t operation = 0; rtl_json_item(json); operation++)
                rtl_v3_check_memory(process, rtl_map_put(&process->operation_names,
                                                         rtl_map_pair(kind, operation),
                                                         read_string(process)));
    }
    rtl_v3_check_memory(process, rtl_map_put(&process->kind_names, kind, name));
}

void rtl_v3_read_strings(struct v3_process *process)
{
    struct rtl_json *json = process->json;
    process->is_peer_export = rtl_json_peek(json) == '[';
    if (!rtl_json_enter(json, '{'))
        return;
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (rtl_span_is(key, "buffer_records"))
            read_objects(process, read_kind);
        else if (rtl_span_is(key, "marker_api"))
            read_names(process, "key", "value", &process->messages);
        else if (rtl_span_is(key, "pc_sample_instructions"))
            rtl_v3_read_pc_texts(process, &process->instructions);
        else if (rtl_span_is(key, "pc_sample_comments"))
            rtl_v3_read_pc_texts(process, &process->comments);
        else if (!rtl_span_is(key, "correlation_id"))
            rtl_json_skip(json);
        else if (rtl_json_enter(json, '{'))
            while (rtl_json_member(json, &key))
                read_names(process, "key", "value", &process->range_names);
    }
}
