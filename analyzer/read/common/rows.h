/* rows: a database's table as facts. */
#ifndef RTL_READ_COMMON_ROWS_H
#define RTL_READ_COMMON_ROWS_H

#include "read/common/facts.h"
#include "sqlite/database.h"

/* A list of these ends with a NULL name. The visitor reads those that are no fact by position. */
struct rtl_fact_column {
    const char *name; /* as rtl_database_scan() takes it */
    enum rtl_fact fact;
};

typedef bool rtl_facts_visitor(void *context, sqlite3_stmt *row, struct rtl_facts *facts,
                               struct rtl_error *err);

bool rtl_scan_facts(const struct rtl_database *database, const char *table,
                    const struct rtl_fact_column *columns, rtl_facts_visitor *visit, void *context,
                    struct rtl_error *err);

static inline rtl_str rtl_row_string(struct rtl_trace *trace, sqlite3_stmt *row, int column)
{
    return rtl_trace_intern_span(trace, rtl_row_text(row, column));
}

#endif
