/* Typed rows, which a writer turns into text, a sheet or a file. */
#include "model/table.h"

#include "text/letters.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static rtl_str intern(struct rtl_table *table, const char *text)
{
    rtl_str id;
    table->out_of_memory |= !rtl_strtab_intern(&table->strings, text, strlen(text), &id);
    return id;
}

struct rtl_table *rtl_table_create(const char *name)
{
    struct rtl_table *table = calloc(1, sizeof *table);
    if (table)
        table->name = rtl_strtab_text(&table->strings, intern(table, name));
    return table;
}

void rtl_table_destroy(struct rtl_table *table)
{
    if (!table)
        return;
    free(table->columns.items);
    free(table->cells.items);
    rtl_strtab_free(&table->strings);
    free(table);
}

void rtl_table_add_columns(struct rtl_table *table, const struct rtl_column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct rtl_column column = columns[i];
        column.name = rtl_strtab_text(&table->strings, intern(table, column.name));
        table->out_of_memory |= !RTL_PUSH(&table->columns, column);
    }
}

void rtl_table_remove_column(struct rtl_table *table, const char *name)
{
    size_t width = table->columns.count, doomed = 0;
    while (doomed < width && strcmp(table->columns.items[doomed].name, name) != 0)
        doomed++;
    if (doomed == width)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < table->cells.count; i++)
        if (i % width != doomed)
            table->cells.items[kept++] = table->cells.items[i];
    table->cells.count = kept;
    table->columns.count--;
    for (size_t i = doomed; i < table->columns.count; i++)
        table->columns.items[i] = table->columns.items[i + 1];
}

static void add(struct rtl_table *table, struct rtl_cell cell)
{
    table->out_of_memory |= !RTL_PUSH(&table->cells, cell);
}

void rtl_table_empty(struct rtl_table *table)
{
    add(table, (struct rtl_cell){RTL_CELL_EMPTY, .integer = 0});
}

void rtl_table_integer(struct rtl_table *table, int64_t value)
{
    add(table, (struct rtl_cell){value == INT64_MIN ? RTL_CELL_EMPTY : RTL_CELL_INTEGER,
                                 .integer = value});
}

void rtl_table_real(struct rtl_table *table, double value)
{
    add(table, (struct rtl_cell){isfinite(value) ? RTL_CELL_REAL : RTL_CELL_EMPTY, .real = value});
}

void rtl_table_text(struct rtl_table *table, const char *text)
{
    add(table, (struct rtl_cell){RTL_CELL_TEXT, .text = intern(table, text)});
}

void rtl_table_format(struct rtl_table *table, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int size = vasprintf(&text, format, args);
    va_end(args);
    if (size < 0) {
        table->out_of_memory = true;
        return;
    }
    rtl_table_text(table, text);
    free(text);
}

void rtl_table_copy_cell(struct rtl_table *table, const struct rtl_table *from,
                         const struct rtl_cell *cell)
{
    if (cell->type == RTL_CELL_TEXT)
        rtl_table_text(table, rtl_cell_text(from, cell));
    else
        add(table, *cell);
}

int rtl_table_column(const struct rtl_table *table, const char *name)
{
    int alike = -1;
    for (size_t i = 0; table && i < table->columns.count; i++) {
        const char *each = table->columns.items[i].name;
        if (strcmp(each, name) == 0)
            return (int)i;
        if (alike < 0 && rtl_letters_equal(rtl_span_of(each), rtl_span_of(name)))
            alike = (int)i;
    }
    return alike;
}

bool rtl_table_has_values(const struct rtl_table *table, int column)
{
    for (size_t row = 0; column >= 0 && row < rtl_table_rows(table); row++)
        if (rtl_table_row(table, row)[column].type != RTL_CELL_EMPTY)
            return true;
    return false;
}

void rtl_table_make_rows(struct rtl_table *table, struct rtl_row_maker maker)
{
    /* With room for a row, only its texts can run out of memory, and writers check for that. */
    table->out_of_memory |= !RTL_RESERVE(&table->cells, table->columns.count);
    table->maker = table->out_of_memory ? (struct rtl_row_maker){0} : maker;
}

const struct rtl_cell *rtl_table_made_row(const struct rtl_table *table, size_t row)
{
    struct rtl_table *cache = (struct rtl_table *)table;
    if (!table->cells.count || table->row_made != row) {
        cache->cells.count = table->maker.copy ? table->columns.count : 0;
        cache->row_made = row;
        if (table->maker.copy)
            table->maker.copy(table->maker.context, row, cache->cells.items);
        else
            table->maker.make(table->maker.context, row, cache);
    }
    return table->cells.items;
}

void rtl_table_text_or_empty(struct rtl_table *table, const char *text)
{
    if (text && *text)
        rtl_table_text(table, text);
    else
        rtl_table_empty(table);
}

void rtl_table_boolean(struct rtl_table *table, bool value)
{
    rtl_table_text(table, value ? "True" : "False");
}

const char *rtl_table_text_at(const struct rtl_table *table, size_t row, const char *column)
{
    const struct rtl_cell *cell = &rtl_table_row(table, row)[rtl_table_column(table, column)];
    return cell->type == RTL_CELL_TEXT ? rtl_cell_text(table, cell) : "";
}
