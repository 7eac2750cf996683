/* What a trace has to fill sheets with, from one pass that keeps no events. */
#ifndef RTL_SHEETS_CONTENTS_H
#define RTL_SHEETS_CONTENTS_H

#include "analysis/intervals.h"
#include "model/trace.h"

struct rtl_contents {
    int64_t kernels, events;         /* with each kernel of a batch; and ops and slices */
    struct rtl_interval ops, slices; /* from the first start to the last end */
    int64_t origin_ns;               /* as rtl_selection_origin gives it */
    bool has_work, has_launches, has_copy_sizes, has_calls, has_counters, has_allocations;
    bool has_several_gpus;
    RTL_ARRAY(int64_t) starts; /* of every so many events */
};

/* `stride` is that many, or 0 for none. The caller frees the starts. */
bool rtl_list_contents(struct rtl_trace *trace, int64_t stride, struct rtl_contents *contents,
                       struct rtl_error *err);

#endif
