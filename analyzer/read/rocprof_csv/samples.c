/* The files of PC sampling, with a sample on each row. */
#include "read/rocprof_csv/table.h"

#include "read/common/flaws.h"
#include "read/common/pc_samples.h"

static rtl_str text_in(const struct csv_table *table, int column)
{
    return rtl_trace_intern_span(
        table->run->trace, rtl_span_trim(rtl_csv_unguarded(rtl_csv_cell(&table->csv, column))));
}

bool rtl_csv_index_dispatches(struct csv_run *run, struct rtl_error *err)
{
    const struct rtl_trace *trace = run->trace;
    for (; run->indexed_ops < trace->ops.count; run->indexed_ops++)
        if (!rtl_map_put(&run->dispatches, trace->ops.items[run->indexed_ops].dispatch_id,
                         run->indexed_ops + 1))
            return rtl_fail_memory(err);
    return true;
}

static bool chain_unnumbered(struct csv_run *run)
{
    const struct rtl_trace *trace = run->trace;
    if (!(run->next_unnumbered = calloc(trace->ops.count + 1, sizeof *run->next_unnumbered)))
        return false;
    for (size_t place = trace->ops.count; place; place--) {
        const struct rtl_op *op = &trace->ops.items[place - 1];
        if (op->kind != RTL_OP_KERNEL || op->dispatch_id)
            continue;
        run->next_unnumbered[place] = rtl_map_get(&run->first_unnumbered, op->correlation);
        if (!rtl_map_put(&run->first_unnumbered, op->correlation, place))
            return false;
    }
    return true;
}

bool rtl_csv_number_kernel(struct csv_run *run, const struct rtl_attrs *attrs, size_t *place,
                           struct rtl_error *err)
{
    const uint64_t correlation = (uint64_t)rtl_attr_or(attrs, RTL_ATTR_CORRELATION, 0),
                   dispatch = (uint64_t)rtl_attr_or(attrs, RTL_ATTR_DISPATCH, 0);
    if (!run->next_unnumbered && !chain_unnumbered(run))
        return rtl_fail_memory(err);
    if (!(*place = correlation ? rtl_map_get(&run->first_unnumbered, correlation) : 0))
        return true;
    run->trace->ops.items[*place - 1].dispatch_id = dispatch;
    return (rtl_map_put(&run->first_unnumbered, correlation, run->next_unnumbered[*place]) &&
            rtl_map_put(&run->dispatches, dispatch, *place)) ||
           rtl_fail_memory(err);
}

bool rtl_csv_read_samples(struct csv_table *table, struct rtl_error *err)
{
    struct rtl_csv *csv = &table->csv;
    struct rtl_trace *trace = table->run->trace;
    const int time = rtl_csv_column(csv, "Sample_Timestamp"),
              dispatch = rtl_csv_column(csv, "Dispatch_Id"),
              instruction = rtl_csv_column(csv, "Instruction"),
              comment = rtl_csv_column(csv, "Instruction_Comment"),
              issued = rtl_csv_column(csv, "Wave_Issued_Instruction"),
              type = rtl_csv_column(csv, "Instruction_Type"),
              stall = rtl_csv_column(csv, "Stall_Reason"), mask = rtl_csv_column(csv, "Exec_Mask"),
              waves = rtl_csv_column(csv, "Wave_Count");
    bool ok = true;
    csv->text_column = instruction;
    while (rtl_csv_next_row(table, &ok, err)) {
        if (rtl_csv_kind(csv) == CSV_SAMPLES || rtl_csv_drop_summing_row(table, instruction))
            continue;
        int64_t time_ns;
        if (rtl_csv_integer(csv, time, &time_ns) > RTL_CSV_DIGITS_LOST) {
            rtl_trace_count_flaw(trace, &rtl_flaw_missing_time, 1);
            continue;
        }
        struct rtl_hot_spot spot = {.instruction = text_in(table, instruction),
                                    .type = rtl_pc_word(trace, rtl_csv_cell(csv, type)),
                                    .reason = rtl_pc_word(trace, rtl_csv_cell(csv, stall)),
                                    .address = RTL_UNKNOWN};
        if (!rtl_span_starts(rtl_csv_cell(csv, comment), "Unrecognized code object"))
            spot.source = text_in(table, comment);
        spot.issue = rtl_pc_issue(rtl_csv_integer_or(csv, issued, spot.reason ? 0 : RTL_UNKNOWN));
        rtl_trace_add_pc_sample(
            trace,
            &(struct rtl_pc_sample){time_ns,
                                    {(uint64_t)rtl_csv_integer_or(csv, dispatch, 0), RTL_UNKNOWN},
                                    rtl_pc_exec_mask(rtl_csv_cell(csv, mask)),
                                    rtl_trace_hot_spot(trace, &spot),
                                    .waves = (uint16_t)rtl_csv_integer_or(csv, waves, 0)});
    }
    return ok;
}
