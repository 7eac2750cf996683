/* rtl query, which can also keep its traces open for more questions. */
#ifndef RTL_REPORTS_QUERY_H
#define RTL_REPORTS_QUERY_H

#include "reports/report.h"

struct rtl_query_request {
    struct rtl_request common;
    const char *sql; /* with none, the report only opens its traces */
    bool lists_schema;
};

extern const struct rtl_report rtl_report_query;

/* For a result whose inputs are still open. It adds the table `result` to `book`. */
bool rtl_query_again(const struct rtl_result *result, const char *sql, struct rtl_book *book,
                     struct rtl_error *err);
/* Adds the table `schema`. */
void rtl_add_schema(struct rtl_book *book);

#endif
