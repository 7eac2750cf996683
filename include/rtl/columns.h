/* A trace's events as the tables of `rtl query`, a column at a time. The rules of trace.h hold. */
#ifndef RTL_COLUMNS_H
#define RTL_COLUMNS_H

#include "trace.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct rtl_columns;

struct rtl_vector_info {
    const char *name, *description;
    const char *type; /* "integer", "real" or "text" */
};

/* `table` is "kernels", "steps" and so on. Close it before the trace. */
struct rtl_columns *rtl_open_columns(struct rtl_trace *trace, const char *table);
void rtl_close_columns(struct rtl_columns *columns); /* accepts NULL */

size_t rtl_row_count(const struct rtl_columns *columns);
size_t rtl_vector_count(const struct rtl_columns *columns);
bool rtl_describe_vector(const struct rtl_columns *columns, size_t index,
                         struct rtl_vector_info *info, size_t size);

/*
 * Fills 8 bytes for each row. An integer is an int64_t, or RTL_NOT_RECORDED. A real is a double, or
 * NaN. A text is an int64_t for rtl_vector_text, counted from 0 in this column, or -1.
 */
bool rtl_read_vector(struct rtl_columns *columns, size_t index, void *values);
/* Of the column that was read last, and valid until the trace is closed. NULL past the last. */
const char *rtl_vector_text(const struct rtl_columns *columns, size_t number);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
