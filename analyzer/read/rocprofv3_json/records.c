/* The events of results.json, which are nearly all of its bytes. */
#include "read/common/allocations.h"
#include "read/common/flaws.h"
#include "read/common/lexicon.h"
#include "read/rocprofv3_json/process.h"
#include "syntax/json_items.h"

#include <stddef.h>

struct record {
    struct v3_site site;
    int64_t start_ns, end_ns, correlation, ancestor, dispatch_id, bytes;
    size_t arg_count;
};

/* Its args' keys and its operations' names are words of the lexicon. An address has no key. */
struct batch {
    RTL_ARRAY(struct record) records;
    RTL_ARRAY(struct rtl_arg) args;
    struct rtl_lexicon *lexicon;
    char cache_line[64];
};

struct list {
    struct v3_process *process;
    rtl_str name;
    enum rtl_role role;
    rtl_str operation_key, stream_key, ancestor_key;
    struct batch batches[RTL_MOST_TASKS];
    struct rtl_lexicon lexicons[RTL_MOST_TASK_THREADS];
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

static void keep_arg(struct batch *batch, struct record *record, struct rtl_arg arg)
{
    if (RTL_PUSH(&batch->args, arg))
        record->arg_count++;
    else
        batch->lexicon->out_of_memory = true;
}

static void read_call_args(struct rtl_json *json, struct batch *batch, struct record *record)
{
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
                name = rtl_lexicon_word(batch->lexicon, text);
            else if (is_value)
                arg = rtl_lexicon_text_arg(batch->lexicon, text);
        }
        arg.key = name;
        if (name && arg.type != RTL_ARG_INT)
            keep_arg(batch, record, arg);
    }
}

static void read_operation(struct rtl_json *json, struct batch *batch, struct v3_site *site)
{
    if (rtl_json_digits(json, &site->operation))
        return;
    struct rtl_span text = rtl_json_text(json);
    if (!rtl_parse_integer(text, &site->operation))
        site->operation_name = rtl_lexicon_word(batch->lexicon, text);
}

/* Reads the members of an object that has been entered. */
static void read_record(struct rtl_json *json, struct batch *batch, struct record *record)
{
    struct v3_site *site = &record->site;
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (rtl_span_is(key, "kind"))
            site->kind = rtl_json_integer(json, RTL_UNKNOWN);
        else if (rtl_span_is(key, "operation"))
            read_operation(json, batch, site);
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
            keep_arg(batch, record, rtl_lexicon_text_arg(batch->lexicon, rtl_json_text(json)));
        else if (rtl_span_is(key, "args"))
            read_call_args(json, batch, record);
        else
            rtl_json_skip(json);
    }
}

static void add_arg(struct v3_process *process, struct rtl_arg arg)
{
    if (process->args.count < UINT16_MAX)
        process->trace->out_of_memory |= !RTL_PUSH(&process->args, arg);
}

static uint32_t site_id(struct v3_process *process, const struct v3_site *site, size_t size)
{
    rtl_str id;
    process->trace->out_of_memory |= !rtl_strtab_intern(&process->sites, site, size, &id);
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
                       const struct record *record, struct rtl_error *err)
{
    if (list->role >= RTL_ROLE_KERNEL) {
        struct rtl_op op = op_of(process, record);
        return rtl_trace_add_op(process->trace, &op, err);
    }
    struct rtl_slice slice = slice_of(process, list, record);
    return rtl_trace_add_slice(process->trace, &slice, err);
}

static void parse_record(void *context, struct rtl_json *json, size_t index, size_t thread)
{
    struct list *list = context;
    struct batch *batch = &list->batches[index];
    struct record record = empty_record(list->role, list->name);
    batch->lexicon = &list->lexicons[thread];
    if (!rtl_json_enter(json, '{'))
        return;
    read_record(json, batch, &record);
    batch->lexicon->out_of_memory |= !RTL_PUSH(&batch->records, record);
}

static void adopt_arg(struct v3_process *process, struct rtl_lexicon *lexicon, struct rtl_arg arg)
{
    struct rtl_arg address[RTL_MOST_ALLOCATION_ARGS];
    rtl_lexicon_adopt(lexicon, process->trace, &arg);
    if (arg.key)
        add_arg(process, arg);
    else if (rtl_allocation_args(process->trace, NULL, &(struct rtl_attrs){0},
                                 rtl_span_of(arg.text), address))
        add_arg(process, address[0]);
}

static bool take_records(void *context, size_t index, bool drops, struct rtl_error *err)
{
    struct list *list = context;
    struct v3_process *process = list->process;
    struct batch *batch = &list->batches[index];
    bool ok = true;
    for (size_t i = 0, arg = 0; ok && !drops && i < batch->records.count; i++) {
        struct record *record = &batch->records.items[i];
        process->args.count = 0;
        for (const size_t end = arg + record->arg_count; arg < end; arg++)
            adopt_arg(process, batch->lexicon, batch->args.items[arg]);
        record->site.operation_name = rtl_lexicon_string(batch->lexicon, process->trace,
                                                         (rtl_str)record->site.operation_name);
        if (list->role == RTL_ROLE_NONE && record->start_ns == RTL_UNKNOWN)
            rtl_trace_count_flaw(process->trace, &rtl_flaw_unsupported_event, 1);
        else
            ok = add_record(process, list, record, err);
    }
    batch->records.count = batch->args.count = 0;
    return ok && (!process->trace->out_of_memory || rtl_fail_memory(err));
}

static void read_list(struct v3_process *process, struct rtl_span name)
{
    struct rtl_trace *trace = process->trace;
    struct rtl_json *json = process->json;
    struct list list = {process,
                        rtl_trace_intern_span(trace, name),
                        rtl_role_of_category(name),
                        rtl_trace_string(trace, "operation"),
                        rtl_trace_string(trace, "stream_ID"),
                        .ancestor_key = rtl_trace_string(trace, "ancestor_id")};
    if (rtl_json_enter(json, '[') &&
        rtl_json_read_items(json, &(struct rtl_json_items){&list, parse_record, take_records}))
        rtl_json_stop(json, RTL_JSON_CUT_OFF);
    for (size_t i = 0; i < RTL_MOST_TASKS; i++) {
        free(list.batches[i].records.items);
        free(list.batches[i].args.items);
    }
    for (size_t i = 0; i < RTL_MOST_TASK_THREADS; i++)
        rtl_lexicon_close(&list.lexicons[i], trace);
}

void rtl_v3_read_buffer_records(struct v3_process *process)
{
    if (!rtl_json_enter(process->json, '{'))
        return;
    for (struct rtl_span key; rtl_json_member(process->json, &key);)
        if (rtl_span_starts(key, "pc_sample_"))
            rtl_v3_read_pc_samples(process);
        else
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
    struct rtl_lexicon lexicon = {0};
    struct batch unused = {.lexicon = &lexicon};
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
            read_record(json, &unused, &record);
    }
    record.site.operation_name = 0;
    free(unused.args.items);
    rtl_lexicon_close(&lexicon, process->trace);
    struct v3_counted counted = {op_of(process, &record), first_value,
                                 process->counter_values.count};
    if (json->state == RTL_JSON_READING)
        rtl_v3_check_memory(process, counted.op.shape && RTL_PUSH(&process->counted, counted));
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
