/* A trace as the tables of schema.h, a column at a time. It works out only what is asked for. */
#ifndef RTL_ANALYSIS_DATASET_DATASET_H
#define RTL_ANALYSIS_DATASET_DATASET_H

#include "analysis/dataset/schema.h"
#include "model/trace.h"

/* It borrows the trace, and loads it. `run` names it; NULL when out of memory. */
struct rtl_dataset *rtl_dataset_create(struct rtl_trace *trace, const char *run);
void rtl_dataset_destroy(struct rtl_dataset *dataset); /* accepts NULL */

bool rtl_dataset_rows(struct rtl_dataset *dataset, enum rtl_relation relation, size_t *count,
                      struct rtl_error *err);

/*
 * `count` values of a column, from row `first` on. A text is one of the trace's strings, a real is
 * its bits, and an empty value is RTL_UNKNOWN.
 */
bool rtl_dataset_read(struct rtl_dataset *dataset, enum rtl_relation relation, size_t column,
                      size_t first, size_t count, int64_t *values, struct rtl_error *err);

static inline double rtl_real_in(int64_t value)
{
    double real;
    memcpy(&real, &value, sizeof real);
    return real;
}

#endif
