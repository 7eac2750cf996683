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

#endif
