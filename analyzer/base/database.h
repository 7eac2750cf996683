/* database: a SQLite file from anywhere, opened so that it is not changed, runs nothing and cannot
 * keep a query going for ever. Single-threaded. */
#ifndef RTL_BASE_DATABASE_H
#define RTL_BASE_DATABASE_H

#include "base/input.h"

#include <sqlite3.h>

struct rtl_database {
    sqlite3 *handle;
    int64_t work_left; /* queries are stopped once they have done far more than the file's size */
};

bool rtl_is_database(struct rtl_span head);

/* A plain file is read in place. A stream, or a file whose journal must be replayed, is copied to
 * the temporary folder first. The caller closes `*database`; `input` may be closed before that. */
bool rtl_database_open(struct rtl_input *input, struct rtl_database **database,
                       struct rtl_error *err);
void rtl_database_close(struct rtl_database *database); /* accepts NULL */

/* Words SQLite's last error for the user. Returns false. */
bool rtl_database_fail(const struct rtl_database *database, struct rtl_error *err);

/* Frees `sql`, which is from sqlite3_mprintf and may be NULL. Returns NULL on any failure. */
sqlite3_stmt *rtl_database_prepare(const struct rtl_database *database, char *sql);

/* Views count as tables. Letter case is ignored, as in SQL. */
bool rtl_database_has_table(const struct rtl_database *database, const char *table);
bool rtl_database_has_column(const struct rtl_database *database, const char *table,
                             const char *column);

/* Calls `visit` for each row of `table`, and does nothing if there is no such table. The row has
 * the NULL-terminated `columns` in order: "a|b" is the first of the two that exists, and a column
 * that does not exist reads as NULL. */
typedef bool rtl_row_visitor(void *context, sqlite3_stmt *row, struct rtl_error *err);
bool rtl_database_scan(const struct rtl_database *database, const char *table,
                       const char *const *columns, rtl_row_visitor *visit, void *context,
                       struct rtl_error *err);

/* Borrowed until the next row; empty for NULL. */
static inline struct rtl_span rtl_row_text(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return (struct rtl_span){text, text ? (size_t)sqlite3_column_bytes(row, column) : 0};
}

static inline int64_t rtl_row_integer_or(sqlite3_stmt *row, int column, int64_t fallback)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? fallback
                                                           : sqlite3_column_int64(row, column);
}

#endif
