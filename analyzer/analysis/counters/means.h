/* The mean counters of each kernel and grid, and the derived counters that follow from them. */
#ifndef RTL_ANALYSIS_COUNTERS_MEANS_H
#define RTL_ANALYSIS_COUNTERS_MEANS_H

#include "analysis/counters/gpu.h"
#include "analysis/counters/recipe.h"

struct rtl_counted_kernel {
    rtl_str name;
    uint32_t shape;
    uint32_t number;            /* under which its counters are kept */
    int64_t launches, total_ns; /* of those that the means are of */
    int64_t shared;             /* counted launches that overlapped another kernel */
    bool is_never_alone;        /* or else the means leave those out */
};

struct rtl_counter_means {
    RTL_ARRAY(struct rtl_counted_kernel) kernels; /* the longest first */
    struct rtl_gpu_facts gpu;                     /* of the first of them */
    struct rtl_counter_catalog catalog;
    bool has_catalog;
    int64_t on_other_gpus; /* counted launches on GPUs of another kind, which are left out */

    struct rtl_strtab names; /* of counters, without what tells their instance */
    struct rtl_map places;   /* a kernel's number and a name, to 1 + a place among `sums` */
    RTL_ARRAY(struct rtl_counter_sum) sums;
    RTL_ARRAY(struct rtl_derivation *) derivations; /* by name */
    struct rtl_arena arena;
    bool out_of_memory;
};

/* Of a loaded trace. `peaks` may be NULL. Free them whatever the outcome. */
bool rtl_counter_means_find(struct rtl_counter_means *means, const struct rtl_trace *trace,
                            const struct rtl_peaks *peaks);
void rtl_counter_means_free(struct rtl_counter_means *means);

/* For one launch: by its formula, or else as the trace has it. NAN if neither is possible. */
double rtl_counter_mean(struct rtl_counter_means *means, const struct rtl_counted_kernel *kernel,
                        const char *name);

#endif
