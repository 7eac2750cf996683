/* The steps in which a server runs near its peak of concurrent requests. */
#ifndef RTL_ANALYSIS_STEPS_STEADY_H
#define RTL_ANALYSIS_STEPS_STEADY_H

#include "analysis/steps/steps.h"

/* [first, end) */
struct rtl_step_range {
    size_t first, end;
};

struct rtl_step_ranges {
    struct rtl_step_range *items;
    size_t count, capacity;
};

/* Adds at least one region, if there is a step. False when out of memory. */
bool rtl_find_steady_regions(const struct rtl_steps *steps, size_t wanted_steps,
                             struct rtl_step_ranges *regions);

/* The window whose share of steps with prefill is nearest `share`, or the regions' own if NAN. */
struct rtl_step_range rtl_typical_window(const struct rtl_steps *steps,
                                         const struct rtl_step_ranges *regions, size_t size,
                                         double share);

/* The start of the largest region's longest run of steps with prefill, or without. May be empty. */
struct rtl_step_range rtl_longest_run(const struct rtl_steps *steps,
                                      const struct rtl_step_ranges *regions, size_t most,
                                      bool with_prefill);

/* A step that says nothing of its load counts as one request that decodes one token. */
struct rtl_step_load rtl_assumed_load(const struct rtl_step *step);

#endif
