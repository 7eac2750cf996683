/* For a caller that must outlive any query. */
#ifndef RTL_QUERY_LIMITS_H
#define RTL_QUERY_LIMITS_H

#include "query/query.h"

/* As rtl_sql_run, but it fails after so many seconds, and stops after so many rows, and says so. */
bool rtl_sql_run_within(struct rtl_sql *sql, const char *text, size_t most_rows, int most_seconds,
                        struct rtl_book *book, struct rtl_error *err);

#endif
