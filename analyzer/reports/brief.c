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

static size_t width_beside(const struct rtl_table *table, size_t rows, size_t names)
{
    size_t all = 0;
    for (size_t column = 0; column < table->columns.count; column++) {
        size_t widest = strlen(table->columns.items[column].name);
        for (size_t row = 0; column != names && row < rows; row++) {
            rtl_cell_buffer buffer;
            const size_t width = rtl_text_width(
                rtl_cell_rounded(table, column, &rtl_table_row(table, row)[column], buffer));
            widest = RTL_MAX(widest, width);
        }
        all += column == names ? 0 : widest + 2;
    }
    return all;
}

static size_t column_of_longest_text(const struct rtl_table *table, size_t rows)
{
    size_t found = 0, longest = 0;
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < table->columns.count; column++) {
            const struct rtl_cell *cell = &rtl_table_row(table, row)[column];
            const size_t size =
                cell->type == RTL_CELL_TEXT ? rtl_strtab_size(&table->strings, cell->text) : 0;
            found = size > longest ? column : found;
            longest = RTL_MAX(longest, size);
        }
    return found;
}

/* Only the column with the longest text is shortened. */
static bool print_sheet(const struct rtl_table *sheet, size_t line_width, bool renames, FILE *file)
{
    const size_t rows = rtl_table_rows_shown(sheet), wide = column_of_longest_text(sheet, rows);
    struct rtl_arena arena = {0};
    struct rtl_table *table = rtl_table_create("");
    const char **names = calloc(rows + 1, sizeof *names);
    bool ok = table && names;
    for (size_t row = 0; ok && row < rows; row++) {
        const struct rtl_cell *cell = &rtl_table_row(sheet, row)[wide];
        ok = (names[row] = rtl_printable(
                  &arena, cell->type == RTL_CELL_TEXT ? rtl_cell_text(sheet, cell) : "")) != NULL;
    }
    const size_t used = ok ? width_beside(sheet, rows, wide) : 0;
    ok = ok && (!line_width ||
                rtl_shorten_names(&arena, names, rows, line_width - RTL_MIN(line_width, used)));
    for (size_t column = 0; ok && column < sheet->columns.count; column++)
        if (renames)
            add_heading(table, sheet->columns.items[column]);
        else
            rtl_table_add_columns(table, &sheet->columns.items[column], 1);
    for (size_t row = 0; ok && row < rows; row++)
        for (size_t column = 0; column < sheet->columns.count; column++)
            if (column == wide && *names[row])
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

bool rtl_print_fitted(const struct rtl_table *sheet, size_t line_width, FILE *file)
{
    return line_width ? print_sheet(sheet, line_width, false, file) : rtl_table_print(sheet, file);
}

bool rtl_print_sheet_briefly(const struct rtl_table *sheet, size_t line_width, FILE *file)
{
    return print_sheet(sheet, line_width, true, file);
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
