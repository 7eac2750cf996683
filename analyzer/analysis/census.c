#include "analysis/census.h"

#include "model/scan.h"

struct counting {
    struct rtl_trace *trace;
    struct rtl_census *census;
    struct rtl_map kernel_names, gpus;
};

static void widen(struct rtl_census *census, int64_t start_ns, int64_t end_ns)
{
    census->start_ns = RTL_MIN(census->start_ns, start_ns);
    census->end_ns = RTL_MAX(census->end_ns, end_ns);
}

static bool count_kernels(struct counting *counting, rtl_str name, int64_t count, int64_t total_ns)
{
    const int64_t each = rtl_kernels_named(counting->trace, name);
    counting->census->kernels = rtl_add_capped(counting->census->kernels, each > 1 ? each : count);
    counting->census->batches += each > 1;
    counting->census->kernel_ns = rtl_add_capped(counting->census->kernel_ns, total_ns);
    return rtl_map_at(&counting->kernel_names, name) != NULL;
}

static void count_copies(struct rtl_census *census, int64_t count, int64_t total_ns)
{
    census->copies = rtl_add_capped(census->copies, count);
    census->copy_ns = rtl_add_capped(census->copy_ns, total_ns);
}

static bool count_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct counting *counting = context;
    int64_t duration_ns = op->end_ns - op->start_ns;
    widen(counting->census, op->start_ns, op->end_ns);
    counting->census->fills += op->kind == RTL_OP_FILL;
    if (op->kind == RTL_OP_COPY)
        count_copies(counting->census, 1, duration_ns);
    if (op->kind == RTL_OP_KERNEL && !count_kernels(counting, op->name, 1, duration_ns))
        return rtl_fail_memory(err);
    return rtl_map_at(&counting->gpus, rtl_op_gpu(counting->trace, op)) || rtl_fail_memory(err);
}

static bool count_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    (void)err;
    struct rtl_census *census = ((struct counting *)context)->census;
    widen(census, slice->start_ns, slice->end_ns);
    census->calls += slice->kind == RTL_SLICE_CALL;
    census->markers += slice->kind == RTL_SLICE_MARKER;
    census->other_slices += slice->kind == RTL_SLICE_OTHER;
    return true;
}

static bool count_sample(void *context, const struct rtl_sample *sample, struct rtl_error *err)
{
    (void)sample, (void)err;
    ((struct counting *)context)->census->samples++;
    return true;
}

static bool count_total(struct counting *counting, const struct rtl_total *total)
{
    return total->kind != RTL_TOTAL_KERNEL ||
           count_kernels(counting, total->name, total->count, total->total_ns);
}

bool rtl_take_census(struct rtl_trace *trace, struct rtl_census *census, struct rtl_error *err)
{
    *census = (struct rtl_census){.start_ns = INT64_MAX, .end_ns = INT64_MIN};
    struct counting counting = {.trace = trace, .census = census};
    const struct rtl_visitor count = {&counting, 0, count_op, count_slice, count_sample, NULL};
    bool ok = rtl_trace_scan(trace, &count, err);
    for (size_t i = 0; ok && i < trace->totals.count; i++)
        ok = count_total(&counting, &trace->totals.items[i]) || rtl_fail_memory(err);
    if (census->start_ns > census->end_ns)
        census->start_ns = census->end_ns = 0;
    census->distinct_kernels = (int64_t)counting.kernel_names.count;
    /* Work on an unnamed GPU counts as one only if no GPU is named. */
    census->gpus =
        (int64_t)counting.gpus.count - (counting.gpus.count > 1 && counting.gpus.has_zero);
    rtl_map_free(&counting.kernel_names);
    rtl_map_free(&counting.gpus);
    return ok;
}
