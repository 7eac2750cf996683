/* One process of rocprofv3's results.json. Its tables may follow the records that refer to them,
 * so an event first points at a "site": the numbers that it shares with its like. When the process
 * ends, each site is looked up once. */
#ifndef RTL_READ_ROCPROFV3_JSON_PROCESS_H
#define RTL_READ_ROCPROFV3_JSON_PROCESS_H

#include "read/common/attrs.h"
#include "read/common/late_args.h"
#include "syntax/json.h"

struct v3_symbol {
    struct rtl_span name, short_name; /* in the process's arena: most kernels never run */
    int64_t id, vgpr, agpr, sgpr;
};

/* Its own key, so all of one type. RTL_UNKNOWN where a record does not say. */
struct v3_site {
    int64_t role; /* enum rtl_role, by the list that the record is in */
    int64_t kind, operation, tid;
    int64_t pid; /* in rtl's export, of a record that is not the process's own */
    int64_t list_name, operation_name; /* strings; the second only in rocm-trace-lite's export */
    /* The rest are a GPU's, and no part of a slice's key. */
    int64_t stream, agent, from_agent, to_agent, queue, kernel, external_id;
    int64_t lds, scratch, grid[3], workgroup[3];
};

/* A dispatch of a run with hardware counters, which may also be among the traced ones. */
struct v3_counted {
    struct rtl_op op;
    size_t first_value, value_end;
};

struct v3_counter_value {
    int64_t counter;
    double value;
};

struct v3_process {
    struct rtl_trace *trace;
    struct rtl_json *json;
    uint32_t part;
    size_t first_op, first_slice, first_pc_sample;
    int64_t pid, start_ns, end_ns;
    rtl_str program;
    bool is_peer_export; /* rocm-trace-lite numbers the directions of copies its own way */

    struct rtl_agents agents;
    RTL_ARRAY(struct v3_symbol) symbols;
    struct rtl_map symbol_places; /* kernel id to 1 + its place */
    /* To strings. An operation's key is rtl_map_pair(kind, operation). */
    struct rtl_map kind_names, operation_names, messages, range_names, counter_names;
    struct rtl_arena arena;

    struct rtl_strtab sites; /* an op's `shape` and a slice's `thread` hold an id from here */
    RTL_ARRAY(struct rtl_arg) args;
    RTL_ARRAY(struct v3_counted) counted;
    RTL_ARRAY(struct v3_counter_value) counter_values;

    struct rtl_strtab spots;               /* of its PC samples, until their texts are known */
    struct rtl_map instructions, comments; /* by 1 + a sample's index */
};

/* Each reads the value of the member that it is named after. Failures show in the JSON's state. */
void rtl_v3_read_metadata(struct v3_process *process);
void rtl_v3_read_agents(struct v3_process *process);
void rtl_v3_read_counters(struct v3_process *process);
void rtl_v3_read_strings(struct v3_process *process);
void rtl_v3_read_kernel_symbols(struct v3_process *process);
void rtl_v3_read_buffer_records(struct v3_process *process);
void rtl_v3_read_callback_records(struct v3_process *process);
void rtl_v3_read_pc_samples(struct v3_process *process);
void rtl_v3_read_pc_texts(struct v3_process *process, struct rtl_map *texts);

/* Gives its samples their instructions and kernels, after rtl_v3_resolve. */
void rtl_v3_resolve_pc_samples(struct v3_process *process);

/* Turns the sites of the process's events into names, threads, queues and shapes. */
bool rtl_v3_resolve(struct v3_process *process, struct rtl_error *err);

/* {"handle": 7}, or the bare number. */
static inline int64_t rtl_v3_handle(struct rtl_json *json)
{
    int64_t handle = RTL_UNKNOWN;
    if (rtl_json_peek(json) != '{')
        return rtl_json_integer(json, RTL_UNKNOWN);
    json->pos++;
    for (struct rtl_span key; rtl_json_member(json, &key);)
        handle = rtl_json_integer(json, handle);
    return handle;
}

static inline void rtl_v3_check_memory(struct v3_process *process, bool had_memory)
{
    if (!had_memory)
        rtl_json_reject(process->json, "out of memory");
}

#endif
