/* How much of everything a trace holds. Kernels known only as totals count too. */
#ifndef RTL_ANALYSIS_COUNTS_H
#define RTL_ANALYSIS_COUNTS_H

#include "model/trace.h"

struct rtl_event_counts {
    int64_t kernels, kernel_ns, distinct_kernels; /* with each kernel of a batch */
    int64_t batches;
    int64_t copies, copy_ns, fills;
    int64_t calls, markers, other_slices, samples;
    int64_t gpus;             /* that did work */
    int64_t start_ns, end_ns; /* of all ops and slices; 0 and 0 if there are none */
};

/* In one scan. It fails if the trace cannot be read on. */
bool rtl_count_events(struct rtl_trace *trace, struct rtl_event_counts *counts,
                      struct rtl_error *err);

#endif
