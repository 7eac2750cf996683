/* Visiting a trace's events, whether they are in memory or still in a database. */
#include "model/scan.h"

#include "io/progress.h"
#include "model/selection.h"

static bool scan_arrays(const struct rtl_trace *trace, const struct rtl_visitor *visitor,
                        struct rtl_error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && visitor->op && i < trace->ops.count; i++)
        ok = visitor->op(visitor->context, &trace->ops.items[i], err);
    for (size_t i = 0; ok && visitor->slice && i < trace->slices.count; i++)
        ok = visitor->slice(visitor->context, &trace->slices.items[i], err);
    for (size_t i = 0; ok && visitor->sample && i < trace->samples.count; i++)
        ok = visitor->sample(visitor->context, &trace->samples.items[i], err);
    for (size_t i = 0; ok && visitor->flow && i < trace->flows.count; i++)
        ok = visitor->flow(visitor->context, &trace->flows.items[i], err);
    return ok;
}

bool rtl_trace_scan(struct rtl_trace *trace, const struct rtl_visitor *visitor,
                    struct rtl_error *err)
{
    bool ok;
    rtl_progress_enter("reading");
    if (!trace->source) {
        ok = scan_arrays(trace, visitor, err);
    } else {
        struct rtl_selector selector = {trace, visitor};
        struct rtl_visitor selecting =
            trace->selection ? rtl_selecting_visitor(&selector) : *visitor;
        ok = trace->source->scan(trace->source, trace, &selecting, err);
    }
    rtl_progress_leave();
    return ok && rtl_selection_check(trace->selection, err) &&
           (!trace->out_of_memory || rtl_fail_memory(err));
}

bool rtl_args_keep(struct rtl_arena *arena, const struct rtl_arg **args, size_t count)
{
    if (!count)
        return true;
    struct rtl_arg *copy = rtl_arena_alloc(arena, count * sizeof *copy);
    if (!copy)
        return false;
    for (size_t i = 0; i < count; i++) {
        copy[i] = (*args)[i];
        if (copy[i].type != RTL_ARG_TEXT && copy[i].type != RTL_ARG_JSON)
            continue;
        copy[i].text = rtl_arena_copy(arena, copy[i].text, strlen(copy[i].text));
        if (!copy[i].text)
            return false;
    }
    *args = copy;
    return true;
}

static bool keep_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct rtl_trace *trace = context;
    struct rtl_op kept = *op;
    trace->out_of_memory |= !rtl_args_keep(&trace->arena, &kept.args, kept.arg_count);
    return rtl_trace_add_op(trace, &kept, err);
}

static bool keep_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct rtl_trace *trace = context;
    struct rtl_slice kept = *slice;
    trace->out_of_memory |=
        !rtl_args_keep(&trace->arena, &kept.args, (size_t)kept.arg_count + kept.derived_count);
    return rtl_trace_add_slice(trace, &kept, err);
}

static bool keep_sample(void *context, const struct rtl_sample *sample, struct rtl_error *err)
{
    return rtl_trace_add_sample(context, sample, err);
}

static bool keep_flow(void *context, const struct rtl_flow *flow, struct rtl_error *err)
{
    return rtl_trace_add_flow(context, flow, err);
}

static bool note_op(void *ops, const struct rtl_op *op, struct rtl_error *err)
{
    return rtl_map_put(ops, rtl_op_key_hash(rtl_op_key_of(op)), 1) || rtl_fail_memory(err);
}

bool rtl_trace_load_pc_samples(struct rtl_trace *trace, struct rtl_error *err)
{
    static const struct rtl_flaw untimed = {
        "unselectable_pc_count", "PC samples kept as counts alone, which only --kernel can select",
        true};
    struct rtl_map ops = {0};
    if (!trace->hot_spots.count || trace->is_settled)
        return true;
    const bool ok =
        (!trace->source || trace->source->load_pc_samples(trace->source, err)) &&
        (!trace->selection ||
         rtl_trace_scan(trace, &(struct rtl_visitor){&ops, RTL_DETAIL_ALL, .op = note_op}, err));
    if (ok && trace->selection)
        rtl_trace_count_flaw(trace, &untimed, rtl_selection_drop_pc_samples(trace, &ops));
    rtl_map_free(&ops);
    return ok;
}

bool rtl_trace_load(struct rtl_trace *trace, struct rtl_error *err)
{
    if (!trace->source)
        return true;
    const struct rtl_visitor keep = {trace,      RTL_DETAIL_ALL, keep_op,
                                     keep_slice, keep_sample,    .flow = keep_flow};
    if (!rtl_trace_scan(trace, &keep, err) || !rtl_trace_load_waits(trace, err) ||
        !rtl_trace_load_pc_samples(trace, err))
        return false;
    trace->source->destroy(trace->source);
    trace->source = NULL;
    return true;
}
