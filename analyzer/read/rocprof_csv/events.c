/* The files with a kernel, a copy or a call on each row. */
#include "read/common/allocations.h"
#include "read/common/flaws.h"
#include "read/rocprof_csv/table.h"
#include "text/letters.h"

#include <inttypes.h>

#define SIXTEEN_DIGITS 1000000000000000

enum { ENOUGH_ROUND_TIMES = 8 };

static const struct rtl_flaw unreadable_cell = {
    "unreadable_cell", "cells that should hold a number and do not, now taken as empty", false};

/* Columns that are neither attributes nor, as any other in rocprof's files, hardware counters. */
static const char not_counters[] = "Index|Kind|Domain|Operation|Kernel_Name|Kernel_Id|queue-index|"
                                   "Wave_Size|fbar|sig|obj|CompleteNs";

struct column {
    int column;
    enum rtl_attr attr;
    rtl_str counter;
};

struct event_reader {
    struct csv_table *table;
    RTL_ARRAY(struct column) cells;
    int name, other_name, category, counter_name, counter_value, index, address, details;
    rtl_str last_category;
    enum rtl_role last_role;

    uint64_t rows, first_bad_line, long_times;
    bool rounded, uses_fifteenth_digit, uses_later_digits;
};

static bool find_columns(struct event_reader *reader, struct rtl_error *err)
{
    struct rtl_csv *csv = &reader->table->csv;
    bool has_counters = reader->table->kind == CSV_KERNELS && rtl_csv_tool(csv) != CSV_ROCPROFV3;
    uint64_t found = 0;
    if (!RTL_RESERVE(&reader->cells, csv->column_count + 1))
        return rtl_fail_memory(err);
    for (size_t i = 0; i < csv->column_count; i++) {
        enum rtl_attr attr = rtl_attr_named(csv->cells[i]);
        bool is_counter = attr == RTL_ATTR_NONE && has_counters && csv->cells[i].size &&
                          !rtl_letters_match(csv->cells[i], not_counters);
        if (is_counter ||
            (attr != RTL_ATTR_NONE && attr != RTL_ATTR_DURATION && !(found >> attr & 1)))
            reader->cells.items[reader->cells.count++] = (struct column){
                (int)i, attr,
                is_counter ? rtl_trace_intern_span(reader->table->run->trace, csv->cells[i]) : 0};
        found |= (uint64_t)1 << attr;
    }
    reader->name = rtl_csv_column(csv, "Kernel_Name|Function|Direction|Operation");
    reader->other_name = rtl_csv_column(csv, "Operation");
    reader->category = rtl_csv_column(csv, "Domain|Kind");
    reader->counter_name = rtl_csv_column(csv, "Counter_Name");
    reader->counter_value = rtl_csv_column(csv, "Counter_Value");
    reader->index = rtl_csv_column(csv, "Index");
    reader->address = rtl_csv_column(csv, "Address");
    reader->details = rtl_csv_column(csv, "Details");
    csv->text_column = reader->name;
    if ((found >> RTL_ATTR_START & 1) && (found >> RTL_ATTR_END & 1))
        return true;
    /* Counters can still join the kernels of another file. */
    if (reader->table->kind == CSV_COUNTERS && reader->table->run->trace->ops.count)
        return true;
    if (rtl_csv_tool(csv) == CSV_ROCPROF)
        return rtl_fail(err, "has no BeginNs and EndNs columns; run rocprof with --timestamp on");
    return rtl_fail(err, "has no %s_Timestamp column; give the trace's CSV as rocprof wrote it",
                    found >> RTL_ATTR_START & 1 ? "End" : "Start");
}

static bool take_time(struct event_reader *reader, int column, enum rtl_csv_number form,
                      int64_t value, struct rtl_error *err)
{
    struct rtl_csv *csv = &reader->table->csv;
    if (form == RTL_CSV_DIGITS_LOST && value >= 100000000000)
        return rtl_fail(err,
                        "line %" PRIu64 ": the time %.*s has lost its digits, as when a "
                        "spreadsheet saves it; use the file as rocprof wrote it",
                        csv->line, RTL_SPAN_ARGS(rtl_csv_cell(csv, column)));
    reader->rounded |= form == RTL_CSV_ROUNDED;
    if (value >= SIXTEEN_DIGITS) {
        int64_t unit = 10; /* of the fifteenth digit */
        while (value / unit >= SIXTEEN_DIGITS)
            unit *= 10;
        reader->long_times++;
        reader->uses_later_digits |= value % unit != 0;
        reader->uses_fifteenth_digit |= value / unit % 10 != 0;
    }
    return true;
}

static bool read_attrs(struct event_reader *reader, struct rtl_attrs *attrs, int64_t *unreadable,
                       struct rtl_error *err)
{
    struct rtl_csv *csv = &reader->table->csv;
    attrs->known = 0;
    for (size_t i = 0; i < reader->cells.count; i++) {
        enum rtl_attr attr = reader->cells.items[i].attr;
        int column = reader->cells.items[i].column;
        int64_t value;
        if (attr == RTL_ATTR_NONE)
            continue;
        enum rtl_csv_number form = rtl_csv_integer(csv, column, &value);
        if (form == RTL_CSV_NOT_A_NUMBER)
            *unreadable += !rtl_attrs_parse(attrs, attr, rtl_csv_cell(csv, column));
        if (form > RTL_CSV_DIGITS_LOST)
            continue;
        if ((attr == RTL_ATTR_START || attr == RTL_ATTR_END) &&
            !take_time(reader, column, form, value, err))
            return false;
        rtl_attrs_set(attrs, attr, value);
    }
    return true;
}

static bool is_header_again(const struct event_reader *reader)
{
    return rtl_csv_kind(&reader->table->csv) == reader->table->kind;
}

static bool add_counter(struct event_reader *reader, size_t op, rtl_str name, int column,
                        struct rtl_error *err)
{
    double value;
    struct csv_run *run = reader->table->run;
    /* In a wide file, a counter that two passes had has two columns. */
    if (reader->table->kind != CSV_COUNTERS)
        run->counters.pass = column;
    if (rtl_csv_real(&reader->table->csv, column, &value))
        return rtl_late_args_add(&run->counters, op, rtl_counter_arg(name, value), err);
    /* A column beside rocprof's own may as well be someone's notes. */
    if (reader->table->kind == CSV_COUNTERS)
        rtl_trace_count_flaw(run->trace, &unreadable_cell, 1);
    return true;
}

static bool add_op(struct event_reader *reader, enum rtl_role role, struct rtl_attrs *attrs,
                   struct rtl_error *err)
{
    struct rtl_csv *csv = &reader->table->csv;
    struct csv_run *run = reader->table->run;
    struct rtl_span name = rtl_span_trim(rtl_csv_name(csv, reader->name));
    if (name.size == 0)
        name = rtl_csv_cell(csv, reader->other_name);
    struct rtl_op op = {.kind = rtl_op_kind_in_role(role, name),
                        .spelling = rtl_trace_intern_span(run->trace, name)};
    const uint64_t *pid = rtl_map_find(&run->pids, (uint64_t)rtl_attr_or(attrs, RTL_ATTR_TID, -1));
    if (pid)
        rtl_attrs_default(attrs, RTL_ATTR_PID, (int64_t)*pid);
    if (op.kind == RTL_OP_KERNEL && !op.spelling) {
        op.spelling = rtl_trace_string(run->trace, RTL_NAMELESS_KERNEL);
        rtl_trace_count_flaw(run->trace, &rtl_flaw_nameless_kernel, 1);
    }
    rtl_attrs_default(attrs, RTL_ATTR_DISPATCH,
                      rtl_csv_integer_or(csv, reader->index, RTL_UNKNOWN));
    rtl_attrs_fill_op(attrs, &run->agents, run->trace, &op);
    run->kinds_with_events |= 1U << (op.kind == RTL_OP_KERNEL ? RTL_TOTAL_KERNEL : RTL_TOTAL_COPY);
    size_t index = run->trace->ops.count;
    bool ok = rtl_trace_add_op(run->trace, &op, err);
    for (size_t i = 0; ok && index < run->trace->ops.count && i < reader->cells.count; i++)
        if (reader->cells.items[i].counter)
            ok = add_counter(reader, index, reader->cells.items[i].counter,
                             reader->cells.items[i].column, err);
    return ok;
}

static bool add_counted(struct event_reader *reader, struct rtl_attrs *attrs, struct rtl_error *err)
{
    struct csv_run *run = reader->table->run;
    struct rtl_trace *trace = run->trace;
    if (!rtl_csv_index_dispatches(run, err))
        return false;
    int64_t dispatch = rtl_attr_or(attrs, RTL_ATTR_DISPATCH, 0);
    size_t place = rtl_map_get(&run->dispatches, (uint64_t)dispatch);
    if (!place && dispatch && !rtl_attrs_have(attrs, RTL_ATTR_START) &&
        !rtl_csv_number_kernel(run, attrs, &place, err))
        return false;
    /* Without its id, a dispatch is told from the one before by its time. */
    if (place && !dispatch &&
        trace->ops.items[place - 1].start_ns != rtl_attr_or(attrs, RTL_ATTR_START, 0))
        place = 0;
    if (!place && !add_op(reader, RTL_ROLE_KERNEL, attrs, err))
        return false;
    if (!place && trace->ops.count > run->indexed_ops)
        place = trace->ops.count;
    rtl_str name =
        rtl_trace_intern_span(trace, rtl_csv_cell(&reader->table->csv, reader->counter_name));
    run->counters.pass = rtl_attr_or(attrs, RTL_ATTR_START, 0);
    return !place || add_counter(reader, place - 1, name, reader->counter_value, err);
}

static bool add_slice(struct event_reader *reader, enum rtl_role role,
                      const struct rtl_attrs *attrs, struct rtl_error *err)
{
    struct csv_run *run = reader->table->run;
    struct rtl_trace *trace = run->trace;
    struct rtl_slice slice = {
        .name = rtl_trace_intern_span(trace, rtl_csv_name(&reader->table->csv, reader->name)),
        .category = reader->last_category};
    if (role == RTL_ROLE_NONE && !slice.category &&
        rtl_domain_of_name(rtl_trace_span(trace, slice.name)) != RTL_DOMAIN_OTHER)
        role = RTL_ROLE_CALL;
    struct rtl_arg args[RTL_MOST_ALLOCATION_ARGS + 1];
    const struct rtl_span details = rtl_csv_cell(&reader->table->csv, reader->details);
    size_t count =
        reader->table->kind == CSV_OPERATIONS
            ? rtl_allocation_args(trace, &run->agents, attrs,
                                  rtl_csv_cell(&reader->table->csv, reader->address), args)
            : 0;
    if (details.size)
        args[count++] =
            rtl_text_arg(trace, rtl_trace_string(trace, "args"), details.data, details.size);
    slice.args = rtl_trace_args(trace, args, count);
    slice.arg_count = slice.args ? (uint16_t)count : 0;
    rtl_attrs_fill_slice(attrs, role, trace, &slice);
    run->kinds_with_events |= role == RTL_ROLE_CALL ? 1U << RTL_TOTAL_CALL : 0;
    if (rtl_attrs_have(attrs, RTL_ATTR_PID) && rtl_attrs_have(attrs, RTL_ATTR_TID) &&
        !rtl_map_put(&run->pids, (uint64_t)attrs->values[RTL_ATTR_TID],
                     (uint64_t)attrs->values[RTL_ATTR_PID]))
        return rtl_fail_memory(err);
    return rtl_trace_add_slice(trace, &slice, err);
}

static bool add_event(struct event_reader *reader, struct rtl_attrs *attrs, struct rtl_error *err)
{
    struct rtl_trace *trace = reader->table->run->trace;
    enum csv_kind kind = reader->table->kind;
    if (kind == CSV_COUNTERS)
        return add_counted(reader, attrs, err);
    if (kind == CSV_KERNELS || kind == CSV_COPIES)
        return add_op(reader, kind == CSV_KERNELS ? RTL_ROLE_KERNEL : RTL_ROLE_COPY, attrs, err);
    struct rtl_span category = rtl_csv_cell(&reader->table->csv, reader->category);
    if (!rtl_span_equal(category, rtl_trace_span(trace, reader->last_category))) {
        reader->last_category = rtl_trace_intern_span(trace, category);
        reader->last_role = rtl_role_of_category(category);
    }
    return reader->last_role >= RTL_ROLE_KERNEL ? add_op(reader, reader->last_role, attrs, err)
                                                : add_slice(reader, reader->last_role, attrs, err);
}

static bool read_row(struct event_reader *reader, struct rtl_error *err)
{
    struct rtl_csv *csv = &reader->table->csv;
    struct rtl_trace *trace = reader->table->run->trace;
    struct rtl_attrs attrs;
    int64_t unreadable = 0;
    if (rtl_csv_drop_summing_row(reader->table, reader->name))
        return true;
    if (!read_attrs(reader, &attrs, &unreadable, err))
        return false;
    bool has_times = rtl_attrs_have(&attrs, RTL_ATTR_START) && rtl_attrs_have(&attrs, RTL_ATTR_END);
    if (has_times ||
        (reader->table->kind == CSV_COUNTERS && rtl_attrs_have(&attrs, RTL_ATTR_DISPATCH))) {
        reader->rows++;
        if (unreadable)
            rtl_trace_count_flaw(trace, &unreadable_cell, unreadable);
        return add_event(reader, &attrs, err);
    }
    if (!is_header_again(reader)) {
        reader->first_bad_line = reader->first_bad_line ? reader->first_bad_line : csv->line;
        rtl_trace_count_flaw(trace, &rtl_flaw_missing_time, 1);
    }
    return true;
}

bool rtl_csv_read_events(struct csv_table *table, struct rtl_error *err)
{
    struct event_reader reader = {.table = table};
    struct rtl_trace *trace = table->run->trace;
    bool ok = find_columns(&reader, err);
    while (rtl_csv_next_row(table, &ok, err))
        ok = read_row(&reader, err);
    free(reader.cells.items);
    if (ok && reader.first_bad_line && reader.rows == 0)
        return rtl_fail(err, "line %" PRIu64 ": no row has whole nanoseconds as its start and end",
                        reader.first_bad_line);
    /* A spreadsheet keeps fifteen digits of a number, and shows zeros for the rest. */
    if (reader.rounded || (reader.long_times >= ENOUGH_ROUND_TIMES && reader.uses_fifteenth_digit &&
                           !reader.uses_later_digits))
        rtl_trace_warn(trace, "the times seem to have lost their last digits in a spreadsheet, so "
                              "durations may be slightly off");
    return ok;
}
