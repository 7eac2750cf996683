/* What calls make the host, or a stream, wait for. Where they do not say, their times tell. */
#include "model/waits.h"
#include "analysis/dag/builder.h"
#include "model/fields.h"

#define NO_STREAM UINT32_MAX
/* A launch that takes this long has waited for room, if as many calls are queued. */
#define BLOCKED_NS (50 * RTL_MICROSECOND)
enum { FULL_QUEUE = 32, MOST_STREAMS = 64 };

struct thread_state {
    uint32_t last_op;   /* 1 + the latest that it launched */
    int64_t ordered_ns; /* when it last made some stream wait, with no launch since */
    bool has_ordered;
};

struct waiting {
    struct dag_builder *builder;
    struct thread_state *threads;
    struct rtl_map events;         /* by process and handle: 1 + the op that it follows */
    struct rtl_map notes, records; /* by correlation: 1 + the GPU's note, and 1 + the call */
    uint32_t *process_devices;     /* 1 + its first */
    /* Of the call at hand. */
    const struct rtl_dag_call *call;
    const struct rtl_slice *slice;
    rtl_point start;
    uint32_t device;
};

static const struct rtl_op *op_numbered(const struct waiting *waiting, uint32_t number)
{
    return &waiting->builder->trace->ops.items[number - 1];
}

/* Work that outlasts the call was not what it waited for. */
static bool await_op(struct waiting *waiting, uint32_t number)
{
    const bool fits =
        number && op_numbered(waiting, number)->end_ns - CLOCK_SKEW_NS <= waiting->slice->end_ns;
    if (fits)
        dag_add_edge(waiting->builder, RTL_AWAITED, rtl_op_start(number - 1) + 1,
                     waiting->start + 1);
    return fits;
}

static void order_ops(struct waiting *waiting, uint32_t first, uint32_t second)
{
    if (first && second && first != second &&
        op_numbered(waiting, first)->end_ns - CLOCK_SKEW_NS <=
            op_numbered(waiting, second)->start_ns)
        dag_add_edge(waiting->builder, RTL_ACROSS_STREAMS, rtl_op_start(first - 1) + 1,
                     rtl_op_start(second - 1));
}

/* The work that ended last while the call lasted, or 0. */
static uint32_t ended_meanwhile(const struct waiting *waiting)
{
    const struct rtl_slice *slice = waiting->slice;
    const uint32_t op = dag_last_ended(waiting->builder, waiting->device, slice->start_ns - 1,
                                       slice->end_ns, NO_STREAM);
    return op && op_numbered(waiting, op)->end_ns > slice->start_ns ? op : 0;
}

static uint32_t stream_numbered(const struct waiting *waiting, int64_t number)
{
    return number < 0 ? NO_STREAM
                      : (uint32_t)rtl_map_get(&waiting->builder->numbered_streams,
                                              rtl_map_pair(waiting->device, (uint32_t)number)) -
                            1;
}

static int64_t field_of(const struct waiting *waiting, enum rtl_meaning meaning)
{
    return rtl_integer_field(rtl_slice_fields(waiting->builder->trace, waiting->slice), meaning,
                             -1);
}

static const struct rtl_op *note_of(const struct waiting *waiting)
{
    const uint32_t note = waiting->slice->correlation
                              ? (uint32_t)rtl_map_get(&waiting->notes, waiting->slice->correlation)
                              : 0;
    return note ? op_numbered(waiting, note) : NULL;
}

static int64_t stream_number(const struct waiting *waiting)
{
    const struct rtl_op *note = note_of(waiting);
    return note ? waiting->builder->trace->queues.items[note->queue].stream
                : field_of(waiting, RTL_MEANS_STREAM);
}

static uint32_t last_launched(const struct waiting *waiting, uint32_t stream, int64_t time_ns)
{
    return stream == NO_STREAM ? 0 : dag_last_launched(waiting->builder, stream, time_ns);
}

static uint64_t event_key(const struct waiting *waiting)
{
    return (uint64_t)field_of(waiting, RTL_MEANS_EVENT) ^
           (uint64_t)waiting->builder->devices.items[waiting->device].process << 48;
}

/* Whether the trace tells which event it is. If so, gives 1 + the op that it follows, or 0. */
static bool find_event(struct waiting *waiting, uint32_t *op)
{
    const struct rtl_dag *dag = waiting->builder->dag;
    const struct rtl_op *note = note_of(waiting);
    const struct rtl_fields fields =
        note ? rtl_op_fields(dag->trace, note) : (struct rtl_fields){0};
    const int64_t recorder = rtl_integer_field(fields, RTL_MEANS_AWAITED_CALL, -1);
    const uint64_t part = waiting->slice->correlation & ~(rtl_correlation_in(1, 1) - 2);
    const size_t record =
        recorder > 0 ? rtl_map_get(&waiting->records, part + (uint64_t)recorder) : 0;
    const uint64_t *known = field_of(waiting, RTL_MEANS_EVENT) > 0
                                ? rtl_map_find(&waiting->events, event_key(waiting))
                                : NULL;
    *op = record
              ? last_launched(waiting,
                              stream_numbered(
                                  waiting, rtl_integer_field(fields, RTL_MEANS_AWAITED_STREAM, -1)),
                              dag->times.items[rtl_call_start(dag, record - 1)])
          : known ? (uint32_t)*known
                  : 0;
    return record || known;
}

static void await_stream(struct waiting *waiting)
{
    const uint32_t last = waiting->threads[waiting->call->thread].last_op,
                   named = stream_numbered(waiting, stream_number(waiting));
    const uint32_t stream =
        named != NO_STREAM || !last ? named : waiting->builder->dag->ops[last - 1].stream;
    await_op(waiting, last_launched(waiting, stream, waiting->slice->start_ns));
    if (named == NO_STREAM)
        await_op(waiting, ended_meanwhile(waiting));
}

static void await_device(struct waiting *waiting)
{
    const struct device *device = &waiting->builder->devices.items[waiting->device];
    for (size_t i = 0; i < RTL_MIN(device->streams.count, (size_t)MOST_STREAMS); i++)
        await_op(waiting,
                 last_launched(waiting, device->streams.items[i], waiting->slice->start_ns));
    if (device->streams.count > MOST_STREAMS)
        await_op(waiting, ended_meanwhile(waiting));
}

static void await_copy(struct waiting *waiting)
{
    const struct rtl_op *copy = waiting->call->op ? op_numbered(waiting, waiting->call->op) : NULL;
    const bool may_wait = copy && copy->direction == RTL_COPY_DEVICE_TO_HOST &&
                          copy->end_ns <= waiting->slice->end_ns;
    if (waiting->call->role == RTL_CALL_COPIES && !copy)
        await_stream(waiting);
    else if (may_wait || (waiting->call->role == RTL_CALL_COPIES &&
                          copy->direction != RTL_COPY_DEVICE_TO_DEVICE))
        await_op(waiting, waiting->call->op);
}

/* A host that is far ahead is held back until earlier work ends. */
static void await_room(struct waiting *waiting)
{
    const struct rtl_slice *slice = waiting->slice;
    const uint32_t ended = waiting->call->op && slice->end_ns - slice->start_ns > BLOCKED_NS
                               ? ended_meanwhile(waiting)
                               : 0;
    const struct rtl_dag_op *ops = waiting->builder->dag->ops;
    const uint32_t ahead = waiting->call->role == RTL_CALL_LAUNCHES_GRAPH ? 2 : FULL_QUEUE;
    if (ended && ops[ended - 1].call + ahead <= ops[waiting->call->op - 1].call)
        await_op(waiting, ended);
}

static void order_stream(struct waiting *waiting)
{
    struct thread_state *thread = &waiting->threads[waiting->call->thread];
    const uint32_t stream = stream_numbered(waiting, stream_number(waiting));
    uint32_t awaited;
    if (!find_event(waiting, &awaited))
        *thread = (struct thread_state){thread->last_op, waiting->slice->start_ns, true};
    else if (stream != NO_STREAM)
        order_ops(waiting, awaited,
                  dag_first_launched(waiting->builder, stream, waiting->slice->start_ns));
}

/* After a wait that names neither side, the next launch follows whatever it did follow. */
static void take_launch(struct waiting *waiting)
{
    const struct dag_builder *builder = waiting->builder;
    struct thread_state *thread = &waiting->threads[waiting->call->thread];
    const uint32_t op = waiting->call->op, own = builder->dag->ops[op - 1].stream;
    const struct device *device = &builder->devices.items[builder->streams.items[own].device];
    for (size_t i = 0;
         thread->has_ordered && i < RTL_MIN(device->streams.count, (size_t)MOST_STREAMS); i++)
        if (device->streams.items[i] != own)
            order_ops(waiting,
                      dag_last_launched(builder, device->streams.items[i], thread->ordered_ns), op);
    *thread = (struct thread_state){.last_op = op};
}

static void take_call(struct waiting *waiting)
{
    struct rtl_trace *trace = waiting->builder->trace;
    uint32_t awaited;
    switch (waiting->call->role) {
    case RTL_CALL_COPIES:
    case RTL_CALL_COPIES_LATER:
        await_copy(waiting);
        break;
    case RTL_CALL_ALLOCATES:
        awaited = strstr(rtl_trace_text(trace, waiting->slice->name), "Free")
                      ? ended_meanwhile(waiting)
                      : 0;
        await_op(waiting, awaited);
        break;
    case RTL_CALL_RECORDS_EVENT:
        awaited = last_launched(waiting, stream_numbered(waiting, stream_number(waiting)),
                                waiting->slice->start_ns);
        trace->out_of_memory |= field_of(waiting, RTL_MEANS_EVENT) > 0 && awaited &&
                                !rtl_map_put(&waiting->events, event_key(waiting), awaited);
        break;
    case RTL_CALL_ORDERS_STREAM:
        order_stream(waiting);
        break;
    case RTL_CALL_AWAITS_EVENT:
        await_op(waiting, find_event(waiting, &awaited) ? awaited : ended_meanwhile(waiting));
        break;
    case RTL_CALL_AWAITS_STREAM:
        await_stream(waiting);
        break;
    case RTL_CALL_AWAITS_DEVICE:
        await_device(waiting);
        break;
    default:
        await_room(waiting);
    }
}

static void take_calls(struct waiting *waiting)
{
    const struct dag_builder *builder = waiting->builder;
    const struct rtl_dag *dag = builder->dag;
    for (size_t i = 0; i < dag->calls.count; i++) {
        const struct rtl_dag_call *call = waiting->call =
            &dag->calls.items[builder->calls_by_start[i]];
        const uint32_t last = call->op ? call->op : waiting->threads[call->thread].last_op;
        const uint32_t device =
            last ? builder->streams.items[dag->ops[last - 1].stream].device + 1
            : builder->thread_devices[call->thread]
                ? builder->thread_devices[call->thread]
                : waiting->process_devices[dag->trace->threads.items[call->thread].process];
        waiting->slice = call->slice ? &dag->trace->slices.items[call->slice - 1] : NULL;
        waiting->start = rtl_call_start(dag, builder->calls_by_start[i]);
        waiting->device = device - 1;
        if (device && waiting->slice)
            take_call(waiting);
        if (call->op)
            take_launch(waiting);
    }
}

static bool index_notes(struct waiting *waiting)
{
    const struct rtl_dag *dag = waiting->builder->dag;
    const struct rtl_trace *trace = dag->trace;
    bool ok = true;
    for (size_t i = 0; ok && i < trace->ops.count; i++)
        ok = trace->ops.items[i].kind != RTL_OP_OTHER ||
             rtl_map_put(&waiting->notes, trace->ops.items[i].correlation, i + 1);
    for (size_t i = 0; ok && waiting->notes.count && i < dag->calls.count; i++)
        ok = dag->calls.items[i].role != RTL_CALL_RECORDS_EVENT ||
             rtl_map_put(&waiting->records,
                         trace->slices.items[dag->calls.items[i].slice - 1].correlation, i + 1);
    return ok;
}

static bool take_recorded_waits(struct waiting *waiting)
{
    struct rtl_trace *trace = waiting->builder->trace;
    struct rtl_wait_index index = {0};
    uint32_t *ends = calloc(2 * trace->waits.count + 1, sizeof *ends);
    const bool ok = ends && rtl_wait_index_build(&index, trace, &(struct rtl_error){0});
    for (uint32_t i = 0; ok && trace->waits.count && i < trace->ops.count; i++)
        for (size_t end = rtl_wait_first_end(&index, &trace->ops.items[i]); end;
             end = rtl_wait_next_end(&index, end))
            ends[end - 1] = trace->ops.items[i].kind == RTL_OP_OTHER ? 0 : i + 1;
    for (size_t i = 0; ok && i < trace->waits.count; i++)
        order_ops(waiting, ends[2 * i], ends[2 * i + 1]);
    rtl_wait_index_free(&index);
    free(ends);
    return ok;
}

void dag_link_waits(struct dag_builder *builder)
{
    struct rtl_trace *trace = builder->trace;
    struct waiting waiting = {builder, calloc(trace->threads.count, sizeof *waiting.threads),
                              .process_devices =
                                  calloc(trace->processes.count, sizeof *waiting.process_devices)};
    const bool ok = waiting.threads && waiting.process_devices && index_notes(&waiting) &&
                    take_recorded_waits(&waiting);
    for (uint32_t i = (uint32_t)builder->devices.count; ok && i; i--)
        waiting.process_devices[builder->devices.items[i - 1].process] = i;
    if (ok)
        take_calls(&waiting);
    trace->out_of_memory |= !ok;
    free(waiting.threads);
    free(waiting.process_devices);
    rtl_map_free(&waiting.events);
    rtl_map_free(&waiting.notes);
    rtl_map_free(&waiting.records);
}
