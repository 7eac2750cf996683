/* Gives ops their stacks in a trace that has its frames as slices, as PyTorch's has. */
#ifndef RTL_MODEL_STACKS_H
#define RTL_MODEL_STACKS_H

#include "model/trace.h"

/* After it, a scan with RTL_DETAIL_LAUNCH gives each op whatever site the trace has for it. */
bool rtl_find_stacks(struct rtl_trace *trace, struct rtl_error *err);

/* For when none was found. It names the trace. */
bool rtl_fail_without_stacks(const struct rtl_trace *trace, struct rtl_error *err);

#endif
