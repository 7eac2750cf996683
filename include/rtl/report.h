/* Any report, as tables in memory. The rules of trace.h hold. */
#ifndef RTL_REPORT_H
#define RTL_REPORT_H

#include "models.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* A report's tables. It owns all the texts that are read from it, and needs no trace. */
struct rtl_result;

/* All but `size` may be zero. */
struct rtl_report_inputs {
    size_t size;
    struct rtl_trace *trace;   /* in place of the first path among the arguments */
    struct rtl_models *models; /* in place of the built-in ones */
    struct rtl_trace *against; /* in place of the second, for "compare" and "diff" */
};

struct rtl_table_info {
    const char *name;
    size_t rows, columns;
};

struct rtl_column_info {
    const char *name;
    const char *description; /* may be empty */
};

enum rtl_datum_kind { RTL_DATUM_EMPTY, RTL_DATUM_INTEGER, RTL_DATUM_REAL, RTL_DATUM_TEXT };

/* A cell, in the unit that its column names. This struct and its kinds never grow. */
struct rtl_datum {
    int64_t kind;     /* enum rtl_datum_kind */
    int64_t integer;  /* of an integer */
    double real;      /* of either number; else NaN */
    const char *text; /* of text; else NULL */
};

/* "summary", "compare", "all", "kernels" and so on. NULL past the last. */
const char *rtl_report_name(size_t index);

/*
 * `arguments` are the command's, but for those that name outputs, and end with NULL:
 * {"trace.db", "--kernel-details", NULL}. Either they or `inputs` may be NULL. The caller closes
 * the result, which is NULL on failure.
 */
struct rtl_result *rtl_run_report(const char *name, const char *const *arguments,
                                  const struct rtl_report_inputs *inputs);
void rtl_close_result(struct rtl_result *result); /* accepts NULL */

/* What the command would print beside the tables, such as what is missing. NULL past the last. */
const char *rtl_result_note(const struct rtl_result *result, size_t index);

/* The answer in words, a line at a time, where the report has one. NULL past the last. */
const char *rtl_result_headline(const struct rtl_result *result, size_t index);
/* False if a limit such as --fail-over was exceeded, where the command would exit with 3. */
bool rtl_result_passed(const struct rtl_result *result);

/* The readers fail for a table, column or row that the result does not have. */
size_t rtl_table_count(const struct rtl_result *result);
bool rtl_read_table(const struct rtl_result *result, size_t table, struct rtl_table_info *info,
                    size_t size);
bool rtl_read_column(const struct rtl_result *result, size_t table, size_t column,
                     struct rtl_column_info *info, size_t size);
/* `count` cells of one column, from row `first` down. */
bool rtl_read_cells(struct rtl_result *result, size_t table, size_t column, size_t first,
                    size_t count, struct rtl_datum *cells);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
