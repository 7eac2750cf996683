/* Steps found from kernels alone, by the names that recur and the gaps between them. */
#ifndef RTL_ANALYSIS_STEPS_REPETITION_H
#define RTL_ANALYSIS_STEPS_REPETITION_H

#include "model/trace.h"

struct rtl_sampled_kernel {
    int64_t start_ns, end_ns;
    rtl_str name;
    uint32_t kernels; /* more than one in a batch */
    uint32_t gpu, op; /* `op` is the caller's */
};

static inline struct rtl_sampled_kernel
rtl_sampled_kernel_of(const struct rtl_trace *trace, const struct rtl_op *op, uint32_t index)
{
    return (struct rtl_sampled_kernel){
        op->start_ns,          op->end_ns, op->name, (uint32_t)rtl_kernels_named(trace, op->name),
        rtl_op_gpu(trace, op), index};
}

/* Zeroed at first. The caller frees the list's items. */
struct rtl_kernel_sample {
    RTL_ARRAY(struct rtl_sampled_kernel) list;
};

struct rtl_cuts {
    size_t *items;
    size_t count, capacity;
};

/*
 * Leaves the busiest GPU's kernels, by start, and lists where each step starts among them and then
 * where the last one ends; nothing if they do not repeat. False when out of memory.
 */
bool rtl_find_repetition(const struct rtl_trace *trace, struct rtl_kernel_sample *sample,
                         struct rtl_cuts *cuts);

#endif
