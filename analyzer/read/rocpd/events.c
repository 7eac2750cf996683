/* The tables of kernels, copies, calls and counter values. */
#include "model/memory.h"
#include "read/common/allocations.h"
#include "read/common/flaws.h"
#include "read/rocpd/rocpd.h"

#include <math.h>

enum { EVENT = ROCPD_ID + 1, NAME, THIRD, FOURTH };

/* NULL if the row has none. */
static struct rocpd_event *event_of(struct rocpd_reader *reader, sqlite3_stmt *row)
{
    size_t place = rtl_rocpd_find(reader, &reader->event_places, row, EVENT);
    return place ? &reader->events.items[place - 1] : NULL;
}

static rtl_str string_in(struct rocpd_reader *reader, sqlite3_stmt *row, int column)
{
    return rtl_rocpd_text(reader, (rtl_str)rtl_rocpd_find(reader, &reader->strings, row, column));
}

static bool add_op(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                   struct rtl_op *op, struct rtl_error *err)
{
    struct rtl_trace *trace = reader->trace;
    struct rocpd_event *event = event_of(reader, row);
    size_t before = trace->ops.count;
    rtl_rocpd_locate(reader, row, true, attrs);
    /* A copy's GPU follows from its two ends, whichever its track names. */
    if (op->kind != RTL_OP_KERNEL)
        attrs->known &= ~((uint64_t)1 << RTL_ATTR_AGENT);
    rtl_attrs_fill_op(attrs, &reader->agents, trace, op);
    op->correlation = event ? event->correlation : 0;
    op->range = string_in(reader, row, THIRD);
    if (!rtl_trace_add_op(trace, op, err))
        return false;
    if (event && trace->ops.count > before)
        event->op = trace->ops.count;
    return true;
}

static bool read_dispatch(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                          struct rtl_error *err)
{
    size_t place = rtl_rocpd_find(reader, &reader->symbol_places, row, NAME);
    struct rtl_op op = {.kind = RTL_OP_KERNEL};
    if (place) {
        const struct rocpd_symbol *symbol = &reader->symbols.items[place - 1];
        op.spelling = rtl_rocpd_text(reader, symbol->name);
        rtl_attrs_set(attrs, RTL_ATTR_VGPR, symbol->vgpr);
        rtl_attrs_set(attrs, RTL_ATTR_AGPR, symbol->agpr);
        rtl_attrs_set(attrs, RTL_ATTR_SGPR, symbol->sgpr);
    } else {
        op.spelling =
            rtl_numbered_name(reader->trace, RTL_NAMELESS_KERNEL, sqlite3_column_int64(row, NAME));
        rtl_trace_count_flaw(reader->trace, &rtl_flaw_nameless_kernel, 1);
    }
    return add_op(reader, row, attrs, &op, err);
}

static bool read_copy(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                      struct rtl_error *err)
{
    struct rtl_op op = {.spelling = string_in(reader, row, NAME)};
    op.kind = rtl_op_kind_in_role(RTL_ROLE_COPY, rtl_trace_span(reader->trace, op.spelling));
    return add_op(reader, row, attrs, &op, err);
}

static enum rtl_role role_of(struct rocpd_reader *reader, const struct rocpd_event *event)
{
    if (!event)
        return RTL_ROLE_NONE;
    if (event->category != reader->last_category) {
        reader->last_category = event->category;
        reader->last_role =
            rtl_role_of_category(rtl_span_of(rtl_strtab_text(&reader->texts, event->category)));
    }
    return reader->last_role;
}

static bool add_slice(struct rocpd_reader *reader, struct rocpd_event *event, rtl_str name,
                      const struct rtl_attrs *attrs, struct rtl_error *err)
{
    struct rtl_trace *trace = reader->trace;
    struct rtl_slice slice = {.name = event && event->message ? event->message : name,
                              .category = event ? rtl_rocpd_text(reader, event->category) : 0};
    size_t before = trace->slices.count;
    slice.name = slice.name ? slice.name : slice.category;
    rtl_attrs_fill_slice(attrs, role_of(reader, event), trace, &slice);
    slice.correlation = event ? event->correlation : 0;
    if (!rtl_trace_add_slice(trace, &slice, err))
        return false;
    if (trace->slices.count == before)
        return true;
    if (event)
        event->slice = trace->slices.count;
    return !event || !event->parent ||
           rtl_late_args_add(&reader->slice_args, before,
                             rtl_integer_arg(rtl_trace_string(trace, "ancestor_id"), event->parent),
                             err);
}

static bool read_region(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                        struct rtl_error *err)
{
    rtl_rocpd_locate(reader, row, false, attrs);
    return add_slice(reader, event_of(reader, row), string_in(reader, row, NAME), attrs, err);
}

static bool read_allocation(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                            struct rtl_error *err)
{
    struct rtl_trace *trace = reader->trace;
    struct rtl_arg args[RTL_MOST_ALLOCATION_ARGS];
    const size_t slice = trace->slices.count;
    const struct rtl_span type = rtl_row_text(row, NAME), level = rtl_row_text(row, FOURTH);
    const bool frees = rtl_span_is(type, "FREE");
    const int operation = !rtl_span_is(level, "SCRATCH")
                              ? (frees ? RTL_FREE : RTL_ALLOCATE) + rtl_span_is(level, "VIRTUAL")
                          : rtl_span_is(type, "RECLAIM") ? RTL_SCRATCH_RECLAIM
                                                         : RTL_SCRATCH_ALLOCATE + frees;
    rtl_rocpd_locate(reader, row, true, attrs);
    bool ok = add_slice(reader, event_of(reader, row),
                        rtl_trace_string(trace, rtl_memory_operation_names[operation]), attrs, err);
    const size_t count =
        rtl_allocation_args(trace, &reader->agents, attrs, rtl_row_text(row, THIRD), args);
    for (size_t i = 0; ok && slice < trace->slices.count && i < count; i++)
        ok = rtl_late_args_add(&reader->slice_args, slice, args[i], err);
    return ok;
}

/* A mark or a call that took no time, or else the moment of some counters' values. */
static bool read_sample(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                        struct rtl_error *err)
{
    struct rocpd_event *event = event_of(reader, row);
    rtl_rocpd_locate(reader, row, false, attrs);
    if (!event)
        return true;
    if (role_of(reader, event) == RTL_ROLE_NONE) {
        event->is_sample = true;
        event->sample_ns = rtl_attr_or(attrs, RTL_ATTR_START, RTL_UNKNOWN);
        event->sample_pid = rtl_attr_or(attrs, RTL_ATTR_PID, RTL_UNKNOWN);
        return true;
    }
    return add_slice(reader, event, string_in(reader, row, NAME), attrs, err);
}

static bool read_arg(struct rocpd_reader *reader, sqlite3_stmt *row, struct rtl_attrs *attrs,
                     struct rtl_error *err)
{
    const struct rocpd_event *event = event_of(reader, row);
    (void)attrs;
    if (!event || !event->slice)
        return true;
    rtl_str key = rtl_row_string(reader->trace, row, NAME);
    struct rtl_span value = rtl_row_text(row, THIRD);
    return rtl_late_args_add(&reader->slice_args, event->slice - 1,
                             rtl_text_arg(reader->trace, key, value.data, value.size), err);
}

static bool read_counter_value(struct rocpd_reader *reader, sqlite3_stmt *row,
                               struct rtl_attrs *attrs, struct rtl_error *err)
{
    struct rtl_trace *trace = reader->trace;
    const struct rocpd_event *event = event_of(reader, row);
    size_t place = rtl_rocpd_find(reader, &reader->counter_places, row, NAME);
    double value = sqlite3_column_double(row, THIRD);
    (void)attrs;
    if (!event || !place || !isfinite(value))
        return true;
    const struct rocpd_counter *known = &reader->counters.items[place - 1];
    struct rtl_counter counter = {.name = rtl_rocpd_text(reader, known->name)};
    if (event->op)
        return rtl_late_args_add(&reader->op_args, event->op - 1,
                                 rtl_counter_arg(counter.name, value), err);
    if (!event->is_sample)
        return true;
    counter.unit = rtl_rocpd_text(reader, known->unit);
    counter.gpu = rtl_agents_gpu(&reader->agents, trace, known->agent);
    counter.process = counter.gpu ? 0 : rtl_trace_process(trace, event->sample_pid);
    const struct rtl_sample sample = {event->sample_ns, value, rtl_trace_counter(trace, &counter)};
    return rtl_trace_add_sample(trace, &sample, err);
}

#define INTERVAL                                                             \
    {"pid", RTL_ATTR_PID}, {"tid", RTL_ATTR_TID}, {"start", RTL_ATTR_START}, \
    {                                                                        \
        "end", RTL_ATTR_END                                                  \
    }

const struct rocpd_table rtl_rocpd_event_tables[] = {
    {"kernel_dispatch",
     ROCPD_COLUMNS({.name = "event_id"}, {.name = "kernel_id"}, {.name = "region_name_id"},
                   INTERVAL, {"agent_id", RTL_ATTR_AGENT}, {"dispatch_id", RTL_ATTR_DISPATCH},
                   {"queue_id", RTL_ATTR_QUEUE}, {"stream_id", RTL_ATTR_STREAM},
                   {"private_segment_size", RTL_ATTR_SCRATCH}, {"group_segment_size", RTL_ATTR_LDS},
                   {"workgroup_size_x", RTL_ATTR_WORKGROUP},
                   {"workgroup_size_y", RTL_ATTR_WORKGROUP_Y},
                   {"workgroup_size_z", RTL_ATTR_WORKGROUP_Z}, {"grid_size_x", RTL_ATTR_GRID},
                   {"grid_size_y", RTL_ATTR_GRID_Y}, {"grid_size_z", RTL_ATTR_GRID_Z}),
     read_dispatch},
    {"memory_copy",
     ROCPD_COLUMNS({.name = "event_id"}, {.name = "name_id"}, {.name = "region_name_id"}, INTERVAL,
                   {"src_agent_id", RTL_ATTR_FROM_AGENT}, {"dst_agent_id", RTL_ATTR_TO_AGENT},
                   {"size", RTL_ATTR_BYTES}, {"stream_id", RTL_ATTR_STREAM}),
     read_copy},
    {"region", ROCPD_COLUMNS({.name = "event_id"}, {.name = "name_id"}, INTERVAL), read_region},
    {"memory_allocate",
     ROCPD_COLUMNS({.name = "event_id"}, {.name = "type"}, {.name = "address"}, {.name = "level"},
                   INTERVAL, {"size", RTL_ATTR_BYTES}, {"agent_id", RTL_ATTR_AGENT}),
     read_allocation},
    {"sample",
     ROCPD_COLUMNS({.name = "event_id"}, {.name = "name_id"}, {"timestamp", RTL_ATTR_START},
                   {"timestamp", RTL_ATTR_END}),
     read_sample},
    {"arg", ROCPD_COLUMNS({.name = "event_id"}, {.name = "name"}, {.name = "value"}), read_arg},
    {"pmc_event", ROCPD_COLUMNS({.name = "event_id"}, {.name = "pmc_id"}, {.name = "value"}),
     read_counter_value},
    {0},
};
