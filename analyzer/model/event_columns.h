/* Every kind of event as a row of the C library. */
#ifndef RTL_MODEL_EVENT_COLUMNS_H
#define RTL_MODEL_EVENT_COLUMNS_H

#include "base/sort.h"
#include "model/trace.h"
#include "rtl/events.h"

extern const char *const rtl_op_kind_names[RTL_OP_KINDS],
    *const rtl_slice_kind_names[RTL_SLICE_KINDS];

/* Events are numbered through the slices, and then through the ops. Texts belong to the trace. */
struct rtl_event_info rtl_event_row(const struct rtl_trace *trace, size_t number);

/* Only the columns that say where: of GPU work, or with a NULL `op` of a host thread. */
struct rtl_event_info rtl_event_place(const struct rtl_trace *trace, const struct rtl_op *op,
                                      uint32_t thread);

/* A loaded trace's event numbers by start, as `index`. The caller frees it. NULL when out of
 * memory. */
struct rtl_keyed *rtl_events_by_start(const struct rtl_trace *trace);

#endif
