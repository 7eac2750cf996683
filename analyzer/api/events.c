#include "rtl/events.h"

#include "api/api.h"
#include "base/sort.h"
#include "model/links.h"
#include "model/scan.h"

struct rtl_events {
    struct rtl_trace *trace;
    size_t slice_count;
    RTL_ARRAY(struct rtl_keyed) order; /* by start: indexes of the slices, and then of the ops */
    struct rtl_arena last_args;
};

static bool put_in_order(struct rtl_events *events)
{
    const struct rtl_trace *trace = events->trace;
    size_t slices = events->slice_count = trace->slices.count;
    if (!RTL_EXTEND(&events->order, slices + trace->ops.count))
        return false;
    for (size_t i = 0; i < events->order.count; i++)
        events->order.items[i] = (struct rtl_keyed){
            i < slices ? trace->slices.items[i].start_ns : trace->ops.items[i - slices].start_ns,
            (uint32_t)i};
    return rtl_sort_keyed(events->order.items, events->order.count);
}

struct rtl_events *rtl_open_events(struct rtl_trace *trace)
{
    struct rtl_error *err = rtl_api_error();
    struct rtl_events *events = RTL_API_GIVEN(trace) ? rtl_api_allocate(sizeof *events) : NULL;
    if (!events)
        return NULL;
    events->trace = trace;
    locale_t previous = rtl_api_enter();
    bool ok = rtl_trace_load(trace, err) && rtl_link_launches(trace, err) &&
              (put_in_order(events) || rtl_fail_memory(err));
    rtl_api_leave(previous);
    if (ok)
        return events;
    rtl_close_events(events);
    return NULL;
}

void rtl_close_events(struct rtl_events *events)
{
    if (!events)
        return;
    free(events->order.items);
    rtl_arena_free(&events->last_args);
    free(events);
}

size_t rtl_event_count(const struct rtl_events *events)
{
    return events ? events->order.count : 0;
}

static struct rtl_event_info placed(struct rtl_api_place place, uint64_t correlation)
{
    return (struct rtl_event_info){.category = "",
                                   .pid = place.pid,
                                   .tid = place.tid,
                                   .gpu = place.gpu,
                                   .queue = place.queue,
                                   .stream = place.stream,
                                   .correlation = correlation ? (int64_t)correlation : RTL_UNKNOWN,
                                   .bytes = RTL_UNKNOWN};
}

static struct rtl_event_info describe_slice(const struct rtl_trace *trace,
                                            const struct rtl_slice *slice)
{
    static const char *const kinds[RTL_SLICE_KINDS] = {
        [RTL_SLICE_OTHER] = "host", [RTL_SLICE_CALL] = "call", [RTL_SLICE_MARKER] = "marker"};
    struct rtl_event_info info =
        placed(rtl_api_place_of(trace, NULL, slice->thread), slice->correlation);
    info.kind = kinds[slice->kind];
    info.name = rtl_trace_text(trace, slice->name);
    info.category = rtl_trace_text(trace, slice->category);
    info.start_ns = slice->start_ns;
    info.end_ns = slice->end_ns;
    return info;
}

static struct rtl_event_info describe_op(const struct rtl_trace *trace, const struct rtl_op *op)
{
    static const char *const kinds[RTL_OP_KINDS] = {[RTL_OP_KERNEL] = "kernel",
                                                    [RTL_OP_COPY] = "copy",
                                                    [RTL_OP_FILL] = "fill",
                                                    [RTL_OP_OTHER] = "gpu"};
    struct rtl_event_info info = placed(rtl_api_place_of(trace, op, 0), op->correlation);
    info.kind = kinds[op->kind];
    info.name = rtl_trace_text(trace, op->name);
    info.start_ns = op->start_ns;
    info.end_ns = op->end_ns;
    if (op->flags & RTL_OP_HAS_BYTES)
        info.bytes = (int64_t)op->bytes;
    for (size_t axis = 0; axis < RTL_COUNT(info.grid); axis++) {
        info.grid[axis] = (int64_t)trace->shapes.items[op->shape].grid[axis];
        info.workgroup[axis] = trace->shapes.items[op->shape].workgroup[axis];
    }
    return info;
}

bool rtl_read_event(const struct rtl_events *events, size_t index, struct rtl_event_info *info,
                    size_t size)
{
    if (!RTL_API_GIVEN(events && info) ||
        !RTL_API_EXPECT(index < events->order.count, "there is no such event"))
        return false;
    const struct rtl_trace *trace = events->trace;
    size_t place = events->order.items[index].index, slices = events->slice_count;
    const struct rtl_event_info known = place < slices
                                            ? describe_slice(trace, &trace->slices.items[place])
                                            : describe_op(trace, &trace->ops.items[place - slices]);
    rtl_api_give(info, size, &known, sizeof known);
    return true;
}

const char *rtl_event_args(struct rtl_events *events, size_t index)
{
    if (!RTL_API_GIVEN(events) ||
        !RTL_API_EXPECT(index < events->order.count, "there is no such event"))
        return NULL;
    const struct rtl_trace *trace = events->trace;
    size_t place = events->order.items[index].index, slices = events->slice_count;
    const struct rtl_arg *args =
        place < slices ? trace->slices.items[place].args : trace->ops.items[place - slices].args;
    size_t count = place < slices ? trace->slices.items[place].arg_count
                                  : trace->ops.items[place - slices].arg_count;
    rtl_arena_free(&events->last_args);
    locale_t previous = rtl_api_enter();
    const char *json = rtl_api_json_of_args(&events->last_args, trace, args, count);
    rtl_api_leave(previous);
    return RTL_API_EXPECT(json, "out of memory") ? json : NULL;
}
