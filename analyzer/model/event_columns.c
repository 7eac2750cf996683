/* Every kind of event as a row of the C library. */
#include "model/event_columns.h"

const char *const rtl_op_kind_names[RTL_OP_KINDS] = {[RTL_OP_KERNEL] = "kernel",
                                                     [RTL_OP_COPY] = "copy",
                                                     [RTL_OP_FILL] = "fill",
                                                     [RTL_OP_OTHER] = "gpu"};
const char *const rtl_slice_kind_names[RTL_SLICE_KINDS] = {
    [RTL_SLICE_OTHER] = "host", [RTL_SLICE_CALL] = "call", [RTL_SLICE_MARKER] = "marker"};

struct rtl_event_info rtl_event_place(const struct rtl_trace *trace, const struct rtl_op *op,
                                      uint32_t thread)
{
    thread = op ? op->thread : thread;
    struct rtl_event_info row = {.category = "",
                                 .pid = rtl_thread_pid(trace, thread),
                                 .tid = thread ? trace->threads.items[thread].tid : RTL_UNKNOWN};
    row.gpu = row.queue = row.stream = row.correlation = row.bytes = RTL_UNKNOWN;
    if (op && op->queue) {
        const struct rtl_queue *queue = &trace->queues.items[op->queue];
        row.pid = rtl_op_pid(trace, op);
        row.gpu = queue->gpu ? trace->gpus.items[queue->gpu].id : RTL_UNKNOWN;
        row.queue = queue->id;
        row.stream = queue->stream;
    }
    return row;
}

static struct rtl_event_info slice_row(const struct rtl_trace *trace, const struct rtl_slice *slice)
{
    struct rtl_event_info row = rtl_event_place(trace, NULL, slice->thread);
    row.kind = rtl_slice_kind_names[slice->kind];
    row.name = rtl_trace_text(trace, slice->name);
    row.category = rtl_trace_text(trace, slice->category);
    row.start_ns = slice->start_ns;
    row.end_ns = slice->end_ns;
    if (slice->correlation)
        row.correlation = (int64_t)slice->correlation;
    return row;
}

static struct rtl_event_info op_row(const struct rtl_trace *trace, const struct rtl_op *op)
{
    struct rtl_event_info row = rtl_event_place(trace, op, 0);
    row.kind = rtl_op_kind_names[op->kind];
    row.name = rtl_trace_text(trace, op->name);
    row.start_ns = op->start_ns;
    row.end_ns = op->end_ns;
    if (op->correlation)
        row.correlation = (int64_t)op->correlation;
    if (op->flags & RTL_OP_HAS_BYTES)
        row.bytes = (int64_t)op->bytes;
    for (size_t axis = 0; axis < RTL_COUNT(row.grid); axis++) {
        row.grid[axis] = (int64_t)trace->shapes.items[op->shape].grid[axis];
        row.workgroup[axis] = trace->shapes.items[op->shape].workgroup[axis];
    }
    return row;
}

struct rtl_event_info rtl_event_row(const struct rtl_trace *trace, size_t number)
{
    return number < trace->slices.count
               ? slice_row(trace, &trace->slices.items[number])
               : op_row(trace, &trace->ops.items[number - trace->slices.count]);
}

struct rtl_keyed *rtl_events_by_start(const struct rtl_trace *trace)
{
    const size_t slices = trace->slices.count, count = slices + trace->ops.count;
    struct rtl_keyed *order = malloc((count + 1) * sizeof *order);
    for (size_t i = 0; order && i < count; i++)
        order[i] = (struct rtl_keyed){i < slices ? trace->slices.items[i].start_ns
                                                 : trace->ops.items[i - slices].start_ns,
                                      (uint32_t)i};
    if (order && rtl_sort_keyed(order, count))
        return order;
    free(order);
    return NULL;
}
