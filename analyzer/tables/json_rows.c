/* Writes one table as JSON's lists of columns and rows. */
#include "tables/tables.h"

#include "io/output.h"
#include "model/cell.h"

/* rtl knows its own files by this, so it never changes. */
#define OPENING "{\"columns\":["

static bool write_rows(const struct rtl_book *book, const struct rtl_destination *to,
                       struct rtl_error *err)
{
    const struct rtl_table *table = *book->tables.items;
    struct rtl_output out;
    if (!rtl_output_open(&out, to->path, to->input, err))
        return false;
    rtl_output_text(&out, OPENING);
    for (size_t column = 0; column < table->columns.count; column++) {
        const char *name = table->columns.items[column].name;
        rtl_output_text(&out, column ? "," : "");
        rtl_output_json_string(&out, name, strlen(name));
    }
    rtl_output_text(&out, "],\"rows\":[");
    for (size_t row = 0; row < rtl_table_rows(table); row++) {
        for (size_t column = 0; column < table->columns.count; column++) {
            rtl_output_text(&out, column ? "," : row ? ",\n[" : "\n[");
            rtl_put_json_cell(&out, table, row, column);
        }
        rtl_output_char(&out, ']');
    }
    rtl_output_text(&out, "]}\n");
    return rtl_output_commit(&out, err);
}

const struct rtl_table_format rtl_format_json_rows = {
    .extensions = {".json", ".json.gz"},
    .kind = {"a query's result in JSON", .classify = rtl_classify_by_opening, .detail = OPENING},
    .write = write_rows,
};
