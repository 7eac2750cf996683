/* The sheet `events`: one row for each event, by start. */
#include "analysis/dataset/dataset.h"
#include "sheets/sheet.h"

static bool fill(struct rtl_sheet_input *input, struct rtl_table *table, struct rtl_error *err)
{
    struct rtl_dataset *dataset = rtl_dataset_create(input->trace, NULL);
    const size_t columns = rtl_relations[RTL_EVENTS].column_count;
    size_t rows = 0;
    bool ok = dataset ? rtl_dataset_rows(dataset, RTL_EVENTS, &rows, err) : rtl_fail_memory(err);
    for (size_t column = 0; column < columns; column++)
        rtl_table_add_columns(table, rtl_relation_column(RTL_EVENTS, column), 1);
    for (size_t cell = 0; ok && cell < rows * columns; cell++) {
        int64_t value;
        ok = rtl_dataset_read(dataset, RTL_EVENTS, cell % columns, cell / columns, 1, &value, err);
        if (ok && value != RTL_UNKNOWN &&
            rtl_relation_column(RTL_EVENTS, cell % columns)->type == RTL_COL_TEXT)
            rtl_table_text(table, rtl_trace_text(input->trace, (rtl_str)value));
        else if (ok)
            rtl_table_integer(table, value);
    }
    rtl_dataset_destroy(dataset);
    return ok;
}

const struct rtl_sheet rtl_sheet_events = {
    .name = "events", .need = RTL_NEEDS_NOTHING, .fill = fill};
