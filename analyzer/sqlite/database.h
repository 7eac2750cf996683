/* A SQLite file from anywhere, opened so that it is not changed, runs nothing and cannot
 * keep a query going for ever. Single-threaded. */
#ifndef RTL_SQLITE_DATABASE_H
#define RTL_SQLITE_DATABASE_H

#include "io/input.h"

#include <sqlite3.h>

struct rtl_database {
    sqlite3 *handle;
    int64_t work_left; /* queries are stopped once they have done far more than the file's size */
};

/* Whether a file's first bytes are SQLite's. */
bool rtl_is_database(struct rtl_span head);

/* A plain file is read in place. A stream, or a file whose journal must be replayed, is copied to
 * the temporary folder first. The caller closes `*database`; `input` may be closed before that. */
bool rtl_database_open(struct rtl_input *input, struct rtl_database **database,
                       struct rtl_error *err);
void rtl_database_close(struct rtl_database *database); /* accepts NULL */

/* Words SQLite's last error for the user. Returns false. */
bool rtl_database_fail(const struct rtl_database *database, struct rtl_error *err);

/* The same, after the file's name. */
static inline bool rtl_database_fail_in(const struct rtl_database *database, const char *path,
                                        struct rtl_error *err)
{
    rtl_database_fail(database, err);
    return rtl_error_prefix(err, "%s", path);
}

/* Frees `sql`, which is from sqlite3_mprintf and may be NULL. Returns NULL on any failure. */
sqlite3_stmt *rtl_database_prepare(const struct rtl_database *database, char *sql);

/* Runs `sql`, which it frees, for its first value: SQLITE_ROW, SQLITE_DONE or an error. `number`
 * may be NULL. */
int rtl_database_find_number(const struct rtl_database *database, char *sql, int64_t *number);

/* A statement that knows a table's columns, for the two below. The caller finalizes it; they accept
 * NULL. */
sqlite3_stmt *rtl_database_select_all(const struct rtl_database *database, const char *table);
/* The table's own spelling of a column, or NULL if it has none. */
const char *rtl_find_column(sqlite3_stmt *all, struct rtl_span name);
/* The same for the first of `choices` ("a|b") that it has, which becomes `*choice`. */
const char *rtl_choose_column(sqlite3_stmt *all, const char *choices, struct rtl_span *choice);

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

/* The least and the greatest of a table's rowids; 0 if it has none. */
void rtl_find_rowids(const struct rtl_database *database, const char *table, int64_t ends[2]);

#endif
