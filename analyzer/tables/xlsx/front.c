/* The sheet that a workbook opens on: a table to be read as a page, and links to the others. */
#include "model/cell.h"
#include "tables/xlsx/xlsx.h"
#include "text/escape.h"

enum { COLUMNS = 3, LINE_POINTS = 15, MOST_LINES = 12 };

static const size_t widths[COLUMNS] = {44, 24, 100};

/* Not every spreadsheet fits a row to its wrapped text. */
static void put_row(struct xlsx *xlsx, size_t row, const char *const texts[COLUMNS],
                    enum xlsx_style first_style)
{
    const bool is_title = first_style == XLSX_TITLE;
    size_t lines = 1;
    for (size_t column = 0; !is_title && column < COLUMNS; column++)
        lines = RTL_MAX(lines, rtl_text_width(texts[column]) / widths[column] + 1);
    rtl_output_format(&xlsx->out, "<row r=\"%zu\" ht=\"%zu\" customHeight=\"1\">", row + 1,
                      RTL_MIN(lines, (size_t)MOST_LINES) * LINE_POINTS + (is_title ? 6 : 1));
    for (size_t column = 0; column < COLUMNS; column++)
        xlsx_put_text(xlsx, row, column, column ? XLSX_WRAPPED : first_style,
                      xlsx_escape(xlsx, texts[column]));
    rtl_output_text(&xlsx->out, "</row>");
}

/* Returns the next row. One that has only its first cell is a heading. */
static size_t put_table(struct xlsx *xlsx, const struct rtl_table *table)
{
    size_t next = 0;
    for (size_t row = 0; row < rtl_table_rows(table); row++) {
        const char *texts[COLUMNS];
        rtl_cell_buffer buffers[COLUMNS];
        for (size_t column = 0; column < COLUMNS; column++)
            texts[column] = rtl_cell_rounded(table, column, &rtl_table_row(table, row)[column],
                                             buffers[column]);
        const bool is_heading = !*texts[1] && !*texts[2];
        next += is_heading && row;
        put_row(xlsx, next++, texts, is_heading ? XLSX_TITLE : XLSX_WRAPPED);
    }
    return next;
}

static void list_sheet(struct xlsx *xlsx, size_t row, const struct xlsx_sheet *sheet)
{
    const struct rtl_table *table = sheet->table;
    char rows[RTL_NUMBER_ROOM], columns[96] = "";
    snprintf(rows, sizeof rows, "%zu row%s", sheet->count, sheet->count == 1 ? "" : "s");
    for (size_t column = 0, size = 0; column < table->columns.count; column++) {
        const char *name = table->columns.items[column].name;
        const bool fits = size + strlen(name) + sizeof ", , ..." < sizeof columns;
        size += (size_t)snprintf(columns + size, sizeof columns - size, "%s%s", column ? ", " : "",
                                 fits ? name : "...");
        if (!fits)
            break;
    }
    put_row(xlsx, row, (const char *const[]){sheet->name, rows, columns}, XLSX_LINK);
}

void xlsx_put_front(struct xlsx *xlsx, const void *sheet)
{
    struct rtl_output *out = &xlsx->out;
    rtl_output_text(out, "<worksheet" XLSX_NAMESPACE "><sheetViews><sheetView showGridLines=\"0\" "
                         "tabSelected=\"1\" workbookViewId=\"0\"/></sheetViews><cols>");
    for (size_t column = 1; column <= COLUMNS; column++)
        rtl_output_format(out, "<col min=\"%zu\" max=\"%zu\" width=\"%zu\" customWidth=\"1\"/>",
                          column, column, widths[column - 1]);
    rtl_output_text(out, "</cols><sheetData>");
    const size_t heading = put_table(xlsx, ((const struct xlsx_sheet *)sheet)->table) + 1;
    put_row(xlsx, heading, (const char *const[]){"Sheets", "", ""}, XLSX_TITLE);
    for (size_t i = 1; i < xlsx->sheets.count; i++)
        list_sheet(xlsx, heading + i, &xlsx->sheets.items[i]);
    rtl_output_text(out, "</sheetData><hyperlinks>");
    for (size_t i = 1; i < xlsx->sheets.count; i++)
        rtl_output_format(out, "<hyperlink ref=\"A%zu\" location=\"'%s'!A1\"/>", heading + i + 1,
                          xlsx_escape(xlsx, xlsx->sheets.items[i].name).data);
    rtl_output_text(out, "</hyperlinks></worksheet>");
}
