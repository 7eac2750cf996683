/* Cuts a trace down to some of its steps, for --steps. */
#include "analysis/steps/steps.h"

#include <stdlib.h>

static void keep_events(struct rtl_trace *trace, const struct rtl_steps *steps,
                        struct rtl_filter *filter)
{
    int64_t start_ns = steps->list.items->start_ns,
            end_ns = steps->list.items[steps->list.count - 1].end_ns;
    size_t kept = 0;
    filter->start_ns = start_ns;
    filter->end_ns = end_ns;
    filter->on_own_clock = true;
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op op = trace->ops.items[i];
        /* A step's end may be the next one's start. */
        if (rtl_step_of_op(steps, &op) < 0 ||
            (steps->by_launch ? op.launch_ns : op.start_ns) == end_ns)
            continue;
        trace->ops.items[kept++] = op;
        filter->start_ns = RTL_MIN(filter->start_ns, op.start_ns);
        filter->end_ns = RTL_MAX(filter->end_ns, op.end_ns + 1);
    }
    trace->ops.count = kept;
    kept = 0;
    for (size_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice slice = trace->slices.items[i];
        if (slice.start_ns < end_ns && (slice.end_ns > start_ns || slice.start_ns == start_ns))
            trace->slices.items[kept++] = slice;
    }
    trace->slices.count = kept;
}

bool rtl_keep_steps(struct rtl_trace *trace, size_t first, size_t end, struct rtl_filter *filter,
                    struct rtl_error *err)
{
    struct rtl_steps steps = {0};
    bool ok =
        rtl_find_steps(trace, &steps, err) &&
        (steps.list.count ||
         rtl_fail(err, "%s: " RTL_NO_STEPS ", so --steps has none to choose; use --start and --end",
                  trace->path)) &&
        (first < steps.list.count ||
         rtl_fail(err, "%s: --steps: the last step is %zu", trace->path, steps.list.count - 1));
    if (ok) {
        struct rtl_steps chosen = steps;
        chosen.list.items += first;
        chosen.list.count = RTL_MIN(end, steps.list.count) - first;
        rtl_selection_origin(trace);
        keep_events(trace, &chosen, filter);
    }
    free(steps.list.items);
    return ok;
}
