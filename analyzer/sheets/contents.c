/* What a trace has to fill sheets with. */
#include "sheets/contents.h"

#include "model/fields.h"
#include "model/links.h"
#include "model/memory.h"
#include "model/selection.h"

struct listing {
    struct rtl_trace *trace;
    struct rtl_contents *contents;
    int64_t stride;
    uint32_t gpu;
};

static bool add_event(struct listing *listing, struct rtl_interval *span, int64_t start_ns,
                      int64_t end_ns, struct rtl_error *err)
{
    struct rtl_contents *contents = listing->contents;
    span->start = RTL_MIN(span->start, start_ns);
    span->end = RTL_MAX(span->end, end_ns);
    contents->events++;
    return !listing->stride || contents->events % listing->stride ||
           RTL_PUSH(&contents->starts, start_ns) || rtl_fail_memory(err);
}

static bool take_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct listing *listing = context;
    const struct rtl_trace *trace = listing->trace;
    struct rtl_contents *contents = listing->contents;
    contents->kernels += op->kind == RTL_OP_KERNEL ? rtl_kernels_named(trace, op->name) : 0;
    if (op->kind != RTL_OP_OTHER) {
        contents->has_several_gpus |= contents->has_work && rtl_op_gpu(trace, op) != listing->gpu;
        contents->has_work = true;
        listing->gpu = rtl_op_gpu(trace, op);
    }
    contents->has_launches |= (op->flags & RTL_OP_HAS_LAUNCH) != 0;
    contents->has_copy_sizes |= op->kind == RTL_OP_COPY && op->flags & RTL_OP_HAS_BYTES;
    for (size_t i = 0; !contents->has_counters && i < op->arg_count; i++)
        contents->has_counters = rtl_counter_value(trace, &op->args[i], &(double){0});
    return add_event(listing, &contents->ops, op->start_ns, op->end_ns, err);
}

static bool take_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct listing *listing = context;
    listing->contents->has_calls |= rtl_is_runtime_call(slice);
    return add_event(listing, &listing->contents->slices, slice->start_ns, slice->end_ns, err);
}

static bool take_sample(void *context, const struct rtl_sample *sample, struct rtl_error *err)
{
    struct listing *listing = context;
    (void)err;
    listing->contents->has_allocations |= rtl_is_memory_in_use(listing->trace, sample);
    return true;
}

bool rtl_list_contents(struct rtl_trace *trace, int64_t stride, struct rtl_contents *contents,
                       struct rtl_error *err)
{
    const struct rtl_interval none = {RTL_TIME_LIMIT, -RTL_TIME_LIMIT};
    struct listing listing = {trace, contents, stride, 0};
    *contents = (struct rtl_contents){.ops = none, .slices = none};
    const bool ok = rtl_trace_scan(trace,
                                   &(struct rtl_visitor){&listing, RTL_DETAIL_LAUNCH, take_op,
                                                         take_slice, .sample = take_sample},
                                   err);
    if (contents->events)
        rtl_note_start(trace, RTL_MIN(contents->ops.start, contents->slices.start));
    contents->origin_ns = trace->origin_ns;
    return ok;
}
