/* How much of everything a trace holds. */
#include "analysis/counts.h"

#include "model/scan.h"

struct counting {
    struct rtl_trace *trace;
    struct rtl_event_counts *counts;
    struct rtl_map kernel_names, gpus;
};

static void widen(struct rtl_event_counts *counts, int64_t start_ns, int64_t end_ns)
{
    counts->start_ns = RTL_MIN(counts->start_ns, start_ns);
    counts->end_ns = RTL_MAX(counts->end_ns, end_ns);
}

static bool count_kernels(struct counting *counting, rtl_str name, int64_t count, int64_t total_ns)
{
    const int64_t each = rtl_kernels_named(counting->trace, name);
    counting->counts->kernels = rtl_add_capped(counting->counts->kernels, each > 1 ? each : count);
    counting->counts->batches += each > 1;
    counting->counts->kernel_ns = rtl_add_capped(counting->counts->kernel_ns, total_ns);
    return rtl_map_at(&counting->kernel_names, name) != NULL;
}

static void count_copies(struct rtl_event_counts *counts, int64_t count, int64_t total_ns)
{
    counts->copies = rtl_add_capped(counts->copies, count);
    counts->copy_ns = rtl_add_capped(counts->copy_ns, total_ns);
}

static bool count_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct counting *counting = context;
    int64_t duration_ns = op->end_ns - op->start_ns;
    widen(counting->counts, op->start_ns, op->end_ns);
    counting->counts->fills += op->kind == RTL_OP_FILL;
    if (op->kind == RTL_OP_COPY)
        count_copies(counting->counts, 1, duration_ns);
    if (op->kind == RTL_OP_KERNEL && !count_kernels(counting, op->name, 1, duration_ns))
        return rtl_fail_memory(err);
    return rtl_map_at(&counting->gpus, rtl_op_gpu(counting->trace, op)) || rtl_fail_memory(err);
}

static bool count_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    (void)err;
    struct rtl_event_counts *counts = ((struct counting *)context)->counts;
    widen(counts, slice->start_ns, slice->end_ns);
    counts->calls += slice->kind == RTL_SLICE_CALL;
    counts->markers += slice->kind == RTL_SLICE_MARKER;
    counts->other_slices += slice->kind == RTL_SLICE_OTHER;
    return true;
}

static bool count_sample(void *context, const struct rtl_sample *sample, struct rtl_error *err)
{
    (void)sample, (void)err;
    ((struct counting *)context)->counts->samples++;
    return true;
}

static bool count_total(struct counting *counting, const struct rtl_total *total)
{
    return total->kind != RTL_TOTAL_KERNEL ||
           count_kernels(counting, total->name, total->count, total->total_ns);
}

bool rtl_count_events(struct rtl_trace *trace, struct rtl_event_counts *counts,
                      struct rtl_error *err)
{
    *counts = (struct rtl_event_counts){.start_ns = INT64_MAX, .end_ns = INT64_MIN};
    struct counting counting = {.trace = trace, .counts = counts};
    const struct rtl_visitor count = {&counting, 0, count_op, count_slice, .sample = count_sample};
    bool ok = rtl_trace_scan(trace, &count, err);
    for (size_t i = 0; ok && i < trace->totals.count; i++)
        ok = count_total(&counting, &trace->totals.items[i]) || rtl_fail_memory(err);
    if (counts->start_ns > counts->end_ns)
        counts->start_ns = counts->end_ns = 0;
    counts->distinct_kernels = (int64_t)counting.kernel_names.count;
    /* Work on an unnamed GPU counts as one only if no GPU is named. */
    counts->gpus =
        (int64_t)counting.gpus.count - (counting.gpus.count > 1 && counting.gpus.has_zero);
    rtl_map_free(&counting.kernel_names);
    rtl_map_free(&counting.gpus);
    return ok;
}
