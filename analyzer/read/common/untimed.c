/* Finds the kernels that another tool's file has no times for, and counts them as lost. */
#include "read/common/untimed.h"

#include "base/sort.h"
#include "read/common/correlations.h"

#define FAR_FROM_ZERO_NS INT64_C(1000000000)
#define STOPPING_NS \
    INT64_C(200000) /* a kernel launched this soon before the end may not have run */

static void add_loss(struct rtl_trace *trace, const char *kind, const char *cause, int64_t count)
{
    if (count)
        rtl_trace_add_loss(trace, &(struct rtl_loss){rtl_trace_string(trace, kind),
                                                     rtl_trace_string(trace, cause), 0, count});
}

/* The first time of the trace that is not 0; or 0, if no op starts at 0. */
static int64_t first_real_time(const struct rtl_trace *trace)
{
    int64_t first_ns = INT64_MAX;
    bool has_zero = false;
    for (size_t i = 0; i < trace->ops.count; i++) {
        has_zero |= !trace->ops.items[i].start_ns;
        first_ns = trace->ops.items[i].start_ns ? RTL_MIN(first_ns, trace->ops.items[i].start_ns)
                                                : first_ns;
    }
    for (size_t i = 0; has_zero && i < trace->slices.count; i++)
        if (trace->slices.items[i].end_ns)
            first_ns = RTL_MIN(first_ns, trace->slices.items[i].start_ns);
    return has_zero && first_ns != INT64_MAX ? first_ns : 0;
}

static void drop_zero_stamps(struct rtl_trace *trace, uint32_t *calls)
{
    const int64_t first_ns = first_real_time(trace);
    int64_t lost[RTL_OP_KINDS] = {0};
    size_t kept = 0;
    if (first_ns < FAR_FROM_ZERO_NS)
        return;
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        if (!op->start_ns && (!op->end_ns || op->end_ns >= first_ns)) {
            lost[op->kind]++;
            continue;
        }
        calls[kept] = calls[i];
        trace->ops.items[kept++] = *op;
    }
    trace->ops.count = kept;
    add_loss(trace, "kernel", "bad_stamps", lost[RTL_OP_KERNEL]);
    add_loss(trace, "copy", "bad_stamps", lost[RTL_OP_COPY] + lost[RTL_OP_FILL]);
}

/* What was still waiting when the profiler stopped is no loss: the trace simply ends there. */
struct ending {
    int64_t last_launch_ns, last_work_ns, end_ns;
};

static bool was_still_waiting(const struct ending *ending, int64_t launch_ns)
{
    return launch_ns >= ending->last_launch_ns &&
           (launch_ns <= ending->last_work_ns || launch_ns >= ending->end_ns - STOPPING_NS);
}

static struct ending ending_of(const struct rtl_trace *trace, const uint32_t *calls)
{
    struct ending ending = {-RTL_TIME_LIMIT, -RTL_TIME_LIMIT, -RTL_TIME_LIMIT};
    for (size_t i = 0; i < trace->ops.count; i++) {
        ending.last_work_ns = RTL_MAX(ending.last_work_ns, trace->ops.items[i].end_ns);
        if (calls[i] && trace->ops.items[i].kind == RTL_OP_KERNEL)
            ending.last_launch_ns =
                RTL_MAX(ending.last_launch_ns, trace->slices.items[calls[i] - 1].start_ns);
    }
    for (size_t i = 0; i < trace->slices.count; i++)
        ending.end_ns = RTL_MAX(ending.end_ns, trace->slices.items[i].end_ns);
    return ending;
}

/* A launch into a stream that is being captured runs nothing. */
struct captures {
    RTL_ARRAY(int64_t) begins, ends;
};

static size_t count_up_to(const int64_t *times, size_t count, int64_t time_ns)
{
    return rtl_lower_bound(times, count, sizeof *times, 0, rtl_add_capped(time_ns, 1));
}

static bool list_captures(const struct rtl_trace *trace, struct captures *captures)
{
    bool ok = true;
    for (size_t i = 0; ok && i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        const char *name = slice->kind == RTL_SLICE_CALL ? rtl_trace_text(trace, slice->name) : "";
        if (strstr(name, "StreamBeginCapture"))
            ok = RTL_PUSH(&captures->begins, slice->start_ns);
        else if (strstr(name, "StreamEndCapture"))
            ok = RTL_PUSH(&captures->ends, slice->start_ns);
    }
    rtl_sort_integers(captures->begins.items, captures->begins.count);
    rtl_sort_integers(captures->ends.items, captures->ends.count);
    return ok;
}

static bool is_captured(const struct captures *captures, int64_t time_ns)
{
    return count_up_to(captures->begins.items, captures->begins.count, time_ns) >
           count_up_to(captures->ends.items, captures->ends.count, time_ns);
}

/* Those that made no op, by correlation: the driver's call inside a launch shares its number. */
static bool list_idle_launches(const struct rtl_trace *trace, const uint32_t *calls,
                               struct rtl_map *idle)
{
    uint8_t *launched = rtl_count_launched(trace, calls);
    bool ok = launched != NULL;
    for (size_t i = 0; ok && i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        if (!launched[i] && slice->correlation && rtl_launches_a_kernel(trace, slice))
            ok = rtl_map_put(idle, slice->correlation, i + 1);
    }
    free(launched);
    return ok;
}

static bool count_missing_kernels(struct rtl_trace *trace, const uint32_t *calls)
{
    struct rtl_map idle = {0};
    struct captures captures = {0};
    bool ok =
        list_idle_launches(trace, calls, &idle) && (!idle.count || list_captures(trace, &captures));
    int64_t missing = 0, unlinked = 0, linked = 0;
    for (size_t i = 0; ok && idle.count && i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        const bool has_launch =
            calls[i] && trace->slices.items[calls[i] - 1].domain != RTL_DOMAIN_HSA;
        linked += op->kind == RTL_OP_KERNEL && has_launch;
        unlinked += op->kind == RTL_OP_KERNEL && !has_launch;
        if (rtl_map_get(&idle, op->correlation))
            ok = rtl_map_put(&idle, op->correlation, 0);
    }
    const struct ending ending = linked ? ending_of(trace, calls) : (struct ending){0};
    for (size_t i = 0; ok && linked && i < idle.capacity; i++) {
        const struct rtl_map_slot slot = idle.slots[i];
        const int64_t launch_ns =
            slot.key && slot.value ? trace->slices.items[slot.value - 1].start_ns : 0;
        missing += slot.key && slot.value && !was_still_waiting(&ending, launch_ns) &&
                   !is_captured(&captures, launch_ns);
    }
    /* A kernel that has lost its link may be any of those launches'. */
    add_loss(trace, "kernel", "missing", RTL_MAX(missing - unlinked, 0));
    rtl_map_free(&idle);
    free(captures.begins.items);
    free(captures.ends.items);
    return ok;
}

bool rtl_count_untimed(struct rtl_trace *trace, uint32_t *calls, struct rtl_error *err)
{
    const bool ok = count_missing_kernels(trace, calls);
    drop_zero_stamps(trace, calls);
    return ok || rtl_fail_memory(err);
}
