/* Completing ops from the calls that made them. */
#include "read/common/launches.h"

#include "model/links.h"
#include "read/common/arg_attrs.h"
#include "read/common/correlations.h"
#include "read/common/untimed.h"

/* rtl's exports draw an op's submission as a call named "launch" that takes no time. */
static bool is_submission(const struct rtl_slice *slice, rtl_str launch)
{
    return launch && slice->name == launch && slice->kind == RTL_SLICE_CALL &&
           slice->start_ns == slice->end_ns;
}

/* Kineto copies a launch's grid as it stands, unless it has the dispatch's own, which then differs.
 */
static void mend_grid(struct rtl_trace *trace, struct rtl_op *op, const struct rtl_attrs *call)
{
    struct rtl_shape shape = trace->shapes.items[op->shape];
    for (int axis = 0; axis < 3; axis++) {
        shape.grid[axis] /= RTL_MAX(shape.workgroup[axis], 1U);
        if (shape.grid[axis] != (uint64_t)rtl_attr_or(call, (enum rtl_attr)(RTL_ATTR_GRID + axis),
                                                      (int64_t)shape.grid[axis]) ||
            shape.grid[axis] < shape.workgroup[axis])
            return;
    }
    op->shape = rtl_trace_shape(trace, &shape);
}

static void complete_op(struct rtl_trace *trace, struct rtl_attr_keys *keys, struct rtl_op *op,
                        const struct rtl_slice *call)
{
    if (!op->thread || rtl_thread_pid(trace, op->thread) == RTL_UNKNOWN)
        op->thread = call->thread;
    if (!(op->flags & RTL_OP_HAS_LAUNCH))
        op->launch_ns = call->start_ns;
    op->flags |= RTL_OP_HAS_LAUNCH;
    bool lacks_shape = op->kind == RTL_OP_KERNEL && !op->shape;
    bool lacks_bytes =
        (op->kind == RTL_OP_COPY || op->kind == RTL_OP_FILL) && !(op->flags & RTL_OP_HAS_BYTES);
    const bool is_in_work_items = op->kind == RTL_OP_KERNEL &&
                                  (lacks_shape || op->flags & RTL_OP_GRID_FROM_BLOCKS) &&
                                  rtl_launches_work_items(rtl_trace_text(trace, call->name));
    if (!lacks_shape && !lacks_bytes && !is_in_work_items)
        return;
    struct rtl_attrs attrs;
    attrs.known = 0;
    for (size_t i = 0; i < call->arg_count; i++)
        rtl_attrs_take_arg(&attrs, keys, trace, &call->args[i]);
    if (lacks_shape)
        op->shape = rtl_attrs_shape(&attrs, trace, 0);
    if (is_in_work_items && (!lacks_shape || rtl_attrs_grid_is_in_blocks(&attrs)))
        mend_grid(trace, op, &attrs);
    if (lacks_bytes && rtl_attr_or(&attrs, RTL_ATTR_BYTES, -1) >= 0) {
        op->bytes = (uint64_t)attrs.values[RTL_ATTR_BYTES];
        op->flags |= RTL_OP_HAS_BYTES;
    }
}

static void drop_submissions(struct rtl_trace *trace, rtl_str launch)
{
    size_t kept = 0;
    for (size_t i = 0; i < trace->slices.count; i++)
        if (!is_submission(&trace->slices.items[i], launch))
            trace->slices.items[kept++] = trace->slices.items[i];
    trace->slices.count = kept;
}

bool rtl_complete_from_launches(struct rtl_trace *trace, struct rtl_error *err)
{
    uint32_t *calls;
    struct rtl_attr_keys keys = {0};
    bool ok = rtl_find_launchers(trace, RTL_NUMBERED_CALL, &calls, err) &&
              rtl_mend_correlations(trace, calls, err) && rtl_count_untimed(trace, calls, err);
    rtl_str launch = rtl_strtab_find(&trace->strings, "launch", strlen("launch"));
    bool has_submissions = false;
    for (size_t i = 0; ok && i < trace->ops.count; i++) {
        struct rtl_op *op = &trace->ops.items[i];
        const uint32_t call = calls[i];
        if (call)
            complete_op(trace, &keys, op, &trace->slices.items[call - 1]);
        if (call && is_submission(&trace->slices.items[call - 1], launch)) {
            op->flags |= RTL_OP_NO_CALL;
            has_submissions = true;
        }
    }
    if (has_submissions)
        drop_submissions(trace, launch);
    free(calls);
    rtl_attr_keys_free(&keys);
    return ok;
}
