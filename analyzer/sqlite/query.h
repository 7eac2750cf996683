/*
 * Every row of a big table, with the rows of other tables that it refers to. Plain tables
 * are read from their pages (btree.h), and SQLite takes over at the first thing that is not plain.
 */
#ifndef RTL_SQLITE_QUERY_H
#define RTL_SQLITE_QUERY_H

#include "io/progress.h"
#include "sqlite/database.h"
#include "sqlite/field.h"

enum { RTL_QUERY_TABLES = 8, RTL_QUERY_COLUMNS = 40, RTL_MAIN_TABLE = 0, RTL_NO_TABLE = -1 };

enum { RTL_KNOWN_KEYS = 1 << 12 }; /* a key's place is its remainder */

struct rtl_query_table {
    const char *name;
    struct rtl_span key; /* its column that must equal... */
    size_t reference;    /* ...this column of the query */
    /* The visitor's, or NULL. Where the key is at its place in here, the fields may be stale. */
    const int64_t *known_keys;
};

struct rtl_query_column {
    struct rtl_span name;
    int table;
    bool is_text;
};

enum rtl_query_test { RTL_ANY_ROW, RTL_IS, RTL_IS_NOT };

struct rtl_query_filter {
    enum rtl_query_test test;
    size_t column;
    int64_t value;
};

/* It borrows every name. */
struct rtl_query {
    const struct rtl_database *database;
    struct rtl_query_table tables[RTL_QUERY_TABLES];
    struct rtl_query_column columns[RTL_QUERY_COLUMNS];
    size_t table_count, column_count;
    struct rtl_query_filter filter;
    int64_t first_rowid, last_rowid; /* of the main table; each may be 0 for no limit */
};

typedef bool rtl_field_visitor(void *context, const struct rtl_field *row, struct rtl_error *err);

/* A query of one table, with no column yet. It borrows both. */
struct rtl_query rtl_query_of(const struct rtl_database *database, const char *table);

/* Joins `table` where its `key` ("a|b" is the first that exists) equals an integer selected before.
 * Returns its number, or RTL_NO_TABLE if the file lacks the table, the key or that column. */
int rtl_query_join(struct rtl_query *query, const char *table, const char *key, size_t reference);

/* `names` are separated by spaces. A column that the file lacks, or of RTL_NO_TABLE, is NULL. */
void rtl_query_select(struct rtl_query *query, int table, const char *names);
void rtl_query_select_text(struct rtl_query *query, int table, const char *names);

/* Keeps only the rows in which an integer column of the main table is, or is not, `value`. */
void rtl_query_filter(struct rtl_query *query, size_t column, enum rtl_query_test test,
                      int64_t value);

/* SQLite's errors are prefixed with `path`, and the visitor's are left as they are. */
bool rtl_query_run(const struct rtl_query *query, const char *path, rtl_field_visitor *visit,
                   void *context, struct rtl_error *err);

/*
 * Runs it in `count` parts of the main table, each with a context and on any thread. False, after
 * any number of rows, unless all is plain and the visitor, which gets no error, goes on.
 */
bool rtl_query_run_parts(const struct rtl_query *query, rtl_field_visitor *visit, void *contexts,
                         size_t context_size, size_t count);
/* The two halves of rtl_query_run. SQLite goes on after the `rows` visited so far. */
struct rtl_query_run {
    const struct rtl_query *query;
    rtl_field_visitor *visit;
    void *context;
    struct rtl_error *err;
    uint64_t rows;
    bool stopped; /* by the visitor or a lack of memory, with `err` set */
};

/* Both return whether they got to the end. */
bool rtl_query_read_pages(struct rtl_query_run *run);
bool rtl_query_ask_sqlite(struct rtl_query_run *run);

static inline bool rtl_query_visit(struct rtl_query_run *run, const struct rtl_field *row)
{
    enum { ROWS_TO_A_COUNT = 1 << 16 };
    if (++run->rows % ROWS_TO_A_COUNT == 0)
        rtl_progress_add(RTL_ROWS_READ, ROWS_TO_A_COUNT);
    run->stopped = !run->visit(run->context, row, run->err);
    return !run->stopped;
}

#endif
