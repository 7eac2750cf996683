/* What is missing from a trace, in words. */
#ifndef RTL_MODEL_COVERAGE_H
#define RTL_MODEL_COVERAGE_H

#include "model/trace.h"

#define RTL_INCOMPLETE "Incomplete trace: " /* how a headline begins */

struct rtl_coverage {
    int64_t timed, untimed; /* kernels of the whole trace, less those that the user filtered out */
    bool incomplete;        /* over 1% of them are untimed, or the trace stops short */
    bool gaps_are_idle;     /* neither losses nor filters hide work between the kernels */
    const char *headline;   /* if incomplete: why, and what would mend it */
    RTL_ARRAY(const char *) incidents; /* the lines of each report of a hang or fault */
    RTL_ARRAY(const char *) lines;     /* each domain that was off, loss, flaw and note */
    struct rtl_arena arena;
};

/* Call it after the scans, which count flaws. `selected_kernels` is how many they met, with each
 * kernel of a batch. */
bool rtl_coverage_of(const struct rtl_trace *trace, int64_t selected_kernels,
                     struct rtl_coverage *coverage, struct rtl_error *err);
void rtl_coverage_free(struct rtl_coverage *coverage);

/* Where `gaps_are_idle` is false. */
static inline const char *rtl_why_gaps_are_not_idle(const struct rtl_trace *trace)
{
    return trace->was_counted ? "hardware counters held its kernels back"
                              : "the trace lacks kernels";
}

#endif
