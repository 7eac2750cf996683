/* The runs of one program that each collected some of the hardware counters. */
#include "model/passes.h"

#include "model/fields.h"

#include <stdlib.h>

struct launch {
    int64_t gpu, start_ns;
    rtl_str name; /* in the trace that is added to */
    size_t op;
};

struct launches {
    struct launch *items;
    size_t count, capacity;
};

static int by_kernel(const struct launch *a, const struct launch *b)
{
    return a->gpu != b->gpu ? RTL_ORDER(a->gpu, b->gpu) : RTL_ORDER(a->name, b->name);
}

static int by_kernel_and_start(const void *left, const void *right)
{
    const struct launch *a = left, *b = right;
    return by_kernel(a, b) ? by_kernel(a, b) : RTL_ORDER(a->start_ns, b->start_ns);
}

static bool list_launches(struct rtl_trace *trace, const struct rtl_trace *from,
                          struct launches *list)
{
    for (size_t i = 0; i < from->ops.count; i++) {
        const struct rtl_op *op = &from->ops.items[i];
        if (op->kind == RTL_OP_KERNEL &&
            !RTL_PUSH(list,
                      (struct launch){from->gpus.items[rtl_op_gpu(from, op)].id, op->start_ns,
                                      rtl_trace_string(trace, rtl_trace_text(from, op->name)), i}))
            return false;
    }
    RTL_SORT(list, by_kernel_and_start);
    return true;
}

static bool add_counters(struct rtl_trace *trace, struct rtl_op *op, const struct rtl_trace *pass,
                         const struct rtl_op *like)
{
    RTL_ARRAY(struct rtl_arg) args = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < op->arg_count; i++)
        ok = RTL_PUSH(&args, op->args[i]);
    for (size_t i = 0; ok && i < like->arg_count && args.count < UINT16_MAX; i++) {
        const struct rtl_arg *arg = &like->args[i];
        const char *name = rtl_trace_text(pass, arg->key);
        double value;
        if (rtl_counter_value(pass, arg, &value) &&
            !rtl_trace_find_arg(trace, op->args, op->arg_count, name))
            ok = RTL_PUSH(&args, (struct rtl_arg){rtl_trace_string(trace, name), RTL_ARG_REAL,
                                                  RTL_MEANS_COUNTER, .real = value});
    }
    op->args = rtl_trace_args(trace, args.items, args.count);
    op->arg_count = op->args ? (uint16_t)args.count : 0;
    free(args.items);
    return ok;
}

bool rtl_trace_join_pass(struct rtl_trace *trace, const struct rtl_trace *pass,
                         struct rtl_error *err)
{
    struct launches ours = {0}, theirs = {0};
    size_t matched = 0;
    bool ok = list_launches(trace, trace, &ours) && list_launches(trace, pass, &theirs);
    for (size_t i = 0, j = 0; ok && i < ours.count && j < theirs.count;) {
        const int order = by_kernel(&ours.items[i], &theirs.items[j]);
        if (order == 0)
            ok = add_counters(trace, &trace->ops.items[ours.items[i].op], pass,
                              &pass->ops.items[theirs.items[j].op]);
        matched += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    if (matched < RTL_MAX(ours.count, theirs.count))
        rtl_trace_note(
            trace,
            "%s ran other kernels than the first pass: the counters of %zu of its %zu were joined",
            pass->path, matched, theirs.count);
    free(ours.items);
    free(theirs.items);
    return (ok && !trace->out_of_memory) || rtl_fail_memory(err);
}
