/* What each thread of the host was in at each moment: an operator, a range, a line of code. */
#ifndef RTL_ANALYSIS_DAG_DOINGS_H
#define RTL_ANALYSIS_DAG_DOINGS_H

#include "model/trace.h"

/* Each may be 0. */
struct rtl_doing {
    rtl_str operator_name; /* the outermost */
    rtl_str range;         /* the innermost marker, or else Python function */
    uint32_t line;         /* the location of the innermost frame of the user's own */
};

struct rtl_stretch {
    int64_t start_ns, end_ns;
    uint32_t thread;
    struct rtl_doing doing;
};

/* By thread and start; none overlap. The caller frees the items. */
struct rtl_stretches {
    struct rtl_stretch *items;
    size_t count, capacity;
};

/* With `names`, a set, only the time within slices that have one of those. */
bool rtl_find_doings(struct rtl_trace *trace, const struct rtl_map *names,
                     struct rtl_stretches *stretches, struct rtl_error *err);

/* Takes the next part off a time on a thread. One that is in nothing has a zeroed doing. */
struct rtl_stretch rtl_next_stretch(const struct rtl_stretches *stretches, uint32_t thread,
                                    int64_t *start_ns, int64_t end_ns);

#endif
