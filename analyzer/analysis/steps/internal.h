/* What finding steps in a loaded trace shares with timing them in a scanned one. */
#ifndef RTL_ANALYSIS_STEPS_INTERNAL_H
#define RTL_ANALYSIS_STEPS_INTERNAL_H

#include "analysis/steps/markers.h"
#include "analysis/steps/steps.h"

/* Both add steps with no work yet, and return false when out of memory. */
bool rtl_add_marked_steps(const struct rtl_trace *trace, const struct rtl_marks *marks,
                          struct rtl_steps *steps);
bool rtl_add_repeated_steps(const struct rtl_trace *trace, struct rtl_kernel_sample *sample,
                            struct rtl_cuts *cuts, struct rtl_steps *steps);

static inline void rtl_step_work_add(struct rtl_step_work *work, int64_t start_ns, int64_t end_ns)
{
    work->start_ns = work->count ? RTL_MIN(work->start_ns, start_ns) : start_ns;
    work->end_ns = work->count++ ? RTL_MAX(work->end_ns, end_ns) : end_ns;
}

/* Once each step has its work on the busiest GPU. */
void rtl_set_periods(struct rtl_steps *steps);

#endif
