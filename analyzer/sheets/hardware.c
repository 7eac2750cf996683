/* What only the hardware or the runtime can tell: counters, and memory in use. */
#include "model/fields.h"
#include "model/memory.h"
#include "sheets/sheet.h"

#include <stdlib.h>

static const struct rtl_column counter_columns[] = {
    {"kernel", RTL_COL_TEXT, "its name"},
    {"counter", RTL_COL_TEXT, "a hardware counter, summed over the instances of its block"},
    {"dispatches", RTL_COL_INTEGER, "those for which it was collected"},
    {"sum", RTL_COL_REAL, "over them"},
    {"mean", RTL_COL_REAL, "for one dispatch"},
    {"min", RTL_COL_REAL, "likewise"},
    {"max", RTL_COL_REAL, "likewise"},
    {"kernel_time_us", RTL_COL_US, "the time of those dispatches, while they were counted"},
};

struct counted {
    rtl_str kernel, counter;
    int64_t dispatches, time_ns;
    double sum, min, max;
    const char *counter_text;
};

static bool has_counters(const struct rtl_sheet_input *input)
{
    return !input->options->compat && input->contents.has_counters;
}

static int longest_first(const void *left, const void *right)
{
    const struct counted *a = left, *b = right;
    return a->time_ns != b->time_ns ? RTL_ORDER(b->time_ns, a->time_ns)
           : a->kernel != b->kernel ? RTL_ORDER(a->kernel, b->kernel)
                                    : strcmp(a->counter_text, b->counter_text);
}

static void count_value(struct counted *row, const struct rtl_op *op, double value)
{
    row->dispatches++;
    row->time_ns = rtl_add_capped(row->time_ns, op->end_ns - op->start_ns);
    row->sum += value;
    row->min = RTL_MIN(row->min, value);
    row->max = RTL_MAX(row->max, value);
}

struct counting {
    struct rtl_trace *trace;
    RTL_ARRAY(struct counted) rows;
    struct rtl_map places;
};

static void count_op(void *context, const struct rtl_op *op)
{
    struct counting *counting = context;
    for (size_t at = 0; at < op->arg_count; at++) {
        const struct rtl_arg *arg = &op->args[at];
        double value;
        if (!rtl_counter_value(counting->trace, arg, &value))
            continue;
        uint64_t *place = rtl_map_at(&counting->places, rtl_map_pair(op->name, arg->key));
        if (place && !*place &&
            RTL_PUSH(&counting->rows,
                     (struct counted){op->name, arg->key, .min = value, .max = value}))
            *place = counting->rows.count;
        if (place && *place && counting->rows.items)
            count_value(&counting->rows.items[*place - 1], op, value);
        else
            counting->trace->out_of_memory = true;
    }
}

static bool fill_counters(struct rtl_sheet_input *input, struct rtl_table *table,
                          struct rtl_error *err)
{
    const struct rtl_trace *trace = input->trace;
    struct counting counting = {.trace = input->trace};
    const bool ok = rtl_sheet_scan_ops(input, RTL_DETAIL_LAUNCH, count_op, &counting, err);
    for (size_t i = 0; i < counting.rows.count; i++)
        counting.rows.items[i].counter_text = rtl_trace_text(trace, counting.rows.items[i].counter);
    RTL_SORT(&counting.rows, longest_first);
    for (size_t i = 0; i < counting.rows.count; i++) {
        const struct counted *row = &counting.rows.items[i];
        rtl_table_text(table, rtl_trace_text(trace, row->kernel));
        rtl_table_text(table, row->counter_text);
        rtl_table_integer(table, row->dispatches);
        rtl_table_real(table, row->sum);
        rtl_table_real(table, row->sum / (double)row->dispatches);
        rtl_table_real(table, row->min);
        rtl_table_real(table, row->max);
        rtl_table_integer(table, row->time_ns);
    }
    free(counting.rows.items);
    rtl_map_free(&counting.places);
    return ok;
}

const struct rtl_sheet rtl_sheet_counters = {
    .name = "kernel_counters",
    .need = RTL_NEEDS_NOTHING,
    RTL_COLUMNS(counter_columns),
    .wanted = has_counters,
    .scans = true,
    .fill = fill_counters,
};

static const struct rtl_column memory_columns[] = {
    {"gpu", RTL_COL_INTEGER, "its number"},
    {"peak_bytes", RTL_COL_INTEGER, "the most that the traced processes held on it at once"},
    {"time_ns", RTL_COL_NS, "when, on the trace's clock"},
};

static bool has_allocations(const struct rtl_sheet_input *input)
{
    return !input->options->compat && input->contents.has_allocations;
}

static bool fill_memory(struct rtl_sheet_input *input, struct rtl_table *table,
                        struct rtl_error *err)
{
    struct rtl_memory_peaks peaks = {0};
    const bool ok = rtl_find_memory_peaks(input->trace, &peaks, err);
    for (size_t i = 0; i < peaks.count; i++) {
        rtl_table_integer(table, input->trace->gpus.items[peaks.items[i].gpu].id);
        rtl_table_integer(table, peaks.items[i].bytes);
        rtl_table_integer(table, peaks.items[i].time_ns);
    }
    free(peaks.items);
    return ok;
}

const struct rtl_sheet rtl_sheet_memory = {
    .name = "memory_peak",
    .need = RTL_NEEDS_NOTHING,
    RTL_COLUMNS(memory_columns),
    .wanted = has_allocations,
    .scans = true,
    .fill = fill_memory,
};
