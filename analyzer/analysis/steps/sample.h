/* The kernels in which steps are looked for. */
#ifndef RTL_ANALYSIS_STEPS_SAMPLE_H
#define RTL_ANALYSIS_STEPS_SAMPLE_H

#include "model/trace.h"

struct rtl_sampled_kernel {
    int64_t start_ns, end_ns;
    rtl_str name;
    uint32_t op;      /* the caller's */
    uint32_t pid;     /* or 0 */
    uint16_t kernels; /* more than one in a batch */
    uint16_t gpu;
};
_Static_assert(sizeof(struct rtl_sampled_kernel) == 32, "a size that rtl_sort_by_key takes");

static inline struct rtl_sampled_kernel
rtl_sampled_kernel_of(const struct rtl_trace *trace, const struct rtl_op *op, uint32_t index)
{
    const int64_t pid = rtl_op_pid(trace, op);
    return (struct rtl_sampled_kernel){
        op->start_ns,
        op->end_ns,
        op->name,
        index,
        pid == RTL_UNKNOWN ? 0 : (uint32_t)pid,
        (uint16_t)RTL_MIN(rtl_kernels_named(trace, op->name), UINT16_MAX),
        (uint16_t)rtl_op_gpu(trace, op)};
}

/* Zeroed at first. The caller frees the list's items. */
struct rtl_kernel_sample {
    RTL_ARRAY(struct rtl_sampled_kernel) list;
};

/*
 * Leaves the busiest GPU's kernels, by start, without those of processes that ran beside its
 * busiest one. False when out of memory.
 */
bool rtl_narrow_sample(struct rtl_kernel_sample *sample);

#endif
