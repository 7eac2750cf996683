/* Time by name and by GPU, from one pass that keeps no events. */
#ifndef RTL_ANALYSIS_SUMMARY_H
#define RTL_ANALYSIS_SUMMARY_H

#include "analysis/intervals.h"
#include "analysis/steps/steps.h"
#include "model/memory.h"

/* From RTL_BY_RANGE on, shares have names and no numbers. */
enum rtl_breakdown {
    RTL_BY_NOTHING = -1,
    RTL_BY_GPU,
    RTL_BY_PROCESS,
    RTL_BY_STEP,
    RTL_BY_STREAM,
    RTL_BY_RANK,
    RTL_BY_RANGE,
    RTL_BY_CATEGORY,
    RTL_BY_LINE,
    RTL_BY_FUNCTION
};

struct rtl_tally {
    const char *name;
    int64_t count, total_ns;
    int64_t min_ns, max_ns;      /* RTL_UNKNOWN where a file of totals does not say */
    double median_ns, p99_ns;    /* or NAN */
    RTL_ARRAY(double) durations; /* while counting */
};

struct rtl_tallies {
    RTL_ARRAY(struct rtl_tally) by_name; /* most time first */
    int64_t count, total_ns;             /* here each kernel of a batch counts */
    int64_t batches, batched;            /* and the kernels in them */
    struct rtl_map numbers;              /* name to index + 1, while counting */
};

/* The work of one GPU, step, range or the like. */
struct rtl_share {
    int64_t number;   /* or RTL_UNKNOWN */
    const char *name; /* the range's, the process's or the GPU's; may be empty */
    struct rtl_tallies kernels;
    int64_t copies, copy_ns;
};

struct rtl_gpu_use {
    uint32_t gpu;
    int64_t kernels, kernel_ns, copies, copy_ns; /* fills count as copies here */
    int64_t start_ns, end_ns;                    /* of its work */
    int64_t busy_ns;                             /* overlapping work counts once */
    struct rtl_intervals work;
};

struct rtl_summary {
    struct rtl_tallies kernels, copies; /* copies and fills */
    struct rtl_tallies host;            /* only when there is no GPU work */
    RTL_ARRAY(struct rtl_gpu_use) gpus; /* that did work, by id */
    RTL_ARRAY(struct rtl_share)
    shares; /* by number, or by time; unasked, those of recorded lines */
    struct rtl_step_times steps;
    struct rtl_memory_peaks memory;
};

struct rtl_summary_options {
    enum rtl_breakdown by;
    bool with_packages;
    bool needs_percentiles; /* also of a long database, whose durations then take memory */
};

/* Names point into the trace. Free the summary whatever the outcome. */
bool rtl_summarise(struct rtl_trace *trace, struct rtl_summary_options options,
                   struct rtl_summary *summary, struct rtl_error *err);
void rtl_summary_free(struct rtl_summary *summary);

#endif
