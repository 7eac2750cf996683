/* Keeps the tables of one report together, with its charts and messages. */
#include "model/table.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct rtl_table *rtl_book_add(struct rtl_book *book, const char *name,
                               const struct rtl_column *columns, size_t count)
{
    struct rtl_table *table = name ? rtl_table_create(name) : NULL;
    if (table && RTL_PUSH(&book->tables, table)) {
        rtl_table_add_columns(table, columns, count);
        return table;
    }
    rtl_table_destroy(table);
    book->out_of_memory = true;
    return NULL;
}

void *rtl_book_allocate(struct rtl_book *book, size_t size, void (*destroy)(void *object))
{
    void *object = calloc(1, size);
    if (object && RTL_PUSH(&book->kept, (struct rtl_kept){object, destroy}))
        return object;
    free(object);
    return NULL;
}

void rtl_book_chart(struct rtl_book *book, struct rtl_chart chart)
{
    book->out_of_memory |= chart.table && !RTL_PUSH(&book->charts, chart);
}

void rtl_book_copy(struct rtl_book *book, const struct rtl_table *table)
{
    struct rtl_table *copy =
        rtl_book_add(book, table->name, table->columns.items, table->columns.count);
    for (size_t row = 0; copy && row < rtl_table_rows(table); row++)
        for (size_t column = 0; column < table->columns.count; column++)
            rtl_table_copy_cell(copy, table, &rtl_table_row(table, row)[column]);
}

void rtl_book_drop(struct rtl_book *book, struct rtl_table *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < book->tables.count; i++)
        if (book->tables.items[i] != table)
            book->tables.items[kept++] = book->tables.items[i];
    book->tables.count = kept;
    book->out_of_memory |= table->out_of_memory;
    rtl_table_destroy(table);
}

void rtl_book_drop_last_if_empty(struct rtl_book *book)
{
    struct rtl_table *last = book->tables.count ? book->tables.items[book->tables.count - 1] : NULL;
    if (last && !last->out_of_memory && !rtl_table_rows(last))
        rtl_book_drop(book, last);
}

struct rtl_table *rtl_book_table(const struct rtl_book *book, const char *name)
{
    for (size_t i = 0; i < book->tables.count; i++)
        if (strcmp(book->tables.items[i]->name, name) == 0)
            return book->tables.items[i];
    return NULL;
}

__attribute__((format(printf, 3, 0))) static void
add_line(struct rtl_book *book, struct rtl_lines *lines, const char *format, va_list args)
{
    char line[2048];
    vsnprintf(line, sizeof line, format, args);
    const char *kept = rtl_arena_copy(&book->arena, line, strlen(line));
    book->out_of_memory |= !kept || !RTL_PUSH(lines, kept);
}

#define DEFINE_ADDER(function, lines)                             \
    void function(struct rtl_book *book, const char *format, ...) \
    {                                                             \
        va_list args;                                             \
        va_start(args, format);                                   \
        add_line(book, &book->lines, format, args);               \
        va_end(args);                                             \
    }

DEFINE_ADDER(rtl_book_warn, warnings)
DEFINE_ADDER(rtl_book_remark, remarks)
DEFINE_ADDER(rtl_book_aside, asides)
DEFINE_ADDER(rtl_book_headline, headlines)

bool rtl_book_check(const struct rtl_book *book, struct rtl_error *err)
{
    bool ok = !book->out_of_memory && !(book->front && book->front->out_of_memory);
    for (size_t i = 0; i < book->tables.count; i++)
        ok &= !book->tables.items[i]->out_of_memory;
    return ok || rtl_fail_memory(err);
}

void rtl_book_free(struct rtl_book *book)
{
    for (size_t i = 0; i < book->tables.count; i++)
        rtl_table_destroy(book->tables.items[i]);
    for (size_t i = 0; i < book->kept.count; i++)
        book->kept.items[i].destroy(book->kept.items[i].object);
    rtl_table_destroy(book->front);
    free(book->kept.items);
    free(book->charts.items);
    free(book->tables.items);
    free(book->warnings.items);
    free(book->remarks.items);
    free(book->asides.items);
    free(book->headlines.items);
    rtl_arena_free(&book->arena);
    *book = (struct rtl_book){0};
}
