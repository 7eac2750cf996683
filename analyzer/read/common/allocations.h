/* Where a foreign file's allocation lies, as the args of model/memory.h. */
#ifndef RTL_READ_COMMON_ALLOCATIONS_H
#define RTL_READ_COMMON_ALLOCATIONS_H

#include "read/common/attrs.h"
#include "read/common/late_args.h"

enum { RTL_MOST_ALLOCATION_ARGS = 4 };

/* The GPU's number; RTL_UNKNOWN for a CPU, or an agent that the table lacks. */
int64_t rtl_allocation_gpu(struct rtl_agents *agents, struct rtl_trace *trace, int64_t agent);

/* Those of bytes, address, queue and gpu that are known. Returns how many. */
size_t rtl_allocation_args(struct rtl_trace *trace, struct rtl_agents *agents,
                           const struct rtl_attrs *attrs, struct rtl_span address,
                           struct rtl_arg args[RTL_MOST_ALLOCATION_ARGS]);

#endif
