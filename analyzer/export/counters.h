/* Notes a timeline's hardware counters whose names would not tell a reader what they are. */
#ifndef RTL_EXPORT_COUNTERS_H
#define RTL_EXPORT_COUNTERS_H

#include "read/common/fields.h"

/* A zeroed one is empty. */
struct rtl_counter_names {
    struct rtl_map seen;
    RTL_ARRAY(char) text; /* the names, with spaces between; if there are any, a NUL follows */
};

/* A lack of memory is noted in the trace. */
void rtl_counter_names_add(struct rtl_counter_names *names, struct rtl_trace *trace,
                           const struct rtl_op *op);
void rtl_counter_names_free(struct rtl_counter_names *names);

#endif
