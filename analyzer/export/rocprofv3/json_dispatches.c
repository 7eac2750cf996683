/* What is said of a kernel's dispatch: its details, its hardware counters, and their names. */
#include "export/rocprofv3/json.h"

#include "model/fields.h"
#include "model/scan.h"

#include <math.h>

void v3_json_put_dispatch(struct v3_json *json, const struct rtl_op *op)
{
    static const char *const axes[] = {"{\"x\":", ",\"y\":", ",\"z\":"};
    const struct rtl_queue *queue = &json->trace->queues.items[op->queue];
    const struct rtl_shape *shape = &json->trace->shapes.items[op->shape];
    v3_json_number(json, ",\"dispatch_info\":{\"size\":0,\"agent_id\":{\"handle\":",
                   v3_gpu_agent(&json->numbers, queue->gpu));
    v3_json_number(json, "},\"queue_id\":{\"handle\":", rtl_known_or_zero(queue->id));
    v3_json_number(json, "},\"kernel_id\":", v3_kernel_id(&json->numbers, op));
    v3_json_number(json, ",\"dispatch_id\":", (int64_t)v3_dispatch_id(&json->numbers, op));
    v3_json_number(json, ",\"private_segment_size\":", shape->scratch);
    v3_json_number(json, ",\"group_segment_size\":", shape->lds);
    rtl_output_text(&json->out, ",\"workgroup_size\":");
    for (int axis = 0; axis < 3; axis++)
        v3_json_number(json, axes[axis], rtl_workgroup_along(shape, axis));
    rtl_output_text(&json->out, "},\"grid_size\":");
    for (int axis = 0; axis < 3; axis++)
        v3_json_number(json, axes[axis], (int64_t)rtl_grid_along(shape, axis));
    rtl_output_text(&json->out, "}}");
}

struct counting {
    struct v3_json *json;
    struct rtl_map handles; /* a name and a GPU, to 1 + their place in the list */
    RTL_ARRAY(struct counter {
        rtl_str name;
        uint32_t gpu;
    })
    list;
};

static int64_t handle_of_counter(struct counting *counting, rtl_str name, uint32_t gpu)
{
    uint64_t *handle = rtl_map_at(&counting->handles, rtl_map_pair(name, gpu));
    if (handle && !*handle && RTL_PUSH(&counting->list, (struct counter){name, gpu}))
        *handle = counting->list.count;
    counting->json->trace->out_of_memory |= !handle || !*handle;
    return handle ? (int64_t)*handle : 0;
}

static void open_record(struct v3_json *json, const struct rtl_op *op)
{
    rtl_output_text(&json->out, json->written++ ? ",\n" : "\n");
    v3_json_number(json, "{\"dispatch_data\":{\"size\":0,\"correlation_id\":{\"internal\":",
                   (int64_t)op->correlation);
    v3_json_number(json, ",\"external\":0},\"start_timestamp\":", op->start_ns);
    v3_json_number(json, ",\"end_timestamp\":", op->end_ns);
    v3_json_put_dispatch(json, op);
    v3_json_number(
        json, "},\"thread_id\":", rtl_known_or_zero(json->trace->threads.items[op->thread].tid));
    v3_json_number(json, ",\"stream_id\":{\"handle\":",
                   rtl_known_or_zero(json->trace->queues.items[op->queue].stream));
    rtl_output_text(&json->out, "},\"records\":[");
}

static bool write_kernel(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct counting *counting = context;
    struct v3_json *json = counting->json;
    size_t count = 0;
    if (v3_kind_of_op(op) != V3_DISPATCH)
        return true;
    for (size_t i = 0; i < op->arg_count; i++) {
        char number[RTL_NUMBER_ROOM];
        double value;
        if (!rtl_counter_value(json->trace, &op->args[i], &value) || !isfinite(value))
            continue;
        if (!count)
            open_record(json, op);
        v3_json_number(json,
                       count++ ? ",{\"counter_id\":{\"handle\":" : "{\"counter_id\":{\"handle\":",
                       handle_of_counter(counting, op->args[i].key, rtl_op_gpu(json->trace, op)));
        *rtl_put_real(number, value) = '\0';
        rtl_output_format(&json->out, "},\"value\":%s}", number);
    }
    if (count)
        rtl_output_text(&json->out, "]}");
    else
        v3_dispatch_id(&json->numbers, op); /* so that the next has the number of its own record */
    return rtl_output_check(&json->out, err);
}

bool v3_json_write_counters(struct v3_json *json, struct rtl_error *err)
{
    struct counting counting = {.json = json};
    json->written = json->numbers.dispatches = 0;
    rtl_output_text(&json->out, ",\n\"callback_records\":{\"counter_collection\":[");
    const bool ok =
        !json->trace->was_counted ||
        rtl_trace_scan(json->trace,
                       &(struct rtl_visitor){&counting, RTL_DETAIL_ALL, .op = write_kernel}, err);
    rtl_output_text(&json->out, "]},\n\"counters\":[");
    for (size_t i = 0; i < counting.list.count; i++) {
        const struct counter *counter = &counting.list.items[i];
        v3_json_number(json, i ? ",\n{\"agent_id\":{\"handle\":" : "\n{\"agent_id\":{\"handle\":",
                       v3_gpu_agent(&json->numbers, counter->gpu));
        v3_json_number(json, "},\"id\":{\"handle\":", (int64_t)i + 1);
        v3_json_text(json, "},\"name\":", rtl_trace_text(json->trace, counter->name));
        rtl_output_text(&json->out, ",\"is_constant\":0,\"is_derived\":0,\"description\":\"\","
                                    "\"block\":\"\",\"expression\":\"\",\"dimensions\":[]}");
    }
    rtl_output_char(&json->out, ']');
    free(counting.list.items);
    rtl_map_free(&counting.handles);
    return ok;
}
