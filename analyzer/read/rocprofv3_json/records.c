/* The events of results.json, which are nearly all of its bytes. */
#include "read/common/allocations.h"
#include "read/common/flaws.h"
#include "read/rocprofv3_json/process.h"

#include <stddef.h>

struct record {
    struct v3_site site;
    int64_t start_ns, end_ns, correlation, ancestor, dispatch_id, bytes;
};

struct list {
    rtl_str name;
    enum rtl_role role;
    rtl_str operation_key, stream_key, ancestor_key;
};

static struct record empty_record(enum rtl_role role, rtl_str list_name)
{
    const int64_t none = RTL_UNKNOWN;
    return (struct record){.site = {.role = role,
                                    .kind = none,
                                    .operation = none,
                                    .tid = none,
                                    .pid = none,
                                    .list_name = list_name,
                                    .stream = none,
                                    .agent = none,
                                    .from_agent = none,
                                    .to_agent = none,
                                    .queue = none,
                                    .kernel = none},
                           .start_ns = none,
                           .end_ns = none,
                           .bytes = none};
}

static void read_sizes(struct rtl_json *json, int64_t sizes[3])
{
    if (!rtl_json_enter(json, '{'))
        return;
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        unsigned axis = key.size == 1 ? (unsigned)(key.data[0] - 'x') : 3;
        if (axis < 3)
            sizes[axis] = rtl_json_integer(json, 0);
        else
            rtl_json_skip(json);
    }
}

static void read_dispatch_info(struct rtl_json *json, struct record *record)
{
    struct v3_site *site = &record->site;
    if (!rtl_json_enter(json, '{'))
        return;
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (rtl_span_is(key, "agent_id"))
            site->agent = rtl_v3_handle(json);
        else if (rtl_span_is(key, "queue_id"))
            site->queue = rtl_v3_handle(json);
        else if (rtl_span_is(key, "kernel_id"))
            site->kernel = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "dispatch_id"))
            record->dispatch_id = rtl_json_integer(json, 0);
        else if (rtl_span_is(key, "private_segment_size"))
            site->scratch = rtl_json_integer(json, 0);
        else if (rtl_span_is(key, "group_segment_size"))
            site->lds = rtl_json_integer(json, 0);
        else if (rtl_span_is(key, "workgroup_size"))
            read_sizes(json, site->workgroup);
        else if (rtl_span_is(key, "grid_size"))
            read_sizes(json, site->grid);
        else
            rtl_json_skip(json);
    }
}

static void read_correlation(struct rtl_json *json, struct record *record)
{
    if (rtl_json_peek(json) != '{') {
        record->correlation = rtl_json_integer(json, 0);
        return;
    }
    json->pos++;
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (rtl_span_is(key, "internal"))
            record->correlation = rtl_json_integer(json, 0);
        else if (rtl_span_is(key, "external"))
            record->site.external_id = rtl_json_integer(json, 0);
        else if (rtl_span_is(key, "ancestor"))
            record->ancestor = rtl_json_integer(json, 0);
        else
            rtl_json_skip(json);
    }
}

static void add_arg(struct v3_process *process, struct rtl_arg arg)
{
    if (process->args.count < UINT16_MAX)
        rtl_v3_check_memory(process, RTL_PUSH(&process->args, arg));
}

static void read_call_args(struct v3_process *process)
{
    struct rtl_json *json = process->json;
    if (!rtl_json_enter(json, '['))
        return;
    while (rtl_json_item(json)) {
        struct rtl_arg arg = {0};
        rtl_str name = 0;
        if (!rtl_json_enter(json, '{'))
            continue;
        for (struct rtl_span key; rtl_json_member(json, &key);) {
            bool is_name = rtl_span_is(key, "name"), is_value = rtl_span_is(key, "value");
            struct rtl_span text = rtl_json_text(json);
            if (is_name)
                name = rtl_trace_intern_span(process->trace, text);
            else if (is_value)
                arg = rtl_text_arg(process->trace, 0, text.data, text.size);
        }
        arg.key = name;
        if (name && arg.type == RTL_ARG_TEXT)
            add_arg(process, arg);
    }
}

static void read_address(struct v3_process *process)
{
    struct rtl_arg args[RTL_MOST_ALLOCATION_ARGS];
    if (rtl_allocation_args(process->trace, NULL, &(struct rtl_attrs){0},
                            rtl_json_text(process->json), args))
        add_arg(process, args[0]);
}

static void read_operation(struct v3_process *process, struct v3_site *site)
{
    if (rtl_json_digits(process->json, &site->operation))
        return;
    struct rtl_span text = rtl_json_text(process->json);
    if (!rtl_parse_integer(text, &site->operation))
        site->operation_name = rtl_trace_intern_span(process->trace, text);
}

/* Reads the members of an object that has been entered. */
static void read_record(struct v3_process *process, struct record *record)
{
    struct rtl_json *json = process->json;
    struct v3_site *site = &record->site;
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (rtl_span_is(key, "kind"))
            site->kind = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "operation"))
            read_operation(process, site);
        else if (rtl_span_is(key, "thread_id"))
            site->tid = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "correlation_id"))
            read_correlation(json, record);
        else if (rtl_span_is(key, "start_timestamp"))
            record->start_ns = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "end_timestamp"))
            record->end_ns = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "dispatch_info"))
            read_dispatch_info(json, record);
        else if (rtl_span_is(key, "stream_id"))
            site->stream = rtl_v3_handle(json);
        else if (rtl_span_is(key, "agent_id"))
            site->agent = rtl_v3_handle(json);
        else if (rtl_span_is(key, "src_agent_id"))
            site->from_agent = rtl_v3_handle(json);
        else if (rtl_span_is(key, "dst_agent_id"))
            site->to_agent = rtl_v3_handle(json);
        else if (rtl_span_is(key, "bytes") || rtl_span_is(key, "allocation_size"))
            record->bytes = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "process_id"))
            site->pid = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "address"))
            read_address(process);
        else if (rtl_span_is(key, "args"))
            read_call_args(process);
        else
            rtl_json_skip(json);
    }
}

static uint32_t site_id(struct v3_process *process, const struct v3_site *site, size_t size)
{
    rtl_str id;
    rtl_v3_check_memory(process, rtl_strtab_intern(&process->sites, site, size, &id));
    return id;
}

static struct rtl_op op_of(struct v3_process *process, const struct record *record)
{
    return (struct rtl_op){
        .start_ns = record->start_ns,
        .end_ns = record->end_ns,
        .correlation = rtl_correlation_in(process->part, (uint64_t)record->correlation),
        .dispatch_id = (uint64_t)record->dispatch_id,
        .bytes = record->bytes < 0 ? 0 : (uint64_t)record->bytes,
        .flags = record->bytes < 0 ? 0 : RTL_OP_HAS_BYTES,
        .shape = site_id(process, &record->site, sizeof record->site),
    };
}

static struct rtl_slice slice_of(struct v3_process *process, const struct list *list,
                                 const struct record *record)
{
    const struct v3_site *site = &record->site;
    struct rtl_trace *trace = process->trace;
    if (list->role == RTL_ROLE_CALL && site->operation != RTL_UNKNOWN)
        add_arg(process, rtl_integer_arg(list->operation_key, site->operation));
    if (list->role == RTL_ROLE_CALL && site->stream != RTL_UNKNOWN)
        add_arg(process, rtl_integer_arg(list->stream_key, site->stream));
    if (record->ancestor)
        add_arg(process, rtl_integer_arg(list->ancestor_key, record->ancestor));
    if (record->bytes != RTL_UNKNOWN)
        add_arg(process, rtl_integer_arg(rtl_trace_string(trace, "bytes"), record->bytes));
    /* The last arg. It is an agent until the process ends, and its table is known. */
    if (list->role == RTL_ROLE_NONE && site->agent != RTL_UNKNOWN)
        add_arg(process, rtl_integer_arg(rtl_trace_string(trace, "gpu"), site->agent));
    const struct rtl_arg *args = rtl_trace_args(trace, process->args.items, process->args.count);
    return (struct rtl_slice){
        .start_ns = record->start_ns,
        .end_ns = record->end_ns,
        .correlation = rtl_correlation_in(process->part, (uint64_t)record->correlation),
        .args = args,
        .arg_count = args ? (uint16_t)process->args.count : 0,
        .thread = site_id(process, site, offsetof(struct v3_site, stream)),
    };
}

static bool add_record(struct v3_process *process, const struct list *list,
                       const struct record *record)
{
    struct rtl_json *json = process->json;
    if (list->role >= RTL_ROLE_KERNEL) {
        struct rtl_op op = op_of(process, record);
        return op.shape && rtl_trace_add_op(process->trace, &op, json->err);
    }
    struct rtl_slice slice = slice_of(process, list, record);
    return slice.thread && rtl_trace_add_slice(process->trace, &slice, json->err);
}

static void read_list(struct v3_process *process, struct rtl_span name)
{
    struct rtl_trace *trace = process->trace;
    struct rtl_json *json = process->json;
    const struct list list = {rtl_trace_intern_span(trace, name), rtl_role_of_category(name),
                              rtl_trace_string(trace, "operation"),
                              rtl_trace_string(trace, "stream_ID"),
                              rtl_trace_string(trace, "ancestor_id")};
    if (!rtl_json_enter(json, '['))
        return;
    while (rtl_json_item(json)) {
        struct record record = empty_record(list.role, list.name);
        process->args.count = 0;
        if (!rtl_json_enter(json, '{'))
            continue;
        read_record(process, &record);
        if (json->state != RTL_JSON_READING)
            return;
        if (list.role == RTL_ROLE_NONE && record.start_ns == RTL_UNKNOWN)
            rtl_trace_count_flaw(trace, &rtl_flaw_unsupported_event, 1);
        else if (!add_record(process, &list, &record))
            rtl_json_stop(json, RTL_JSON_FAILED);
    }
}

void rtl_v3_read_buffer_records(struct v3_process *process)
{
    if (rtl_json_enter(process->json, '{'))
        for (struct rtl_span key; rtl_json_member(process->json, &key);)
            read_list(process, key);
}

static void read_counter_values(struct v3_process *process)
{
    struct rtl_json *json = process->json;
    if (!rtl_json_enter(json, '['))
        return;
    while (rtl_json_item(json)) {
        struct v3_counter_value value = {0};
        bool has_value = false;
        if (!rtl_json_enter(json, '{'))
            continue;
        for (struct rtl_span key; rtl_json_member(json, &key);) {
            if (rtl_span_is(key, "counter_id"))
                value.counter = rtl_v3_handle(json);
            else if (rtl_span_is(key, "value"))
                has_value = rtl_parse_real(rtl_json_text(json), &value.value);
            else
                rtl_json_skip(json);
        }
        if (has_value)
            rtl_v3_check_memory(process, RTL_PUSH(&process->counter_values, value));
    }
}

static void read_counted_dispatch(struct v3_process *process)
{
    struct rtl_json *json = process->json;
    struct record record = empty_record(RTL_ROLE_KERNEL, 0);
    size_t first_value = process->counter_values.count;
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (rtl_span_is(key, "records"))
            read_counter_values(process);
        else if (rtl_span_is(key, "thread_id"))
            record.site.tid = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "stream_id"))
            record.site.stream = rtl_v3_handle(json);
        else if (!rtl_span_is(key, "dispatch_data"))
            rtl_json_skip(json);
        else if (rtl_json_enter(json, '{'))
            read_record(process, &record);
    }
    struct v3_counted counted = {op_of(process, &record), first_value,
                                 process->counter_values.count};
    if (json->state == RTL_JSON_READING)
        rtl_v3_check_memory(process, RTL_PUSH(&process->counted, counted));
}

void rtl_v3_read_callback_records(struct v3_process *process)
{
    struct rtl_json *json = process->json;
    if (!rtl_json_enter(json, '{'))
        return;
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (!rtl_span_is(key, "counter_collection"))
            rtl_json_skip(json);
        else if (rtl_json_enter(json, '['))
            while (rtl_json_item(json))
                if (rtl_json_enter(json, '{'))
                    read_counted_dispatch(process);
    }
}
