/* Ties GPU work to the calls and ranges that launched it, in a loaded trace. */
#include "model/links.h"

#include "model/fields.h"
#include "model/nesting.h"

/* A number to 1 + its call's index. Most files count calls from some base, and an array then spares
 * a cache miss for each. */
struct call_index {
    uint64_t lowest;
    size_t span;
    uint32_t *dense;
    struct rtl_map by_correlation, by_external_id;
};

static bool has_correlation(const struct rtl_slice *slice)
{
    return slice->kind != RTL_SLICE_MARKER && slice->correlation;
}

static void make_dense(const struct rtl_trace *trace, struct call_index *index)
{
    enum { MOST_SLOTS_A_CALL = 16 };
    uint64_t highest = 0, count = 0;
    index->lowest = UINT64_MAX;
    for (size_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        if (has_correlation(slice)) {
            index->lowest = RTL_MIN(index->lowest, slice->correlation);
            highest = RTL_MAX(highest, slice->correlation);
            count++;
        }
    }
    if (count && highest - index->lowest < count * MOST_SLOTS_A_CALL) {
        index->span = highest - index->lowest + 1;
        index->dense = calloc(index->span, sizeof *index->dense);
    }
    if (count && !index->dense)
        rtl_map_reserve(&index->by_correlation, count + 1); /* only to save time */
}

/* Where a runtime call shares its number with the driver's calls inside it, it starts first. */
static uint32_t outer_of(const struct rtl_trace *trace, uint64_t known, size_t at)
{
    const struct rtl_slice *slice = &trace->slices.items[at],
                           *other = known ? &trace->slices.items[known - 1] : NULL;
    if (other && (other->kind == RTL_SLICE_CALL) != (slice->kind == RTL_SLICE_CALL))
        return (uint32_t)(other->kind == RTL_SLICE_CALL ? known : at + 1);
    return (uint32_t)(other && other->start_ns <= slice->start_ns ? known : at + 1);
}

static uint64_t external_id(struct rtl_fields fields)
{
    return (uint64_t)rtl_integer_field(fields, RTL_MEANS_EXTERNAL_ID, 0);
}

static bool index_calls(const struct rtl_trace *trace, struct call_index *index)
{
    make_dense(trace, index);
    for (size_t i = 0; i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        const uint64_t number = has_correlation(slice) ? slice->correlation
                                : slice->kind == RTL_SLICE_CALL
                                    ? external_id(rtl_slice_fields(trace, slice))
                                    : 0;
        if (slice->correlation && number && index->dense) {
            index->dense[number - index->lowest] =
                outer_of(trace, index->dense[number - index->lowest], i);
        } else if (number) {
            uint64_t *known = rtl_map_at(
                slice->correlation ? &index->by_correlation : &index->by_external_id, number);
            if (!known)
                return false;
            *known = outer_of(trace, *known, i);
        }
    }
    return true;
}

static uint32_t call_of(const struct rtl_trace *trace, const struct call_index *index,
                        const struct rtl_op *op)
{
    const uint64_t place = op->correlation - index->lowest;
    const uint64_t call = !index->dense ? rtl_map_get(&index->by_correlation, op->correlation)
                          : place < index->span ? index->dense[place]
                                                : 0;
    return (
        uint32_t)(call || !index->by_external_id.count
                      ? call
                      : rtl_map_get(&index->by_external_id, external_id(rtl_op_fields(trace, op))));
}

/* With HSA traced too, work carries the number of the HSA call inside the HIP call that made it. */
static bool rise_above_hsa(const struct rtl_trace *trace, uint32_t *calls, struct rtl_error *err)
{
    struct rtl_nesting runtime_calls = {0};
    bool ok = true, is_built = false;
    for (size_t i = 0; ok && i < trace->ops.count; i++) {
        const struct rtl_slice *call = calls[i] ? &trace->slices.items[calls[i] - 1] : NULL;
        if (call && call->kind != RTL_SLICE_CALL)
            calls[i] = 0;
        if (!call || !calls[i] || call->domain != RTL_DOMAIN_HSA)
            continue;
        ok = is_built || rtl_nesting_build(&runtime_calls, trace, rtl_is_runtime_call, err);
        is_built = true;
        const struct rtl_slice *outer =
            ok ? rtl_nesting_around(&runtime_calls, call->thread, call->start_ns) : NULL;
        if (outer)
            calls[i] = (uint32_t)(outer - trace->slices.items) + 1;
    }
    rtl_nesting_free(&runtime_calls);
    return ok;
}

bool rtl_find_launchers(const struct rtl_trace *trace, enum rtl_launcher which, uint32_t **calls,
                        struct rtl_error *err)
{
    struct call_index index = {0};
    *calls = calloc(trace->ops.count + 1, sizeof **calls);
    const bool ok = *calls && trace->slices.count < UINT32_MAX &&
                    (!trace->ops.count || index_calls(trace, &index));
    const bool has_calls = index.dense || index.by_correlation.count || index.by_external_id.count;
    for (size_t i = 0; ok && has_calls && i < trace->ops.count; i++)
        (*calls)[i] = call_of(trace, &index, &trace->ops.items[i]);
    free(index.dense);
    rtl_map_free(&index.by_correlation);
    rtl_map_free(&index.by_external_id);
    return ok ? which == RTL_NUMBERED_CALL || rise_above_hsa(trace, *calls, err)
              : rtl_fail_memory(err);
}

bool rtl_link_launches(struct rtl_trace *trace, struct rtl_error *err)
{
    if (trace->is_settled)
        return true;
    uint32_t *calls;
    const bool ok = rtl_find_launchers(trace, RTL_NUMBERED_CALL, &calls, err);
    for (size_t i = 0; ok && i < trace->ops.count; i++) {
        struct rtl_op *op = &trace->ops.items[i];
        const struct rtl_slice *call = calls[i] ? &trace->slices.items[calls[i] - 1] : NULL;
        if (!call || call->kind != RTL_SLICE_CALL)
            continue;
        op->thread = call->thread;
        op->launch_ns = call->start_ns;
        op->flags |= RTL_OP_HAS_LAUNCH;
    }
    free(calls);
    return ok;
}

bool rtl_link_ranges(struct rtl_trace *trace, struct rtl_error *err)
{
    struct rtl_nesting ranges = {0};
    bool ok = rtl_nesting_build(&ranges, trace, rtl_is_range, err);
    for (size_t i = 0; ok && i < trace->ops.count; i++) {
        struct rtl_op *op = &trace->ops.items[i];
        if (op->range || !(op->flags & RTL_OP_HAS_LAUNCH))
            continue;
        const struct rtl_slice *range = rtl_nesting_around(&ranges, op->thread, op->launch_ns);
        op->range = range ? range->name : 0;
    }
    rtl_nesting_free(&ranges);
    return ok;
}
