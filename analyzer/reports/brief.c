/* A report as people read it in a terminal. */
#include "model/cell.h"
#include "reports/report.h"
#include "tables/tables.h"
#include "text/escape.h"
#include "text/shorten.h"

/* With a space for a "_", and without the unit that each cell shows. */
static void add_heading(struct rtl_table *table, struct rtl_column column)
{
    char name[64];
    snprintf(name, sizeof name, "%s", column.name);
    if ((column.type == RTL_COL_DURATION && rtl_has_suffix(name, "_ns")) ||
        column.type == RTL_COL_BYTES)
        *strrchr(name, '_') = '\0';
    for (char *at = name; (at = strchr(at, '_'));)
        *at = ' ';
    column.name = name;
    rtl_table_add_columns(table, &column, 1);
}

static size_t width_before_last(const struct rtl_table *table, size_t rows)
{
    size_t all = 0;
    for (size_t column = 0; column + 1 < table->columns.count; column++) {
        size_t widest = strlen(table->columns.items[column].name);
        for (size_t row = 0; row < rows; row++) {
            rtl_cell_buffer buffer;
            const size_t width = rtl_text_width(
                rtl_cell_rounded(table, column, &rtl_table_row(table, row)[column], buffer));
            widest = RTL_MAX(widest, width);
        }
        all += widest + 2;
    }
    return all;
}

/* Only the last column is shortened, so a sheet has its long names there. */
bool rtl_print_sheet_briefly(const struct rtl_table *sheet, size_t line_width, FILE *file)
{
    const size_t rows = rtl_table_rows_shown(sheet), last = sheet->columns.count - 1;
    struct rtl_arena arena = {0};
    struct rtl_table *table = rtl_table_create("");
    const char **names = calloc(rows + 1, sizeof *names);
    bool ok = table && names;
    for (size_t row = 0; ok && row < rows; row++) {
        const struct rtl_cell *cell = &rtl_table_row(sheet, row)[last];
        ok = (names[row] = rtl_printable(
                  &arena, cell->type == RTL_CELL_TEXT ? rtl_cell_text(sheet, cell) : "")) != NULL;
    }
    const size_t used = ok ? width_before_last(sheet, rows) : 0;
    ok = ok && (!line_width ||
                rtl_shorten_names(&arena, names, rows, line_width - RTL_MIN(line_width, used)));
    for (size_t column = 0; ok && column <= last; column++)
        add_heading(table, sheet->columns.items[column]);
    for (size_t row = 0; ok && row < rows; row++)
        for (size_t column = 0; column <= last; column++)
            if (column == last && *names[row])
                rtl_table_text(table, names[row]);
            else
                rtl_table_copy_cell(table, sheet, &rtl_table_row(sheet, row)[column]);
    ok = ok && rtl_table_print(table, file);
    if (ok && rows < rtl_table_rows(sheet))
        fprintf(file, "and %zu more\n", rtl_table_rows(sheet) - rows);
    rtl_table_destroy(table);
    rtl_arena_free(&arena);
    free((void *)names);
    return ok;
}

bool rtl_print_briefly(const struct rtl_request *request, const struct rtl_result *result,
                       FILE *file, struct rtl_error *err)
{
    const struct rtl_book *book = &result->book;
    bool ok = true;
    for (size_t i = 0; i < book->headlines.count; i++)
        rtl_print_line(file, book->headlines.items[i]);
    for (size_t i = 0; ok && i < book->tables.count; i++) {
        const struct rtl_table *sheet = book->tables.items[i];
        if (sheet->is_detail || sheet->is_for_charts)
            continue;
        fprintf(file, "%s%s\n", i || book->headlines.count ? "\n" : "", sheet->name);
        ok = rtl_print_sheet_briefly(sheet, request->line_width, file);
    }
    return ok || rtl_fail_memory(err);
}
