/* GPU time by call stack, for the formats of profilers that sample. */
#ifndef RTL_EXPORT_PROFILE_H
#define RTL_EXPORT_PROFILE_H

#include "model/trace.h"

struct rtl_stack_sum {
    uint32_t frame; /* the kernel or copy, under its stack */
    int64_t count, total_ns;
};

/* The caller frees the items. */
struct rtl_profile {
    struct rtl_stack_sum *items;
    size_t count, capacity;
};

/* Fails for a trace with no stacks. Work that has none stands alone. */
bool rtl_profile_of(struct rtl_trace *trace, struct rtl_profile *profile, struct rtl_error *err);

#endif
