/* The rounds of a training or serving loop, and the events that belong to each. */
#ifndef RTL_ANALYSIS_STEPS_STEPS_H
#define RTL_ANALYSIS_STEPS_STEPS_H

#include "analysis/steps/load.h"
#include "analysis/steps/repetition.h"
#include "model/selection.h"

struct rtl_step {
    int64_t start_ns, end_ns; /* of the time in which its work was launched */
    int64_t length_ns;        /* its period on the busiest GPU, with the idle time after it */
    int64_t period_ns;        /* where that begins */
    int64_t host_ns;          /* to the next step's start; of the last, to its own end */
    rtl_str name;             /* of its marker, or 0 */
    struct rtl_step_load load;
    /* Of its GPU work. Busy time is that of the GPU that has the most. */
    int64_t work_count, work_ns, busy_ns, gpu_start_ns, gpu_end_ns;
    struct rtl_step_work {
        int64_t count, start_ns, end_ns;
    } on_busiest;
};

/* Zeroed at first. The caller frees the list's items. */
struct rtl_steps {
    RTL_ARRAY(struct rtl_step) list;
    const char *source; /* in words: "annotations" */
    bool by_launch;     /* or else work goes by when it started */
    bool by_repetition;
    uint32_t gpu;     /* the busiest, in a loaded trace */
    int64_t first_ns; /* where the first period begins */
};

#define RTL_NO_STEPS "has no step markers, and its kernels do not repeat"

/* Both load the trace and link its launches. Finding none is no failure. */
bool rtl_find_steps(struct rtl_trace *trace, struct rtl_steps *steps, struct rtl_error *err);
/* vLLM's runs for capturing graphs, which are Python frames. */
bool rtl_find_dummy_runs(struct rtl_trace *trace, struct rtl_steps *steps, struct rtl_error *err);

static inline void rtl_step_work_add(struct rtl_step_work *work, int64_t start_ns, int64_t end_ns)
{
    work->start_ns = work->count ? RTL_MIN(work->start_ns, start_ns) : start_ns;
    work->end_ns = work->count++ ? RTL_MAX(work->end_ns, end_ns) : end_ns;
}

/* Once each step has its work on the busiest GPU. */
void rtl_set_periods(struct rtl_steps *steps);

/* The index of the step that holds all of this time, or that launched this work; or -1. */
ptrdiff_t rtl_step_around(const struct rtl_steps *steps, int64_t start_ns, int64_t end_ns);
ptrdiff_t rtl_step_of_op(const struct rtl_steps *steps, const struct rtl_op *op);

/* Drops the events of all but steps [first, end), and gives `filter` the time that is left. */
bool rtl_keep_steps(struct rtl_trace *trace, size_t first, size_t end, struct rtl_filter *filter,
                    struct rtl_error *err);

struct rtl_step_times {
    size_t count;
    const char *source;
    double median_ns, p99_ns, median_host_ns;
    bool is_partial; /* a long database was sampled, in windows from its start to its end */
    bool is_count_estimated;
};

/* Without loading the trace, which has so many ops and most of them on `gpu`. */
bool rtl_time_steps(struct rtl_trace *trace, int64_t ops, uint32_t gpu,
                    struct rtl_step_times *times, struct rtl_error *err);

#endif
