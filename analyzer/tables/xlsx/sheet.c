/* A table as a worksheet, with a frozen header, filters and fitted columns. */
#include "model/cell.h"
#include "tables/xlsx/xlsx.h"
#include "text/escape.h"

enum { ROWS_TO_FIT = 500, WIDEST_COLUMN = 90, FILTER_BUTTON_WIDTH = 4 };

/* A double holds no more digits than this, and an id must not be rounded. */
static const int64_t largest_exact = 999999999999999;

struct writing {
    struct xlsx *xlsx;
    const struct rtl_table *table;
    RTL_ARRAY(struct rtl_span) texts; /* escaped, by string, since names repeat */
};

static struct rtl_span text_of(struct writing *writing, const struct rtl_cell *cell)
{
    if (!RTL_EXTEND(&writing->texts, (size_t)cell->text + 1)) {
        writing->xlsx->out_of_memory = true;
        return (struct rtl_span){0};
    }
    struct rtl_span *text = &writing->texts.items[cell->text];
    if (!text->data)
        *text = xlsx_escape(writing->xlsx, rtl_cell_text(writing->table, cell));
    return *text;
}

static void put_cell(struct writing *writing, size_t row, size_t column,
                     const struct rtl_cell *cell)
{
    const struct rtl_column *kind = &writing->table->columns.items[column];
    const bool too_long = cell->type == RTL_CELL_INTEGER && kind->type == RTL_COL_INTEGER &&
                          (cell->integer > largest_exact || cell->integer < -largest_exact);
    rtl_cell_buffer buffer;
    if (rtl_cell_is_number(kind, cell) && !too_long)
        xlsx_put_number(writing->xlsx, row, column, kind, cell);
    else if (cell->type != RTL_CELL_EMPTY)
        xlsx_put_text(writing->xlsx, row, column, XLSX_PLAIN,
                      cell->type == RTL_CELL_TEXT
                          ? text_of(writing, cell)
                          : rtl_span_of(rtl_cell_exact(writing->table, column, cell, buffer)));
}

static void fit_columns(struct xlsx *xlsx, const struct rtl_table *table)
{
    const size_t rows = rtl_table_rows(table), step = rows / ROWS_TO_FIT + 1,
                 count = table->columns.count;
    size_t *widths = calloc(count + 1, sizeof *widths);
    xlsx->out_of_memory |= !widths;
    for (size_t row = 0; widths && row < rows; row += step) {
        for (size_t column = 0; column < count; column++) {
            rtl_cell_buffer buffer;
            size_t size = rtl_text_width(
                rtl_cell_rounded(table, column, &rtl_table_row(table, row)[column], buffer));
            size_t commas = table->columns.items[column].type == RTL_COL_TEXT ? 0 : size / 3;
            widths[column] = RTL_MAX(widths[column], size + commas + 2);
        }
    }
    rtl_output_text(&xlsx->out, "<cols>");
    for (size_t column = 0; widths && column < count; column++) {
        size_t width = RTL_MAX(widths[column], rtl_text_width(table->columns.items[column].name) +
                                                   FILTER_BUTTON_WIDTH);
        rtl_output_format(&xlsx->out,
                          "<col min=\"%zu\" max=\"%zu\" width=\"%zu.7\" customWidth=\"1\"/>",
                          column + 1, column + 1, RTL_MIN(width, (size_t)WIDEST_COLUMN));
    }
    rtl_output_text(&xlsx->out, "</cols>");
    free(widths);
}

static void put_rows(struct xlsx *xlsx, const struct xlsx_sheet *sheet)
{
    const struct rtl_table *table = sheet->table;
    struct writing writing = {.xlsx = xlsx, .table = table};
    struct rtl_output *out = &xlsx->out;
    rtl_output_text(out, "<sheetData><row r=\"1\">");
    for (size_t column = 0; column < table->columns.count; column++)
        xlsx_put_text(xlsx, 0, column, XLSX_HEADER,
                      xlsx_escape(xlsx, table->columns.items[column].name));
    for (size_t row = 1; row <= sheet->count && !out->failure; row++) {
        const struct rtl_cell *cells = rtl_table_row(table, sheet->first + row - 1);
        rtl_output_text(out, "</row><row r=\"");
        rtl_output_uint(out, row + 1);
        rtl_output_text(out, "\">");
        for (size_t column = 0; column < table->columns.count; column++)
            put_cell(&writing, row, column, &cells[column]);
    }
    rtl_output_text(out, "</row></sheetData>");
    free(writing.texts.items);
}

/* A spreadsheet shows this beside the first cell, which is selected at first. */
static void note_part(struct rtl_output *out, const struct xlsx_sheet *sheet)
{
    const size_t rows = rtl_table_rows(sheet->table), end = sheet->first + sheet->count;
    rtl_output_format(out,
                      "<dataValidations count=\"1\"><dataValidation showInputMessage=\"1\" "
                      "sqref=\"A1\" prompt=\"Rows %zu to %zu of %zu, which are too many for one "
                      "sheet.%s\"/></dataValidations>",
                      sheet->first + 1, end, rows, end < rows ? " The next sheet goes on." : "");
}

void xlsx_put_sheet(struct xlsx *xlsx, const void *context)
{
    const struct xlsx_sheet *sheet = context;
    const size_t width = sheet->table->columns.count;
    struct rtl_output *out = &xlsx->out;
    char last[RTL_NUMBER_ROOM];
    *xlsx_put_column(last, width ? width - 1 : 0) = '\0';
    rtl_output_format(out,
                      "<worksheet" XLSX_NAMESPACE "><dimension ref=\"A1:%s%zu\"/><sheetViews>"
                      "<sheetView%s workbookViewId=\"0\"><pane ySplit=\"1\" topLeftCell=\"A2\" "
                      "activePane=\"bottomLeft\" state=\"frozen\"/></sheetView></sheetViews>",
                      last, sheet->count + 1,
                      sheet == xlsx->sheets.items ? " tabSelected=\"1\"" : "");
    if (width)
        fit_columns(xlsx, sheet->table);
    put_rows(xlsx, sheet);
    rtl_output_format(out, "<autoFilter ref=\"A1:%s%zu\"/>", last, sheet->count + 1);
    if (sheet->count < rtl_table_rows(sheet->table))
        note_part(out, sheet);
    rtl_output_text(out, "</worksheet>");
}
