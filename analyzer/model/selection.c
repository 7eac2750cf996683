/* Cutting a trace down by time, GPU and kernel name. */
#include "model/selection.h"

#include "text/pattern.h"

enum verdict { UNTESTED, MATCHES, DIFFERS };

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

void rtl_note_start(struct rtl_trace *trace, int64_t start_ns)
{
    trace->origin_ns = trace->has_origin ? RTL_MIN(trace->origin_ns, start_ns) : start_ns;
    trace->has_origin = true;
}

int64_t rtl_selection_origin(struct rtl_trace *trace)
{
    for (size_t i = 0; i < trace->ops.count; i++)
        rtl_note_start(trace, trace->ops.items[i].start_ns);
    for (size_t i = 0; i < trace->slices.count; i++)
        rtl_note_start(trace, trace->slices.items[i].start_ns);
    return trace->origin_ns;
}

static bool select_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct rtl_selector *selector = context;
    rtl_note_start(selector->trace, op->start_ns);
    return !keeps_op(selector->trace, op) || selector->next->op(selector->next->context, op, err);
}

static bool select_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct rtl_selector *selector = context;
    rtl_note_start(selector->trace, slice->start_ns);
    return !keeps_slice(selector->trace, slice) ||
           selector->next->slice(selector->next->context, slice, err);
}

static bool select_sample(void *context, const struct rtl_sample *sample, struct rtl_error *err)
{
    struct rtl_selector *selector = context;
    return !keeps_sample(selector->trace, sample) ||
           selector->next->sample(selector->next->context, sample, err);
}

static bool select_flow(void *context, const struct rtl_flow *flow, struct rtl_error *err)
{
    struct rtl_selector *selector = context;
    return !keeps_flow(selector->trace, flow) ||
           selector->next->flow(selector->next->context, flow, err);
}

struct rtl_visitor rtl_selecting_visitor(struct rtl_selector *selector)
{
    const struct rtl_visitor *next = selector->next;
    if (next->op)
        selector->trace->selection->kernels_left_out = 0;
    return (struct rtl_visitor){
        .context = selector,
        .details = next->details,
        .first_op = next->first_op,
        .only_markers = next->only_markers,
        .op = next->op ? select_op : NULL,
        .slice = next->slice ? select_slice : NULL,
        .sample = next->sample ? select_sample : NULL,
        .flow = next->flow ? select_flow : NULL,
    };
}

#define KEEP_ONLY(trace, list, keeps)                                 \
    do {                                                              \
        size_t kept = 0;                                              \
        for (size_t i = 0; i < (trace)->list.count; i++)              \
            if (keeps(trace, &(trace)->list.items[i]))                \
                (trace)->list.items[kept++] = (trace)->list.items[i]; \
        (trace)->list.count = kept;                                   \
    } while (0)

void rtl_selection_drop_the_rest(struct rtl_trace *trace)
{
    KEEP_ONLY(trace, ops, keeps_op);
    KEEP_ONLY(trace, slices, keeps_slice);
    KEEP_ONLY(trace, samples, keeps_sample);
    KEEP_ONLY(trace, flows, keeps_flow);
    KEEP_ONLY(trace, totals, keeps_total);
}

/* A sample goes with its kernel, if the trace has that, and must itself lie in the time. */
static bool keeps_pc_sample(struct rtl_trace *trace, const struct rtl_pc_sample *sample,
                            const struct rtl_map *ops)
{
    const struct rtl_selection *selection = trace->selection;
    if (!in_time(selection, sample->time_ns, sample->time_ns))
        return false;
    if (rtl_pc_sample_has_op(sample))
        return rtl_map_get(ops, rtl_op_key_hash(sample->op));
    return !selection->is_by_range && on_gpu(trace, sample->gpu) &&
           (!selection->kernel || name_matches(trace, trace->hot_spots.items[sample->spot].kernel));
}

int64_t rtl_selection_drop_pc_samples(struct rtl_trace *trace, const struct rtl_map *ops)
{
    const struct rtl_selection *selection = trace->selection;
    const bool needs_more_than_names = selection->start_ns != INT64_MIN ||
                                       selection->end_ns != INT64_MAX || selection->gpus.count ||
                                       selection->is_by_range;
    size_t kept = 0;
    int64_t unjudged = 0;
    for (size_t i = 0; i < trace->pc_samples.count; i++)
        if (keeps_pc_sample(trace, &trace->pc_samples.items[i], ops))
            trace->pc_samples.items[kept++] = trace->pc_samples.items[i];
    trace->pc_samples.count = kept;
    for (size_t i = 0; i < trace->hot_spots.count; i++) {
        struct rtl_hot_spot *spot = &trace->hot_spots.items[i];
        unjudged = rtl_add_capped(unjudged, needs_more_than_names ? spot->untimed : 0);
        if (needs_more_than_names || (selection->kernel && !name_matches(trace, spot->kernel)))
            spot->untimed = 0;
    }
    return unjudged;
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
    return selection && (selection->kernel || selection->is_by_range);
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
