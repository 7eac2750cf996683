/* Which of a trace's ranges are its steps. */
#ifndef RTL_ANALYSIS_STEPS_MARKERS_H
#define RTL_ANALYSIS_STEPS_MARKERS_H

#include "model/trace.h"

struct rtl_mark {
    int64_t start_ns, end_ns;
    rtl_str name;
    uint32_t thread;
};

struct rtl_marks {
    struct rtl_mark *items;
    size_t count, capacity;
};

/* Adds a slice if it is a range. False when out of memory. */
bool rtl_marks_add(struct rtl_marks *marks, const struct rtl_slice *slice);

/*
 * Leaves those that are steps: one thread's, by start, none overlapping. Sets `source` to what
 * they are, in words. False when out of memory.
 */
bool rtl_marks_keep_steps(const struct rtl_trace *trace, struct rtl_marks *marks,
                          const char **source);

#endif
