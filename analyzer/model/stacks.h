/* Gives ops their stacks in a trace that has its frames as slices, as PyTorch's has. */
#ifndef RTL_MODEL_STACKS_H
#define RTL_MODEL_STACKS_H

#include "model/trace.h"

/* After it, a scan with RTL_DETAIL_LAUNCH gives each op whatever site the trace has for it. */
bool rtl_find_stacks(struct rtl_trace *trace, struct rtl_error *err);

/* For any moment of a loaded trace. NULL when out of memory; the second accepts NULL. */
struct rtl_stack_finder *rtl_stack_finder_create(struct rtl_trace *trace);
void rtl_stack_finder_destroy(struct rtl_stack_finder *finder);
/* The innermost frame, or 0. A lack of memory is noted in the trace. */
uint32_t rtl_stack_at(struct rtl_stack_finder *finder, uint32_t thread, int64_t time_ns);

/* For when none was found. It names the trace. */
bool rtl_fail_without_stacks(const struct rtl_trace *trace, struct rtl_error *err);

#endif
