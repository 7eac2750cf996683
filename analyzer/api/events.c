/* The public functions of rtl/events.h. */
#include "rtl/events.h"

#include "api/api.h"
#include "model/event_columns.h"
#include "model/links.h"
#include "model/scan.h"

struct rtl_events {
    struct rtl_trace *trace;
    size_t slice_count, count;
    struct rtl_keyed *order;
    struct rtl_arena last_args;
};

struct rtl_events *rtl_open_events(struct rtl_trace *trace)
{
    struct rtl_error *err = rtl_api_error();
    struct rtl_events *events = RTL_API_GIVEN(trace) ? rtl_api_allocate(sizeof *events) : NULL;
    if (!events)
        return NULL;
    events->trace = trace;
    locale_t previous = rtl_api_enter();
    bool ok = rtl_trace_load(trace, err) && rtl_link_launches(trace, err) &&
              ((events->order = rtl_events_by_start(trace)) || rtl_fail_memory(err));
    events->slice_count = trace->slices.count;
    events->count = trace->slices.count + trace->ops.count;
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
    free(events->order);
    rtl_arena_free(&events->last_args);
    free(events);
}

size_t rtl_event_count(const struct rtl_events *events)
{
    return events ? events->count : 0;
}

bool rtl_read_event(const struct rtl_events *events, size_t index, struct rtl_event_info *info,
                    size_t size)
{
    if (!RTL_API_GIVEN(events && info) ||
        !RTL_API_EXPECT(index < events->count, "there is no such event"))
        return false;
    const struct rtl_event_info known = rtl_event_row(events->trace, events->order[index].index);
    rtl_api_give(info, size, &known, sizeof known);
    return true;
}

const char *rtl_event_args(struct rtl_events *events, size_t index)
{
    if (!RTL_API_GIVEN(events) || !RTL_API_EXPECT(index < events->count, "there is no such event"))
        return NULL;
    const struct rtl_trace *trace = events->trace;
    size_t place = events->order[index].index, slices = events->slice_count;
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
