/* A database's table as attributes. */
#ifndef RTL_READ_COMMON_ROWS_H
#define RTL_READ_COMMON_ROWS_H

#include "read/common/attrs.h"
#include "sqlite/database.h"

/* A list of these ends with a NULL name. The visitor reads those that are no attribute by position.
 */
struct rtl_attr_column {
    const char *name; /* as rtl_database_scan() takes it */
    enum rtl_attr attr;
};

typedef bool rtl_attrs_visitor(void *context, sqlite3_stmt *row, struct rtl_attrs *attrs,
                               struct rtl_error *err);

/* Visits each row of a table. `columns` ends with a zeroed one. */
bool rtl_scan_attrs(const struct rtl_database *database, const char *table,
                    const struct rtl_attr_column *columns, rtl_attrs_visitor *visit, void *context,
                    struct rtl_error *err);

static inline rtl_str rtl_row_string(struct rtl_trace *trace, sqlite3_stmt *row, int column)
{
    return rtl_trace_intern_span(trace, rtl_row_text(row, column));
}

#endif
