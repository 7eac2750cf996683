/* Prints tables in aligned columns. */
#include "tables/tables.h"

#include "model/cell.h"
#include "text/escape.h"

enum { GUTTER = 2 };

/* Row 0 is the header. NULL when out of memory. */
static const char *shown(const struct rtl_table *table, size_t row, size_t column,
                         struct rtl_arena *arena, rtl_cell_buffer buffer)
{
    if (row == 0)
        return rtl_printable(arena, table->columns.items[column].name);
    const struct rtl_cell *cell = &rtl_table_row(table, row - 1)[column];
    return cell->type == RTL_CELL_EMPTY
               ? "-"
               : rtl_printable(arena, rtl_cell_rounded(table, column, cell, buffer));
}

static bool print_row(const struct rtl_table *table, size_t row, const size_t *widths,
                      struct rtl_arena *arena, FILE *file)
{
    size_t owed = 0;
    for (size_t column = 0; column < table->columns.count; column++) {
        rtl_cell_buffer buffer;
        const char *text = shown(table, row, column, arena, buffer);
        if (!text)
            return false;
        size_t padding = widths[column] - rtl_text_width(text);
        bool flush_left = table->columns.items[column].type == RTL_COL_TEXT;
        if (*text)
            fprintf(file, "%*s%s", (int)(owed + (flush_left ? 0 : padding)), "", text);
        owed = GUTTER + (*text ? (flush_left ? padding : 0) : owed + padding);
    }
    fputc('\n', file);
    return true;
}

static bool print_rows(const struct rtl_table *table, size_t rows, FILE *file)
{
    struct rtl_arena arena = {0};
    size_t *widths = calloc(table->columns.count + 1, sizeof *widths);
    bool ok = widths && !table->out_of_memory;
    for (size_t row = 0; ok && row <= rows; row++) {
        for (size_t column = 0; ok && column < table->columns.count; column++) {
            rtl_cell_buffer buffer;
            const char *text = shown(table, row, column, &arena, buffer);
            ok = text != NULL;
            if (ok)
                widths[column] = RTL_MAX(widths[column], rtl_text_width(text));
        }
    }
    for (size_t row = 0; ok && row <= rows; row++)
        ok = print_row(table, row, widths, &arena, file);
    if (rows < rtl_table_rows(table))
        fprintf(file, "and %zu more\n", rtl_table_rows(table) - rows);
    free(widths);
    rtl_arena_free(&arena);
    return ok;
}

bool rtl_table_print(const struct rtl_table *table, FILE *file)
{
    return print_rows(table, rtl_table_rows(table), file);
}

static bool write_text(const struct rtl_book *book, const struct rtl_destination *to,
                       struct rtl_error *err)
{
    bool any = book->headlines.count > 0;
    for (size_t i = 0; i < book->headlines.count; i++) {
        rtl_print_line(stdout, book->headlines.items[i]);
    }
    for (size_t i = 0; i < book->tables.count; i++) {
        const struct rtl_table *table = book->tables.items[i];
        if (table->is_detail && to->is_brief)
            continue;
        printf("%s", any ? "\n" : "");
        rtl_print_line(stdout, table->name);
        any = true;
        if (!print_rows(table, to->is_brief ? rtl_table_rows_shown(table) : rtl_table_rows(table),
                        stdout))
            return rtl_fail_memory(err);
    }
    return true;
}

const struct rtl_table_format rtl_format_text = {

    .write = write_text,
};
