/* The records. All processes are in one entry, since TraceLens reads only the first. */
#include "export/rocprofv3/json.h"

#include "export/export.h"
#include "model/links.h"
#include "model/scan.h"

#include <inttypes.h>

/* rtl knows its own files by this, so it never changes. */
#define OPENING "{\"rocprofiler-sdk-tool\":[{\"buffer_records\":{"

enum { DISPATCH_COMPLETE = 2 };

struct head {
    enum v3_kind kind;
    int64_t operation, pid, start_ns, end_ns;
    uint64_t correlation, range;
    uint32_t thread;
};

/* Leaves the record open. */
static void put_head(struct v3_json *json, const struct head *head)
{
    struct rtl_output *out = &json->out;
    rtl_output_text(out, json->written++ ? ",\n" : "\n");
    v3_json_number(json, "{\"size\":0,\"kind\":", head->kind);
    v3_json_number(json, ",\"operation\":", head->operation);
    json->pid = json->pid == RTL_UNKNOWN ? head->pid : json->pid;
    if (head->pid != json->pid && head->pid != RTL_UNKNOWN)
        v3_json_number(json, ",\"process_id\":", head->pid);
    v3_json_number(
        json, ",\"thread_id\":", rtl_known_or_zero(json->trace->threads.items[head->thread].tid));
    v3_json_number(json, ",\"correlation_id\":{\"internal\":", (int64_t)head->correlation);
    v3_json_number(json, ",\"external\":", (int64_t)head->range);
    v3_json_number(json, "},\"start_timestamp\":", head->start_ns);
    v3_json_number(json, ",\"end_timestamp\":", head->end_ns);
    v3_life_add(&json->life, head->start_ns, head->end_ns);
    if (head->kind != V3_MARKER && head->correlation < INT64_MAX / 2)
        json->highest_correlation = RTL_MAX(json->highest_correlation, head->correlation);
}

static bool end_record(struct v3_json *json, struct rtl_error *err)
{
    rtl_output_char(&json->out, '}');
    return rtl_output_check(&json->out, err);
}

static uint64_t range_number(struct v3_json *json, rtl_str range)
{
    uint64_t number = rtl_map_get(&json->range_numbers, range);
    if (number || !range)
        return number;
    json->trace->out_of_memory |= !RTL_PUSH(&json->ranges, range) ||
                                  !rtl_map_put(&json->range_numbers, range, json->ranges.count);
    return json->ranges.count;
}

static void put_copy(struct v3_json *json, const struct rtl_op *op)
{
    int64_t from, to;
    v3_copy_agents(&json->numbers, op, &from, &to);
    v3_json_number(json, ",\"dst_agent_id\":{\"handle\":", to);
    v3_json_number(json, "},\"src_agent_id\":{\"handle\":", from);
    rtl_output_char(&json->out, '}');
    if (op->flags & RTL_OP_HAS_BYTES)
        v3_json_number(json, ",\"bytes\":", (int64_t)op->bytes);
}

static bool belongs(struct v3_json *json, enum v3_kind kind, enum v3_list first_list,
                    const struct rtl_flaw *unexported)
{
    if (kind == V3_NO_KIND && json->list == first_list)
        rtl_trace_count_flaw(json->trace, unexported, 1);
    json->present[v3_kinds[kind].list] = true;
    return v3_kinds[kind].list == json->list;
}

static bool write_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct v3_json *json = context;
    enum v3_kind kind = v3_kind_of_op(op);
    if (!belongs(json, kind, V3_KERNEL_LIST, &rtl_unexported_op))
        return true;
    put_head(json, &(struct head){kind, kind == V3_COPY ? v3_copy_operation(op) : DISPATCH_COMPLETE,
                                  rtl_op_pid(json->trace, op), op->start_ns, op->end_ns,
                                  op->correlation, range_number(json, op->range), op->thread});
    (kind == V3_COPY ? put_copy : v3_json_put_dispatch)(json, op);
    int64_t stream = json->trace->queues.items[op->queue].stream;
    if (stream != RTL_UNKNOWN) {
        v3_json_number(json, ",\"stream_id\":{\"handle\":", stream);
        rtl_output_char(&json->out, '}');
    }
    return end_record(json, err);
}

static int64_t operation_number(struct v3_json *json, enum v3_kind kind, rtl_str name)
{
    uint64_t *place = rtl_map_at(&json->operation_numbers, rtl_map_pair(kind, name));
    if (place && !*place && RTL_PUSH(&json->operations[kind], name))
        *place = json->operations[kind].count;
    json->trace->out_of_memory |= !place || !*place;
    return place ? (int64_t)*place - 1 : 0;
}

static void put_args(struct v3_json *json, const struct rtl_slice *call)
{
    char number[RTL_NUMBER_ROOM];
    for (size_t i = 0; i < call->arg_count; i++) {
        rtl_output_text(&json->out, i ? "," : ",\"args\":[");
        v3_json_text(json,
                     "{\"type\":\"\",\"name\":", rtl_trace_text(json->trace, call->args[i].key));
        v3_json_text(json, ",\"value\":", rtl_arg_text(&call->args[i], number));
        rtl_output_text(&json->out, i + 1 < call->arg_count ? "}" : "}]");
    }
}

static void put_memory(struct v3_json *json, const struct rtl_memory_event *event)
{
    v3_json_number(json, ",\"agent_id\":{\"handle\":", v3_memory_agent(&json->numbers, event));
    if (event->operation < RTL_SCRATCH_ALLOCATE) {
        rtl_output_format(&json->out, "},\"address\":\"0x%016" PRIx64 "\"",
                          (uint64_t)event->address);
    } else {
        v3_json_number(json, "},\"queue_id\":{\"handle\":", event->queue);
        v3_json_number(json, "},\"flags\":", event->flags);
    }
    v3_json_number(json, ",\"allocation_size\":", event->bytes);
}

static bool write_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct v3_json *json = context;
    struct head head = {.kind = v3_kind_of_slice(json->trace, slice),
                        .pid = rtl_thread_pid(json->trace, slice->thread),
                        .start_ns = slice->start_ns,
                        .end_ns = slice->end_ns,
                        .correlation = slice->correlation,
                        .thread = slice->thread};
    if (!belongs(json, head.kind, V3_HIP_LIST, &rtl_unexported_slice))
        return true;
    if (head.kind != V3_MARKER) {
        head.operation = operation_number(json, head.kind, slice->name);
    } else if (RTL_PUSH(&json->messages, slice->name)) {
        /* A message is found by its correlation, so each marker needs one of its own. */
        head.correlation = json->highest_correlation + json->messages.count;
        head.operation = v3_marker_operation(slice);
    } else {
        return rtl_fail_memory(err);
    }
    struct rtl_memory_event event;
    put_head(json, &head);
    if (rtl_memory_event_of(json->trace, slice, &event))
        put_memory(json, &event);
    else
        put_args(json, slice);
    return end_record(json, err);
}

static bool write_document(struct v3_json *json, struct rtl_error *err)
{
    const struct rtl_visitor ops = {json, RTL_DETAIL_ALL, .op = write_op};
    const struct rtl_visitor slices = {json, RTL_DETAIL_ALL, .slice = write_slice};
    rtl_output_text(&json->out, OPENING);
    json->present[V3_KERNEL_LIST] = json->present[V3_HIP_LIST] = true;
    for (json->list = V3_KERNEL_LIST; json->list < V3_LISTS; json->list++) {
        json->written = 0;
        rtl_output_format(&json->out, "\n\"%s\":[", v3_lists[json->list].key);
        if (json->present[json->list] &&
            !rtl_trace_scan(json->trace, json->list <= V3_COPY_LIST ? &ops : &slices, err))
            return false;
        rtl_output_text(&json->out, "],");
    }
    v3_json_write_pc_samples(json);
    rtl_output_char(&json->out, '}');
    if (!v3_json_write_counters(json, err))
        return false;
    v3_json_write_tables(json);
    rtl_output_text(&json->out, "}]}\n");
    return v3_leave_out_the_rest(json->trace, err);
}

static bool write_json(struct rtl_trace *trace, const struct rtl_export_options *options,
                       struct rtl_error *err)
{
    struct v3_json json = {.trace = trace,
                           .shortfall = options->shortfall,
                           .numbers = v3_numbers_for(trace),
                           .pid = RTL_UNKNOWN};
    bool ok = rtl_output_open(&json.out, options->path, trace->path, err) &&
              rtl_link_launches(trace, err) && v3_load_pc_samples(trace, err) &&
              write_document(&json, err) && rtl_output_commit(&json.out, err);
    rtl_output_discard(&json.out);
    v3_numbers_free(&json.numbers);
    for (size_t i = 0; i < V3_KINDS; i++)
        free(json.operations[i].items);
    free(json.messages.items);
    free(json.ranges.items);
    rtl_map_free(&json.operation_numbers);
    rtl_map_free(&json.range_numbers);
    return ok;
}

static enum rtl_existing classify_rocprofv3(const struct rtl_found_file *found,
                                            const struct rtl_file_kind *kind)
{
    (void)kind;
    return rtl_classify_trace(found, "rocprofv3-json", rtl_span_starts(found->head, OPENING "\n"));
}

const struct rtl_exporter rtl_exporter_rocprofv3 = {
    .name = "rocprofv3",
    .description = "rocprofv3's JSON, for TraceLens",
    .extensions = {"_results.json"},
    .has_no_arrows = true,
    .kind = {"rocprofv3's JSON", "_results.json", .classify = classify_rocprofv3},
    .write = write_json,
};
