/* Every kind of event as a row with the same columns. */
#include "model/event_columns.h"

#define AT(member) offsetof(struct rtl_event_info, member)
#define TEXT(member, about)                           \
    {                                                 \
        {#member, RTL_COL_TEXT, about}, AT(member), 0 \
    }
#define NUMBER(member, about)                                      \
    {                                                              \
        {#member, RTL_COL_INTEGER, about}, AT(member), RTL_UNKNOWN \
    }
#define SIZE(name, member, about)                     \
    {                                                 \
        {name, RTL_COL_INTEGER, about}, AT(member), 0 \
    }

const struct rtl_event_column rtl_event_columns[] = {
    TEXT(kind, "on a GPU: kernel, copy, fill or gpu; on the host: call, marker or host"),
    TEXT(name, "its name; a kernel's is demangled"),
    TEXT(category, "of a host event, as the file has it"),
    NUMBER(start_ns, "when it began"),
    NUMBER(end_ns, "when it ended"),
    NUMBER(pid, "its process"),
    NUMBER(tid, "its thread, or the thread that launched it"),
    NUMBER(gpu, "its GPU"),
    NUMBER(queue, "its hardware queue"),
    NUMBER(stream, "its stream"),
    NUMBER(correlation, "the same for a call and the GPU work that it made"),
    NUMBER(bytes, "of a copy or fill"),
    SIZE("grid_x", grid[0], "a kernel's work-items along x, or all of them"),
    SIZE("grid_y", grid[1], "along y"),
    SIZE("grid_z", grid[2], "along z"),
    SIZE("workgroup_x", workgroup[0], "a workgroup's work-items along x, or all of them"),
    SIZE("workgroup_y", workgroup[1], "along y"),
    SIZE("workgroup_z", workgroup[2], "along z"),
    {{0}, 0, 0},
};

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
    static const char *const kinds[RTL_SLICE_KINDS] = {
        [RTL_SLICE_OTHER] = "host", [RTL_SLICE_CALL] = "call", [RTL_SLICE_MARKER] = "marker"};
    struct rtl_event_info row = rtl_event_place(trace, NULL, slice->thread);
    row.kind = kinds[slice->kind];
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
    static const char *const kinds[RTL_OP_KINDS] = {[RTL_OP_KERNEL] = "kernel",
                                                    [RTL_OP_COPY] = "copy",
                                                    [RTL_OP_FILL] = "fill",
                                                    [RTL_OP_OTHER] = "gpu"};
    struct rtl_event_info row = rtl_event_place(trace, op, 0);
    row.kind = kinds[op->kind];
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
