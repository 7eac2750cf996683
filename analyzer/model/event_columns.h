/*
 * Every kind of event as a row with the same columns. The one table here describes them for the
 * sheet `events`, for C, for Python and for the manual.
 */
#ifndef RTL_MODEL_EVENT_COLUMNS_H
#define RTL_MODEL_EVENT_COLUMNS_H

#include "base/sort.h"
#include "model/table.h"
#include "model/trace.h"
#include "rtl/events.h"

struct rtl_event_column {
    struct rtl_column column;
    size_t offset; /* in struct rtl_event_info, of a `const char *` for text and else an int64_t */
    int64_t empty; /* the number that stands for "not recorded" */
};

/* Ends with a zeroed row. */
extern const struct rtl_event_column rtl_event_columns[];

/* Events are numbered through the slices, and then through the ops. Texts belong to the trace. */
struct rtl_event_info rtl_event_row(const struct rtl_trace *trace, size_t number);

/* Only the columns that say where: of GPU work, or with a NULL `op` of a host thread. */
struct rtl_event_info rtl_event_place(const struct rtl_trace *trace, const struct rtl_op *op,
                                      uint32_t thread);

/* A loaded trace's event numbers by start, as `index`. The caller frees it. NULL when out of
 * memory. */
struct rtl_keyed *rtl_events_by_start(const struct rtl_trace *trace);

#endif
