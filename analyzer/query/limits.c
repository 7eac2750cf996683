/* Stops a query that gives too many rows or takes too long. */
#include "query/limits.h"

#include "query/internal.h"

#include <time.h>

struct watch {
    sqlite3 *database;
    size_t rows, most_rows;
    time_t deadline;
    bool is_late;
};

static time_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec;
}

static int check_time(void *context)
{
    struct watch *watch = context;
    return watch->is_late = now() > watch->deadline;
}

static int count_row(unsigned event, void *context, void *statement, void *unused)
{
    (void)event, (void)statement, (void)unused;
    struct watch *watch = context;
    if (++watch->rows > watch->most_rows)
        sqlite3_interrupt(watch->database);
    return 0;
}

bool rtl_sql_run_within(struct rtl_sql *sql, const char *text, size_t most_rows, int most_seconds,
                        struct rtl_book *book, struct rtl_error *err)
{
    enum { INSTRUCTIONS = 100000 };
    struct watch watch = {sql->database, 0, most_rows, .deadline = now() + most_seconds};
    sqlite3_progress_handler(sql->database, INSTRUCTIONS, check_time, &watch);
    sqlite3_trace_v2(sql->database, SQLITE_TRACE_ROW, count_row, &watch);
    const bool ok = rtl_sql_run(sql, text, book, err);
    sqlite3_trace_v2(sql->database, 0, NULL, NULL);
    sqlite3_progress_handler(sql->database, 0, NULL, NULL);
    struct rtl_table *table = rtl_book_table(book, "result");
    if (watch.is_late)
        return rtl_fail(err, "the query was stopped after %d s; `rtl query` has no limit",
                        most_seconds);
    if (!table || rtl_table_rows(table) <= most_rows)
        return ok;
    table->cells.count = most_rows * table->columns.count;
    rtl_book_remark(book, "only the first %zu rows are shown; `rtl query` gives them all",
                    most_rows);
    return rtl_book_check(book, err);
}
