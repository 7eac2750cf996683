/* Steps found from kernels alone, by the names that recur and the gaps between them. */
#ifndef RTL_ANALYSIS_STEPS_REPETITION_H
#define RTL_ANALYSIS_STEPS_REPETITION_H

#include "analysis/steps/sample.h"

struct rtl_cuts {
    size_t *items;
    size_t count, capacity;
};

/*
 * Narrows the sample, and lists where each step starts in it and then where the last one ends;
 * nothing if its kernels do not repeat. False when out of memory.
 */
bool rtl_find_repetition(const struct rtl_trace *trace, struct rtl_kernel_sample *sample,
                         struct rtl_cuts *cuts);

#endif
