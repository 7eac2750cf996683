/* The sheet `events`: one row for each event, by start. */
#include "model/event_columns.h"
#include "sheets/sheet.h"

static void add_row(struct rtl_table *table, const struct rtl_event_info *row)
{
    for (const struct rtl_event_column *each = rtl_event_columns; each->column.name; each++) {
        const void *member = (const char *)row + each->offset;
        if (each->column.type == RTL_COL_TEXT)
            rtl_table_text_or_empty(table, *(const char *const *)member);
        else if (*(const int64_t *)member == each->empty)
            rtl_table_empty(table);
        else
            rtl_table_integer(table, *(const int64_t *)member);
    }
}

static bool fill(struct rtl_sheet_input *input, struct rtl_table *table, struct rtl_error *err)
{
    const struct rtl_trace *trace = input->trace;
    struct rtl_keyed *order = rtl_events_by_start(trace);
    if (!order)
        return rtl_fail_memory(err);
    for (const struct rtl_event_column *each = rtl_event_columns; each->column.name; each++)
        rtl_table_add_columns(table, &each->column, 1);
    for (size_t i = 0; i < trace->slices.count + trace->ops.count; i++) {
        const struct rtl_event_info row = rtl_event_row(trace, order[i].index);
        add_row(table, &row);
    }
    free(order);
    return true;
}

const struct rtl_sheet rtl_sheet_events = {
    .name = "events", .need = RTL_NEEDS_NOTHING, .fill = fill};
