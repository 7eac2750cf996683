#include "model/selection.h"

#include "text/pattern.h"

enum verdict { UNTESTED, MATCHES, DIFFERS };

struct rtl_selection {
    int64_t start_ns, end_ns; /* on the trace's clock */
    RTL_ARRAY(int64_t) gpus;
    int64_t kernels_left_out;
    struct rtl_pattern *kernel;  /* or NULL */
    RTL_ARRAY(uint8_t) verdicts; /* for each name */
};

static bool in_time(const struct rtl_selection *selection, int64_t start_ns, int64_t end_ns)
{
    return start_ns < selection->end_ns &&
           (end_ns > selection->start_ns || start_ns >= selection->start_ns);
}

static bool on_gpu(const struct rtl_trace *trace, uint32_t gpu)
{
    const struct rtl_selection *selection = trace->selection;
    for (size_t i = 0; i < selection->gpus.count; i++)
        if (selection->gpus.items[i] == trace->gpus.items[gpu].id)
            return true;
    return selection->gpus.count == 0;
}

static bool name_matches(struct rtl_trace *trace, rtl_str name)
{
    struct rtl_selection *selection = trace->selection;
    if (!RTL_EXTEND(&selection->verdicts, (size_t)name + 1)) {
        trace->out_of_memory = true;
        return false;
    }
    uint8_t *verdict = &selection->verdicts.items[name];
    if (*verdict == UNTESTED)
        *verdict =
            rtl_pattern_found(selection->kernel, rtl_trace_text(trace, name)) ? MATCHES : DIFFERS;
    return *verdict == MATCHES;
}

static bool keeps_op(struct rtl_trace *trace, const struct rtl_op *op)
{
    bool kept =
        in_time(trace->selection, op->start_ns, op->end_ns) &&
        on_gpu(trace, rtl_op_gpu(trace, op)) &&
        (!trace->selection->kernel || (op->kind == RTL_OP_KERNEL && name_matches(trace, op->name)));
    trace->selection->kernels_left_out += !kept && op->kind == RTL_OP_KERNEL;
    return kept;
}

static bool keeps_slice(const struct rtl_trace *trace, const struct rtl_slice *slice)
{
    return in_time(trace->selection, slice->start_ns, slice->end_ns);
}

static bool keeps_sample(const struct rtl_trace *trace, const struct rtl_sample *sample)
{
    uint32_t gpu = trace->counters.items[sample->counter].gpu;
    return in_time(trace->selection, sample->time_ns, sample->time_ns) &&
           (!gpu || on_gpu(trace, gpu));
}

static bool keeps_flow(const struct rtl_trace *trace, const struct rtl_flow *flow)
{
    return in_time(trace->selection, flow->time_ns, flow->time_ns);
}

static bool keeps_total(struct rtl_trace *trace, const struct rtl_total *total)
{
    return !trace->selection->kernel || total->kind == RTL_TOTAL_CALL ||
           (total->kind == RTL_TOTAL_KERNEL && name_matches(trace, total->name));
}

static void note_start(struct rtl_trace *trace, int64_t start_ns)
{
    trace->origin_ns = trace->has_origin ? RTL_MIN(trace->origin_ns, start_ns) : start_ns;
    trace->has_origin = true;
}

int64_t rtl_selection_origin(struct rtl_trace *trace)
{
    for (size_t i = 0; i < trace->ops.count; i++)
        note_start(trace, trace->ops.items[i].start_ns);
    for (size_t i = 0; i < trace->slices.count; i++)
        note_start(trace, trace->slices.items[i].start_ns);
    return trace->origin_ns;
}

static bool sift_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct rtl_sieve *sieve = context;
    note_start(sieve->trace, op->start_ns);
    return !keeps_op(sieve->trace, op) || sieve->next->op(sieve->next->context, op, err);
}

static bool sift_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct rtl_sieve *sieve = context;
    note_start(sieve->trace, slice->start_ns);
    return !keeps_slice(sieve->trace, slice) ||
           sieve->next->slice(sieve->next->context, slice, err);
}

static bool sift_sample(void *context, const struct rtl_sample *sample, struct rtl_error *err)
{
    struct rtl_sieve *sieve = context;
    return !keeps_sample(sieve->trace, sample) ||
           sieve->next->sample(sieve->next->context, sample, err);
}

static bool sift_flow(void *context, const struct rtl_flow *flow, struct rtl_error *err)
{
    struct rtl_sieve *sieve = context;
    return !keeps_flow(sieve->trace, flow) || sieve->next->flow(sieve->next->context, flow, err);
}

struct rtl_visitor rtl_sieve_visitor(struct rtl_sieve *sieve)
{
    const struct rtl_visitor *next = sieve->next;
    if (next->op)
        sieve->trace->selection->kernels_left_out = 0;
    return (struct rtl_visitor){
        .context = sieve,
        .details = next->details,
        .op = next->op ? sift_op : NULL,
        .slice = next->slice ? sift_slice : NULL,
        .sample = next->sample ? sift_sample : NULL,
        .flow = next->flow ? sift_flow : NULL,
    };
}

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
    if (filter->on_own_clock)
        first_ns = 0;
    else if (!rtl_trace_scan(trace, &find_first, err))
        return false;
    if (filter->start_ns != RTL_UNKNOWN)
        selection->start_ns = rtl_add_capped(first_ns, filter->start_ns);
    if (filter->end_ns != RTL_UNKNOWN)
        selection->end_ns = rtl_add_capped(first_ns, filter->end_ns);
    return true;
}

#define KEEP_ONLY(trace, list, keeps)                                 \
    do {                                                              \
        size_t kept = 0;                                              \
        for (size_t i = 0; i < (trace)->list.count; i++)              \
            if (keeps(trace, &(trace)->list.items[i]))                \
                (trace)->list.items[kept++] = (trace)->list.items[i]; \
        (trace)->list.count = kept;                                   \
    } while (0)

static bool fill_selection(struct rtl_trace *trace, const struct rtl_filter *filter,
                           struct rtl_selection *selection, struct rtl_error *err)
{
    bool by_time = filter->start_ns != RTL_UNKNOWN || filter->end_ns != RTL_UNKNOWN;
    if (trace->totals.count && (by_time || filter->gpu_count))
        return rtl_fail(err, "%s: holds totals, which have no times or GPUs to select by",
                        trace->path);
    selection->start_ns = INT64_MIN;
    selection->end_ns = INT64_MAX;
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
        !filter->kernel)
        return true;
    struct rtl_selection *selection = calloc(1, sizeof *selection);
    if (!selection)
        return rtl_fail_memory(err);
    if (!fill_selection(trace, filter, selection, err)) {
        rtl_selection_destroy(selection);
        return false;
    }
    trace->selection = selection;
    KEEP_ONLY(trace, ops, keeps_op);
    KEEP_ONLY(trace, slices, keeps_slice);
    KEEP_ONLY(trace, samples, keeps_sample);
    KEEP_ONLY(trace, flows, keeps_flow);
    KEEP_ONLY(trace, totals, keeps_total);
    return rtl_selection_check(selection, err) && (!trace->out_of_memory || rtl_fail_memory(err));
}

bool rtl_selection_check(const struct rtl_selection *selection, struct rtl_error *err)
{
    return !selection || rtl_pattern_check_searches(selection->kernel, err) ||
           rtl_error_prefix(err, "--kernel");
}

void rtl_selection_clip(const struct rtl_selection *selection, int64_t *start_ns, int64_t *end_ns)
{
    if (!selection)
        return;
    *start_ns = RTL_MAX(*start_ns, selection->start_ns);
    *end_ns = RTL_MAX(*start_ns, RTL_MIN(*end_ns, selection->end_ns));
}

bool rtl_selection_by_name(const struct rtl_selection *selection)
{
    return selection && selection->kernel;
}

int64_t rtl_selection_kernels_left_out(const struct rtl_selection *selection)
{
    return selection ? selection->kernels_left_out : 0;
}

void rtl_selection_destroy(struct rtl_selection *selection)
{
    if (!selection)
        return;
    rtl_pattern_destroy(selection->kernel);
    free(selection->gpus.items);
    free(selection->verdicts.items);
    free(selection);
}
