/* Marks the critical path in a trace, for a timeline to show. */
#ifndef RTL_REWRITE_MARKS_H
#define RTL_REWRITE_MARKS_H

#include "model/trace.h"

/* Loads the trace. It gets a track with the path's parts, and each op on it the arg critical=1. */
bool rtl_mark_critical_path(struct rtl_trace *trace, struct rtl_error *err);

#endif
