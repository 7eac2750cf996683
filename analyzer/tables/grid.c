/* A table in the making, from rows of cells. */
#include "tables/grid.h"

#include "text/escape.h"
#include "text/letters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool rtl_grid_holds_names(const struct rtl_grid *grid, size_t column)
{
    const size_t index = column - grid->margin;
    return !grid->awaits_header && index < grid->table->columns.count &&
           rtl_has_suffix(grid->table->columns.items[index].name, "name");
}

void rtl_grid_set(struct rtl_grid *grid, size_t column, struct rtl_span text, double number)
{
    struct rtl_table *table = grid->table;
    if (rtl_grid_holds_names(grid, column))
        number = NAN;
    else if (rtl_span_is(text, "TRUE") || rtl_span_is(text, "FALSE"))
        text = rtl_span_of(text.data[0] == 'T' ? "True" : "False");
    else if (rtl_span_is(text, "nan") || rtl_span_is(text, "NaN"))
        return;
    if (!rtl_span_trim(text).size)
        return;
    if (!RTL_EXTEND(&grid->row, column + 1)) {
        table->out_of_memory = true;
        return;
    }
    struct rtl_grid_cell *cell = &grid->row.items[column];
    table->out_of_memory |= !rtl_strtab_intern(&table->strings, text.data, text.size, &cell->text);
    cell->number = number;
}

/* A title is one cell, and a header has no number. */
static bool is_header(const struct rtl_grid *grid)
{
    size_t filled = 0;
    for (size_t i = 0; i < grid->row.count; i++) {
        if (grid->row.items[i].text && !isnan(grid->row.items[i].number))
            return false;
        filled += grid->row.items[i].text != 0;
    }
    return filled > 1 || (filled && strcmp(grid->table->name, RTL_NOTES_SHEET) == 0);
}

static void take_header(struct rtl_grid *grid)
{
    struct rtl_table *table = grid->table;
    struct rtl_arena arena = {0};
    for (grid->margin = 0; !grid->row.items[grid->margin].text;)
        grid->margin++;
    for (size_t i = grid->margin; !grid->awaits_header && i < grid->row.count; i++) {
        struct rtl_span name =
            rtl_span_trim(rtl_span_of(rtl_strtab_text(&table->strings, grid->row.items[i].text)));
        const struct rtl_column column = {rtl_arena_copy(&arena, name.data, name.size),
                                          RTL_COL_TEXT, NULL};
        table->out_of_memory |= !column.name;
        rtl_table_add_columns(table, &column, column.name != NULL);
    }
    grid->awaits_header = false;
    rtl_arena_free(&arena);
}

static void take_row(struct rtl_grid *grid)
{
    struct rtl_table *table = grid->table;
    for (size_t i = grid->margin; i < grid->margin + table->columns.count; i++) {
        const struct rtl_grid_cell given =
            i < grid->row.count ? grid->row.items[i] : (struct rtl_grid_cell){0};
        const struct rtl_cell cell = {given.text ? RTL_CELL_TEXT : RTL_CELL_EMPTY,
                                      .text = given.text};
        table->out_of_memory |= !RTL_PUSH(&grid->numbers, given.text ? given.number : NAN) ||
                                !RTL_PUSH(&table->cells, cell);
    }
}

void rtl_grid_end_row(struct rtl_grid *grid)
{
    if (grid->table->columns.count && !grid->awaits_header) {
        if (grid->row.count > grid->margin)
            take_row(grid);
    } else if (is_header(grid)) {
        take_header(grid);
    }
    grid->row.count = 0;
}

static void type_column(struct rtl_grid *grid, size_t column)
{
    struct rtl_table *table = grid->table;
    struct rtl_cell *cells = table->cells.items;
    size_t width = table->columns.count;
    bool whole = true;
    for (size_t i = column; i < table->cells.count; i += width) {
        double number = grid->numbers.items[i];
        if (cells[i].type == RTL_CELL_EMPTY)
            continue;
        if (isnan(number))
            return;
        whole &= number == floor(number) && fabs(number) < 0x1p53;
    }
    table->columns.items[column].type = whole ? RTL_COL_INTEGER : RTL_COL_REAL;
    for (size_t i = column; i < table->cells.count; i += width) {
        double number = grid->numbers.items[i];
        if (cells[i].type == RTL_CELL_EMPTY || !isfinite(number))
            cells[i] = (struct rtl_cell){RTL_CELL_EMPTY, .integer = 0};
        else if (whole)
            cells[i] = (struct rtl_cell){RTL_CELL_INTEGER, .integer = (int64_t)number};
        else
            cells[i] = (struct rtl_cell){RTL_CELL_REAL, .real = number};
    }
}

/* Under the header, with no name and no number, and with text above a number. */
static bool has_row_of_units(const struct rtl_grid *grid, size_t width)
{
    const struct rtl_cell *cells = grid->table->cells.items;
    bool is_above_number = false;
    for (size_t i = 0; i < width; i++) {
        if (!isnan(grid->numbers.items[i]))
            return false;
        is_above_number |= cells[i].type == RTL_CELL_TEXT && !isnan(grid->numbers.items[width + i]);
    }
    return is_above_number && cells[0].type == RTL_CELL_EMPTY;
}

/* The last, if it is called so or nothing, and its first number is the sum of those above. */
static bool has_row_of_totals(const struct rtl_grid *grid, size_t width)
{
    const size_t last = grid->numbers.count - width;
    const double *numbers = grid->numbers.items;
    const struct rtl_span label = rtl_span_trim(
        rtl_span_of(rtl_strtab_text(&grid->table->strings, grid->table->cells.items[last].text)));
    if (label.size && !rtl_span_is_any_case(label, "total") &&
        !rtl_span_is_any_case(label, "grand total") && !rtl_span_is_any_case(label, "sum"))
        return false;
    size_t column = 0;
    while (column < width && isnan(numbers[last + column]))
        column++;
    double sum = 0;
    for (size_t i = column; column < width && i < last; i += width)
        sum += isnan(numbers[i]) ? 0 : numbers[i];
    return sum != 0 && fabs(sum - numbers[last + column]) <= 1e-6 * fabs(sum);
}

/* People add them in a spreadsheet, and they are not data. */
static void drop_added_rows(struct rtl_grid *grid)
{
    struct rtl_table *table = grid->table;
    const size_t width = table->columns.count;
    if (rtl_table_rows(table) > 1 && has_row_of_units(grid, width)) {
        const size_t left = grid->numbers.count = table->cells.count -= width;
        memmove(table->cells.items, table->cells.items + width, left * sizeof *table->cells.items);
        memmove(grid->numbers.items, grid->numbers.items + width, left * sizeof(double));
    }
    if (rtl_table_rows(table) > 2 && has_row_of_totals(grid, width))
        grid->numbers.count = table->cells.count -= width;
}

void rtl_grid_finish(struct rtl_grid *grid)
{
    if (grid->table && !grid->table->out_of_memory)
        drop_added_rows(grid);
    for (size_t i = 0; grid->table && !grid->table->out_of_memory && i < grid->table->columns.count;
         i++)
        type_column(grid, i);
    free(grid->row.items);
    free(grid->numbers.items);
    *grid = (struct rtl_grid){0};
}
