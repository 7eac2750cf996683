/*
 * Typed rows, which a writer turns into text, a sheet or a file. It owns its text.
 * Adding cells cannot fail: running out of memory sets `out_of_memory`, to be checked at the end.
 */
#ifndef RTL_MODEL_TABLE_H
#define RTL_MODEL_TABLE_H

#include "base/error.h"
#include "base/strtab.h"

/* Cells of NS, US and MS hold nanoseconds; the type is the unit that writers show. */
enum rtl_column_type {
    RTL_COL_TEXT,
    RTL_COL_BOOLEAN, /* the text True or False */
    RTL_COL_INTEGER,
    RTL_COL_REAL,
    RTL_COL_PERCENT,  /* 0 to 100 */
    RTL_COL_FRACTION, /* 0 to 1 */
    RTL_COL_NS,
    RTL_COL_US,
    RTL_COL_MS,
    RTL_COL_DURATION,     /* nanoseconds, which people see in a fitting unit */
    RTL_COL_BYTES,        /* likewise, bytes */
    RTL_COL_TIME_TEXT,    /* nanoseconds, always shown as text with a unit */
    RTL_COL_PERCENT_TEXT, /* always shown as text with a percent sign */
};

struct rtl_column {
    const char *name;
    enum rtl_column_type type;
    const char *description;
};

enum rtl_cell_type { RTL_CELL_EMPTY, RTL_CELL_INTEGER, RTL_CELL_REAL, RTL_CELL_TEXT };

/* Any column may hold an empty cell or text, such as "Avg" among GPU numbers. */
struct rtl_cell {
    enum rtl_cell_type type;
    union {
        int64_t integer;
        double real;
        rtl_str text;
    };
};

struct rtl_table;

/* For rows too many to keep. It has one of the two functions, and may be asked for a row again. */
struct rtl_row_maker {
    size_t rows;
    void (*make)(const void *context, size_t row, struct rtl_table *table); /* adds its cells */
    const void *context;
    /* For any thread, with texts that the table has already. */
    void (*copy)(const void *context, size_t row, struct rtl_cell *cells);
};

struct rtl_table {
    const char *name;
    RTL_ARRAY(struct rtl_column) columns;
    RTL_ARRAY(struct rtl_cell) cells; /* row after row */
    struct rtl_row_maker maker;       /* if set, `cells` holds only the row last asked for */
    size_t row_made;
    struct rtl_strtab strings;
    size_t rows_to_show; /* in forms that people read from top to bottom; 0 is all */
    bool is_detail;      /* and so left out of those */
    bool is_for_charts;  /* and no sheet; made only for a page */
    bool out_of_memory;
};

/* A picture of a table. viewer/charts.js has the kinds, and the columns that each takes. */
struct rtl_chart {
    const char *kind, *title; /* static, as are the columns */
    const struct rtl_table *table;
    const char *columns[8];
};

struct rtl_lines {
    const char **items;
    size_t count, capacity;
};

struct rtl_kept {
    void *object;
    void (*destroy)(void *object);
};

/* The sheet, of one column, that says what a trace lacks. */
#define RTL_NOTES_SHEET "notes"
#define RTL_NOTES_COLUMN "note"

/* A report's tables in order, with its words. A zeroed one is empty. */
struct rtl_book {
    RTL_ARRAY(struct rtl_table *) tables;
    struct rtl_table *front;    /* three columns of text that a workbook opens on, or NULL */
    struct rtl_lines warnings;  /* from reading the inputs; shown even after a failure */
    struct rtl_lines remarks;   /* for whoever asked: a sheet that is left out, say */
    struct rtl_lines asides;    /* likewise, but in no file: a count of dropped records, say */
    struct rtl_lines headlines; /* the answer in words, which comes before the tables */
    RTL_ARRAY(struct rtl_chart) charts;
    RTL_ARRAY(struct rtl_kept) kept; /* what row makers need */
    struct rtl_arena arena;          /* for the words */
    bool out_of_memory;
};

struct rtl_table *rtl_table_create(const char *name); /* NULL when out of memory */
void rtl_table_destroy(struct rtl_table *table);      /* accepts NULL */

/* Before any cell. Names are copied; descriptions must be static. */
void rtl_table_add_columns(struct rtl_table *table, const struct rtl_column *columns, size_t count);

/* After the last column, and in place of any cell. */
void rtl_table_make_rows(struct rtl_table *table, struct rtl_row_maker maker);
const struct rtl_cell *rtl_table_made_row(const struct rtl_table *table, size_t row);

/* After the last cell. */
void rtl_table_remove_column(struct rtl_table *table, const char *name);

/* Each adds the next cell, from left to right and then on the next row. */
void rtl_table_empty(struct rtl_table *table);
void rtl_table_integer(struct rtl_table *table, int64_t value); /* INT64_MIN is empty */
void rtl_table_real(struct rtl_table *table, double value);     /* NaN and infinity are empty */
void rtl_table_boolean(struct rtl_table *table, bool value);
void rtl_table_text(struct rtl_table *table, const char *text);
void rtl_table_text_or_empty(struct rtl_table *table, const char *text); /* empty for NULL or "" */
RTL_PRINTF(2) void rtl_table_format(struct rtl_table *table, const char *format, ...);
void rtl_table_copy_cell(struct rtl_table *table, const struct rtl_table *from,
                         const struct rtl_cell *cell);

/* Letters and digits decide, if no name is equal. -1 if there is none, or no table. */
int rtl_table_column(const struct rtl_table *table, const char *name);
/* Whether any of the column's cells is not empty. It may be -1. */
bool rtl_table_has_values(const struct rtl_table *table, int column);

static inline bool rtl_table_is_made(const struct rtl_table *table)
{
    return table->maker.make || table->maker.copy;
}

static inline size_t rtl_table_rows(const struct rtl_table *table)
{
    if (rtl_table_is_made(table))
        return table->maker.rows;
    return table->columns.count ? table->cells.count / table->columns.count : 0;
}

static inline size_t rtl_table_rows_shown(const struct rtl_table *table)
{
    size_t rows = rtl_table_rows(table);
    return table->rows_to_show ? RTL_MIN(rows, table->rows_to_show) : rows;
}

/* A row that was made lasts until another is asked for. */
static inline const struct rtl_cell *rtl_table_row(const struct rtl_table *table, size_t row)
{
    return rtl_table_is_made(table) ? rtl_table_made_row(table, row)
                                    : &table->cells.items[row * table->columns.count];
}

static inline const char *rtl_cell_text(const struct rtl_table *table, const struct rtl_cell *cell)
{
    return rtl_strtab_text(&table->strings, cell->text);
}

/* A text cell of the named column, which must exist; "" for any other cell. */
const char *rtl_table_text_at(const struct rtl_table *table, size_t row, const char *column);

/* The book owns the table. NULL when out of memory. */
struct rtl_table *rtl_book_add(struct rtl_book *book, const char *name,
                               const struct rtl_column *columns, size_t count);
/* A zeroed object that the book passes to `destroy`, which must free it. NULL when out of memory.
 */
void *rtl_book_allocate(struct rtl_book *book, size_t size, void (*destroy)(void *object));
/* Does nothing if it has no table. */
void rtl_book_chart(struct rtl_book *book, struct rtl_chart chart);

/* Adds a copy that holds all its rows. A lack of memory is noted. */
void rtl_book_copy(struct rtl_book *book, const struct rtl_table *table);
/* Destroys a table that no chart shows. */
void rtl_book_drop(struct rtl_book *book, struct rtl_table *table);
void rtl_book_drop_last_if_empty(struct rtl_book *book);
/* NULL if there is none. */
struct rtl_table *rtl_book_table(const struct rtl_book *book, const char *name);
/* Each adds a line to the list of its name. Lines over 2,047 bytes are cut. */
RTL_PRINTF(2) void rtl_book_warn(struct rtl_book *book, const char *format, ...);
RTL_PRINTF(2) void rtl_book_remark(struct rtl_book *book, const char *format, ...);
RTL_PRINTF(2) void rtl_book_aside(struct rtl_book *book, const char *format, ...);
RTL_PRINTF(2) void rtl_book_headline(struct rtl_book *book, const char *format, ...);
/* Fails if the book, or any of its tables, ran out of memory. */
bool rtl_book_check(const struct rtl_book *book, struct rtl_error *err);
/* Leaves the book empty. */
void rtl_book_free(struct rtl_book *book);

#endif
