/*
 * Gathers rows of integers, and inserts many with one statement. SQLite reads them from
 * a virtual table, which costs less than binding each value.
 */
#ifndef RTL_EXPORT_RPD_INSERTER_H
#define RTL_EXPORT_RPD_INSERTER_H

#include <sqlite3.h>
#include <stdint.h>

#define RTL_INSERT_NULL INT64_MIN

enum { RTL_INSERT_ROWS = 256, RTL_INSERT_COLUMNS = 20 };

struct rtl_inserter {
    sqlite3_stmt *statement;
    int columns, rows;
    int64_t next_id; /* one above the table's highest, if the caller has told it; else 0 */
    int64_t values[RTL_INSERT_ROWS * RTL_INSERT_COLUMNS];
};

/*
 * These return an SQLite status. `target` is a table, perhaps with its columns. `selection` makes
 * its row of the values a, b, c...; NULL takes them as they are.
 */
int rtl_inserter_open(struct rtl_inserter *inserter, sqlite3 *db, const char *target,
                      const char *selection, int columns);
int rtl_inserter_add(struct rtl_inserter *inserter, const int64_t *row);
int rtl_inserter_flush(struct rtl_inserter *inserter);
void rtl_inserter_close(struct rtl_inserter *inserter);

#endif
