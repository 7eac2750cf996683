/* Turns a user's filter into a trace's selection. */
#include "model/selection.h"

#include "text/pattern.h"

static bool lower_to_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    (void)err;
    int64_t *first_ns = context;
    *first_ns = RTL_MIN(*first_ns, op->start_ns);
    return true;
}

static bool lower_to_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    (void)err;
    int64_t *first_ns = context;
    *first_ns = RTL_MIN(*first_ns, slice->start_ns);
    return true;
}

static bool place_window(struct rtl_trace *trace, const struct rtl_filter *filter,
                         struct rtl_selection *selection, struct rtl_error *err)
{
    int64_t first_ns = RTL_TIME_LIMIT;
    const struct rtl_visitor find_first = {&first_ns, .op = lower_to_op, .slice = lower_to_slice};
    if (trace->source && !trace->source->find_origin(trace->source, err))
        return false;
    if (filter->on_own_clock || (trace->source && trace->has_origin))
        first_ns = filter->on_own_clock ? 0 : trace->origin_ns;
    else if (!rtl_trace_scan(trace, &find_first, err))
        return false;
    if (filter->start_ns != RTL_UNKNOWN)
        selection->start_ns = rtl_add_capped(first_ns, filter->start_ns);
    if (filter->end_ns != RTL_UNKNOWN)
        selection->end_ns = rtl_add_capped(first_ns, filter->end_ns);
    return true;
}

static bool fill_selection(struct rtl_trace *trace, const struct rtl_filter *filter,
                           struct rtl_selection *selection, struct rtl_error *err)
{
    bool by_time = filter->start_ns != RTL_UNKNOWN || filter->end_ns != RTL_UNKNOWN;
    if (trace->totals.count && (by_time || filter->gpu_count || filter->is_by_range))
        return rtl_fail(err, "%s: holds totals, which have no times or GPUs to select by",
                        trace->path);
    selection->start_ns = INT64_MIN;
    selection->end_ns = INT64_MAX;
    selection->is_by_range = filter->is_by_range;
    for (size_t i = 0; i < filter->gpu_count; i++)
        if (!RTL_PUSH(&selection->gpus, filter->gpus[i]))
            return rtl_fail_memory(err);
    if (filter->kernel && !rtl_pattern_compile(filter->kernel, &selection->kernel, err))
        return false;
    return !by_time || place_window(trace, filter, selection, err);
}

bool rtl_trace_select(struct rtl_trace *trace, const struct rtl_filter *filter,
                      struct rtl_error *err)
{
    if (filter->start_ns == RTL_UNKNOWN && filter->end_ns == RTL_UNKNOWN && !filter->gpu_count &&
        !filter->kernel && !filter->is_by_range)
        return true;
    struct rtl_selection *selection = calloc(1, sizeof *selection);
    if (!selection)
        return rtl_fail_memory(err);
    if (!fill_selection(trace, filter, selection, err)) {
        rtl_selection_destroy(selection);
        return false;
    }
    trace->selection = selection;
    (void)rtl_selection_origin(trace); /* times count from the first event, even if it is dropped */
    rtl_selection_drop_the_rest(trace);
    return (trace->source || rtl_trace_load_pc_samples(trace, err)) &&
           rtl_selection_check(selection, err) && (!trace->out_of_memory || rtl_fail_memory(err));
}

bool rtl_trace_narrow(struct rtl_trace *trace, int64_t start_ns, int64_t end_ns,
                      struct rtl_error *err)
{
    const struct rtl_filter filter = {start_ns, end_ns, .on_own_clock = true};
    struct rtl_selection *selection = trace->selection;
    if (!selection)
        return rtl_trace_select(trace, &filter, err);
    selection->start_ns = RTL_MAX(selection->start_ns, start_ns);
    selection->end_ns = RTL_MIN(selection->end_ns, end_ns);
    return trace->source->find_origin(trace->source, err);
}
