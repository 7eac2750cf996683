/* Which of a trace's ranges are its steps. */
#ifndef RTL_ANALYSIS_STEPS_MARKERS_H
#define RTL_ANALYSIS_STEPS_MARKERS_H

#include "model/trace.h"

/* A later one is better evidence. */
enum rtl_step_precedence {
    RTL_STEP_NONE,
    RTL_STEP_REPEATED,
    RTL_STEP_NAMED,
    RTL_STEP_PROFILER,
    RTL_STEP_ANNOTATION,
    RTL_STEP_DETAILED,
    RTL_STEP_CHOSEN, /* by the user's pattern, and never by a name alone */
};

enum rtl_step_precedence rtl_step_precedence_of(const char *name);

struct rtl_mark {
    int64_t start_ns, end_ns;
    rtl_str name;
    uint32_t thread;
};

struct rtl_marks {
    struct rtl_mark *items;
    size_t count, capacity;
};

/*
 * Scans the trace for the marks of its steps: one thread's, by start, none overlapping. `source`
 * says in words what they are. Under the trace's step_marker they may be times on the GPU, from one
 * of a kernel to the next, and finding none is a failure. The caller frees the items.
 */
bool rtl_find_step_marks(struct rtl_trace *trace, struct rtl_marks *marks, const char **source,
                         bool *is_by_kernel, struct rtl_error *err);

#endif
