/* SQL over the datasets of some traces, read-only. */
#ifndef RTL_QUERY_QUERY_H
#define RTL_QUERY_QUERY_H

#include "model/table.h"
#include "model/trace.h"

struct rtl_sql_sources {
    struct rtl_trace *const *traces;
    size_t count;
    /* Adds a trace's sheets to a book, for a table that is not a dataset's. */
    bool (*add_sheets)(struct rtl_trace *trace, const char *wanted, struct rtl_book *book,
                       struct rtl_error *err);
};

/* It borrows the traces. Close it whatever the outcome. */
struct rtl_sql;
bool rtl_sql_open(const struct rtl_sql_sources *sources, struct rtl_sql **sql,
                  struct rtl_error *err);
void rtl_sql_close(struct rtl_sql *sql); /* accepts NULL */

/* Runs one statement, and adds the table `result` to the book. */
bool rtl_sql_run(struct rtl_sql *sql, const char *typed, struct rtl_book *book,
                 struct rtl_error *err);

/* Whether the text ends with a statement's semicolon. */
bool rtl_sql_is_complete(const char *text);

#endif
