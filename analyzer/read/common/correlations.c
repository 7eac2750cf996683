/* Makes correlations unique, and gives work back to the call that made it. */
#include "read/common/correlations.h"

#include "model/links.h"

#include <limits.h>

/* A call that made no op, or that shares its number with one. */
struct candidate {
    uint64_t key; /* its correlation, or the name of its kernel */
    int64_t start_ns;
    uint32_t slice;
    uint64_t correlation; /* that it is to have */
};

struct candidates {
    RTL_ARRAY(struct candidate) list;
};

uint8_t *rtl_count_launched(const struct rtl_trace *trace, const uint32_t *calls)
{
    uint8_t *counts = calloc(trace->slices.count + 1, 1);
    for (size_t i = 0; counts && i < trace->ops.count; i++)
        if (calls[i] && counts[calls[i] - 1] < 2)
            counts[calls[i] - 1]++;
    return counts;
}

bool rtl_launches_a_kernel(const struct rtl_trace *trace, const struct rtl_slice *slice)
{
    const char *launch =
        rtl_is_runtime_call(slice) ? strstr(rtl_trace_text(trace, slice->name), "Launch") : NULL;
    return launch && strstr(launch, "Kernel");
}

static int by_key(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->key != b->key             ? RTL_ORDER(a->key, b->key)
           : a->start_ns != b->start_ns ? RTL_ORDER(a->start_ns, b->start_ns)
                                        : RTL_ORDER(a->slice, b->slice);
}

/* How many of them come before this key and time. */
static size_t count_before(const struct candidates *candidates, uint64_t key, int64_t time_ns)
{
    size_t first = 0;
    for (size_t end = candidates->list.count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        const struct candidate *each = &candidates->list.items[middle];
        if (each->key != key ? each->key < key : each->start_ns < time_ns)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static int64_t integer_arg(const struct rtl_trace *trace, const struct rtl_arg *args, size_t count,
                           const char *key)
{
    const struct rtl_arg *arg = rtl_trace_find_arg(trace, args, count, key);
    return arg && arg->type == RTL_ARG_INT ? arg->integer : RTL_UNKNOWN;
}

/* The kernel that a call says it launches, or 0. */
static rtl_str kernel_of(struct rtl_trace *trace, const struct rtl_slice *call)
{
    const struct rtl_arg *arg = rtl_trace_find_arg(trace, call->args, call->arg_count, "kernel");
    return arg && arg->type == RTL_ARG_TEXT
               ? rtl_trace_kernel_name(trace, rtl_trace_string(trace, arg->text))
               : 0;
}

static int agreement(int64_t a, int64_t b)
{
    return a == RTL_UNKNOWN || b == RTL_UNKNOWN ? 0 : a == b ? 1 : -1;
}

/* Each piece of evidence outweighs all that follow it. */
static int fit_of(struct rtl_trace *trace, const struct rtl_op *op, const struct rtl_slice *call,
                  bool is_taken)
{
    const rtl_str kernel = kernel_of(trace, call);
    const int evidence[] = {
        agreement(integer_arg(trace, op->args, op->arg_count, "rank"),
                  integer_arg(trace, call->args, call->arg_count, "rank")),
        agreement(rtl_op_pid(trace, op), rtl_thread_pid(trace, call->thread)),
        op->thread ? agreement(op->thread, call->thread) : 0,
        kernel ? agreement(kernel, op->name) : 0,
        agreement(integer_arg(trace, op->args, op->arg_count, "External id"),
                  integer_arg(trace, call->args, call->arg_count, "External id")),
        call->start_ns <= op->start_ns,
        !is_taken,
    };
    int fit = 0;
    for (size_t i = 0; i < RTL_COUNT(evidence); i++)
        fit = 3 * fit + evidence[i];
    return fit;
}

static bool numbers_rise(const struct rtl_trace *trace)
{
    uint64_t last = 0;
    for (size_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        if (!slice->correlation || !rtl_is_runtime_call(slice))
            continue;
        if (slice->correlation <= last)
            return false;
        last = slice->correlation;
    }
    return true;
}

/* A call that made no op, though its number is that of another call like it, which did. */
static bool has_twins(const struct rtl_trace *trace, const uint8_t *launched, bool *found)
{
    struct rtl_map idle = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        if (!launched[i] && slice->correlation && rtl_is_runtime_call(slice))
            ok = rtl_map_put(&idle, slice->correlation, i + 1);
    }
    for (size_t i = 0; ok && idle.count && !*found && i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        const size_t twin =
            launched[i] && rtl_is_runtime_call(slice) ? rtl_map_get(&idle, slice->correlation) : 0;
        *found = twin && (trace->slices.items[twin - 1].thread != slice->thread ||
                          trace->slices.items[twin - 1].start_ns >= slice->end_ns);
    }
    rtl_map_free(&idle);
    return ok;
}

/* Numbers the calls of each correlation apart. One that lies within another keeps that one's. */
static bool list_twins(struct rtl_trace *trace, struct candidates *twins)
{
    uint64_t highest = 0;
    for (size_t i = 0; i < trace->ops.count; i++)
        highest = RTL_MAX(highest, trace->ops.items[i].correlation);
    for (uint32_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        highest = RTL_MAX(highest, slice->correlation);
        if (slice->correlation && rtl_is_runtime_call(slice) &&
            !RTL_PUSH(&twins->list, (struct candidate){slice->correlation, slice->start_ns, i, 0}))
            return false;
    }
    RTL_SORT(&twins->list, by_key);
    struct rtl_map outer_by_thread = {0};
    size_t kept = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < twins->list.count; i++) {
        struct candidate each = twins->list.items[i];
        struct rtl_slice *slice = &trace->slices.items[each.slice];
        uint64_t *known = rtl_map_at(&outer_by_thread, slice->thread);
        const struct candidate *outer = known && *known ? &twins->list.items[*known - 1] : NULL;
        if (outer && outer->key == each.key &&
            slice->start_ns < trace->slices.items[outer->slice].end_ns) {
            slice->correlation = outer->correlation;
        } else if ((ok = known != NULL)) {
            slice->correlation = each.correlation =
                kept && twins->list.items[kept - 1].key == each.key ? ++highest : each.key;
            twins->list.items[kept++] = each;
            *known = kept;
        }
    }
    twins->list.count = kept;
    rtl_map_free(&outer_by_thread);
    return ok;
}

static bool separate_twins(struct rtl_trace *trace, uint32_t *calls, uint8_t *launched)
{
    enum { MOST_TRIED = 1024 }; /* on each side of an op's start */
    struct candidates twins = {0};
    const bool ok = list_twins(trace, &twins);
    memset(launched, 0, trace->slices.count);
    for (size_t i = 0; ok && i < trace->ops.count; i++) {
        struct rtl_op *op = &trace->ops.items[i];
        const size_t near = count_before(&twins, op->correlation, op->start_ns);
        const size_t first = RTL_MAX(count_before(&twins, op->correlation, INT64_MIN),
                                     near - RTL_MIN(near, (size_t)MOST_TRIED)),
                     end = RTL_MIN(count_before(&twins, op->correlation, INT64_MAX),
                                   near + MOST_TRIED);
        const struct candidate *best = NULL;
        int best_fit = INT_MIN;
        for (size_t at = first; at < end; at++) {
            const struct candidate *each = &twins.list.items[at];
            const int fit =
                fit_of(trace, op, &trace->slices.items[each->slice], launched[each->slice]);
            /* Of equals, the latest that came before the op. */
            if (fit > best_fit || (fit == best_fit && at < near)) {
                best = each;
                best_fit = fit;
            }
        }
        if (best) {
            op->correlation = best->correlation;
            calls[i] = best->slice + 1;
        }
        if (calls[i] && launched[calls[i] - 1] < 2)
            launched[calls[i] - 1]++;
    }
    free(twins.list.items);
    return ok;
}

/* Two threads' kernels can come back with one thread's number. The other's launch names its own. */
static bool return_strays(struct rtl_trace *trace, uint32_t *calls, uint8_t *launched)
{
    struct candidates idle = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        const rtl_str kernel = !launched[i] && slice->correlation && slice->arg_count &&
                                       rtl_launches_a_kernel(trace, slice)
                                   ? kernel_of(trace, slice)
                                   : 0;
        ok = !kernel || RTL_PUSH(&idle.list, (struct candidate){kernel, slice->start_ns, i,
                                                                slice->correlation});
    }
    RTL_SORT(&idle.list, by_key);
    for (size_t i = 0; ok && idle.list.count && i < trace->ops.count; i++) {
        struct rtl_op *op = &trace->ops.items[i];
        if (op->kind != RTL_OP_KERNEL || !calls[i] || launched[calls[i] - 1] < 2 ||
            !rtl_launches_a_kernel(trace, &trace->slices.items[calls[i] - 1]))
            continue;
        const size_t before = count_before(&idle, op->name, op->start_ns + 1);
        const struct candidate *owner = before ? &idle.list.items[before - 1] : NULL;
        if (!owner || owner->key != op->name || launched[owner->slice])
            continue;
        /* If both launches name this kernel, one of the two is enough to give back. */
        launched[calls[i] - 1] = launched[owner->slice] = 1;
        op->correlation = owner->correlation;
        calls[i] = owner->slice + 1;
    }
    free(idle.list.items);
    return ok;
}

bool rtl_mend_correlations(struct rtl_trace *trace, uint32_t *calls, struct rtl_error *err)
{
    uint8_t *launched = rtl_count_launched(trace, calls);
    bool found = false;
    const bool ok = launched && (numbers_rise(trace) || has_twins(trace, launched, &found)) &&
                    (!found || separate_twins(trace, calls, launched)) &&
                    return_strays(trace, calls, launched);
    free(launched);
    return ok || rtl_fail_memory(err);
}
