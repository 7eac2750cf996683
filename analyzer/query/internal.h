/* What the parts of a query share. */
#ifndef RTL_QUERY_INTERNAL_H
#define RTL_QUERY_INTERNAL_H

#include "analysis/dataset/dataset.h"
#include "base/sort.h"
#include "query/query.h"

#include <sqlite3.h>

/* One of the datasets' tables, with the rows of all of them. Columns are read when first used. */
struct joint_table {
    struct rtl_sql *sql;
    enum rtl_relation relation;
    size_t rows;
    int64_t *values[RTL_ATTRIBUTES];           /* by column; texts are among the query's strings */
    struct rtl_keyed *indexes[RTL_ATTRIBUTES]; /* likewise: the rows by value */
};

struct rtl_sql {
    struct rtl_sql_sources sources;
    struct rtl_dataset **datasets;
    sqlite3 *database;
    struct joint_table tables[RTL_RELATIONS];
    struct rtl_strtab strings;
};

/* Each returns SQLite's status. */
int sql_add_event_tables(struct rtl_sql *sql); /* event_tables.c */
int sql_add_functions(sqlite3 *database);      /* functions.c */

/* sheet_tables.c. `*is_found` tells whether any trace has that sheet. */
bool sql_add_sheet(struct rtl_sql *sql, const char *name, bool *is_found, struct rtl_error *err);

#endif
