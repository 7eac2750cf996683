/* What the analyses of counters and of occupancy know of a trace's GPU. */
#ifndef RTL_ANALYSIS_COUNTERS_GPU_H
#define RTL_ANALYSIS_COUNTERS_GPU_H

#include "analysis/operators/peaks.h"
#include "model/trace.h"

struct rtl_gpu_facts {
    const char *architecture; /* "" if not known */
    uint32_t compute_units;   /* or 0 */
    struct rtl_peaks peaks;   /* zeroed if not known */
};

/* `given` are the user's peaks, or NULL. */
static inline struct rtl_gpu_facts rtl_gpu_facts_of(const struct rtl_trace *trace, uint32_t index,
                                                    const struct rtl_peaks *given)
{
    const struct rtl_gpu *gpu = &trace->gpus.items[index];
    struct rtl_gpu_facts facts = {rtl_trace_text(trace, gpu->architecture),
                                  .compute_units = gpu->compute_units};
    if (given)
        facts.peaks = *given;
    /* Profilers name some parts only by their series, such as MI200. */
    else if (!rtl_peaks_of_gpu(rtl_trace_text(trace, gpu->product), facts.architecture,
                               gpu->compute_units, &facts.peaks) &&
             !(*facts.architecture &&
               rtl_peaks_of_gpu("", facts.architecture, gpu->compute_units, &facts.peaks)))
        facts.peaks = (struct rtl_peaks){0};
    if (!*facts.architecture && facts.peaks.architecture)
        facts.architecture = facts.peaks.architecture;
    if (!facts.compute_units)
        facts.compute_units = facts.peaks.compute_units;
    return facts;
}

#endif
