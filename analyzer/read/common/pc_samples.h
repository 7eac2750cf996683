/* What the readers of PC samples share. */
#ifndef RTL_READ_COMMON_PC_SAMPLES_H
#define RTL_READ_COMMON_PC_SAMPLES_H

#include "base/span.h"
#include "model/trace.h"

/* An instruction's type or a reason for a stall, without rocprofiler-sdk's prefix. */
rtl_str rtl_pc_word(struct rtl_trace *trace, struct rtl_span name);

/* A mask of 64 lanes, in decimal; or 0. */
uint64_t rtl_pc_exec_mask(struct rtl_span text);

static inline enum rtl_issue rtl_pc_issue(int64_t issued)
{
    return issued == RTL_UNKNOWN ? RTL_ISSUE_UNKNOWN : issued ? RTL_ISSUED : RTL_STALLED;
}

/* Gives the samples from `first_sample` on their kernels, from `first_op` on, by dispatch id. */
void rtl_tie_pc_samples(struct rtl_trace *trace, size_t first_sample, size_t first_op);

#endif
