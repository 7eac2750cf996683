/* Writes tables as one JSON document. */
#include "tables/tables.h"

#include "io/output.h"
#include "model/cell.h"

/* rtl knows its own files by this, so it never changes. */
#define OPENING "{\"sheets\":{"

static void put_string(struct rtl_output *out, const char *text)
{
    rtl_output_json_string(out, text, strlen(text));
}

void rtl_put_json_cell(struct rtl_output *out, const struct rtl_table *table, size_t row,
                       size_t column)
{
    const struct rtl_cell *cell = &rtl_table_row(table, row)[column];
    rtl_cell_buffer buffer;
    if (cell->type == RTL_CELL_EMPTY)
        rtl_output_text(out, "null");
    else if (rtl_cell_is_number(&table->columns.items[column], cell))
        rtl_output_text(out, rtl_cell_exact(table, column, cell, buffer));
    else
        put_string(out, rtl_cell_exact(table, column, cell, buffer));
}

static void put_row(struct rtl_output *out, const struct rtl_table *table, size_t row)
{
    for (size_t column = 0; column < table->columns.count; column++) {
        rtl_output_char(out, column ? ',' : '{');
        put_string(out, table->columns.items[column].name);
        rtl_output_char(out, ':');
        rtl_put_json_cell(out, table, row, column);
    }
    rtl_output_char(out, '}');
}

static void put_lines(struct rtl_output *out, const char *const *lines, size_t count)
{
    rtl_output_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        rtl_output_text(out, i ? "," : "");
        put_string(out, lines[i]);
    }
    rtl_output_char(out, ']');
}

static bool write_json(const struct rtl_book *book, const struct rtl_destination *to,
                       struct rtl_error *err)
{
    struct rtl_output out;
    if (!rtl_output_open(&out, to->path, to->input, err))
        return false;
    rtl_output_text(&out, OPENING);
    for (size_t i = 0; i < book->tables.count; i++) {
        const struct rtl_table *table = book->tables.items[i];
        rtl_output_text(&out, i ? ",\n" : "\n");
        put_string(&out, table->name);
        rtl_output_text(&out, ":[");
        for (size_t row = 0; row < rtl_table_rows(table); row++) {
            rtl_output_text(&out, row ? ",\n" : "\n");
            put_row(&out, table, row);
        }
        rtl_output_char(&out, ']');
    }
    rtl_output_text(&out, "},\n\"remarks\":");
    put_lines(&out, book->remarks.items, book->remarks.count);
    rtl_output_text(&out, ",\n\"headlines\":");
    put_lines(&out, book->headlines.items, book->headlines.count);
    rtl_output_text(&out, "}\n");
    return rtl_output_commit(&out, err);
}

const struct rtl_table_format rtl_format_json = {
    .extensions = {".json", ".json.gz"},
    .kind = {"a report in JSON", .classify = rtl_classify_by_opening, .detail = OPENING},
    .write = write_json,
};
