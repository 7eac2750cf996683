/* Which rows a dataset's tables have, and what must be worked out for their columns. */
#include "analysis/attribution/ranges.h"
#include "analysis/dataset/internal.h"
#include "model/event_columns.h"
#include "model/fields.h"
#include "model/links.h"
#include "model/stacks.h"

struct rtl_dataset *rtl_dataset_create(struct rtl_trace *trace, const char *run)
{
    struct rtl_dataset *dataset = calloc(1, sizeof *dataset);
    if (dataset)
        *dataset =
            (struct rtl_dataset){trace, rtl_trace_string(trace, run),
                                 rtl_trace_string(trace, rtl_trace_property(trace, "hostname")),
                                 .rank = rtl_trace_rank_info(trace).rank};
    return dataset;
}

void rtl_dataset_destroy(struct rtl_dataset *dataset)
{
    if (!dataset)
        return;
    for (size_t i = 0; i < RTL_RELATIONS; i++)
        free(dataset->rows[i].items);
    free(dataset->steps.list.items);
    rtl_nesting_free(&dataset->ranges);
    rtl_nesting_free(&dataset->operators);
    rtl_stack_finder_destroy(dataset->stacks);
    free(dataset->work);
    rtl_map_free(&dataset->categories);
    rtl_map_free(&dataset->lines);
    rtl_map_free(&dataset->processes);
    rtl_world_free(&dataset->world);
    free(dataset->messages.items);
    rtl_ledger_free(&dataset->ledger);
    free(dataset);
}

static bool is_operator(const struct rtl_slice *slice)
{
    return slice->flags & RTL_SLICE_OPERATOR;
}

static bool find_work(struct rtl_dataset *dataset, struct rtl_error *err)
{
    const struct rtl_trace *trace = dataset->trace;
    uint32_t *calls = NULL;
    const bool ok = rtl_find_launchers(trace, RTL_PROGRAMS_CALL, &calls, err) &&
                    ((dataset->work = calloc(trace->slices.count + 1, sizeof *dataset->work)) ||
                     rtl_fail_memory(err));
    for (uint32_t op = (uint32_t)trace->ops.count; ok && op; op--)
        if (calls[op - 1])
            dataset->work[calls[op - 1] - 1] = op;
    free(calls);
    return ok;
}

static bool prepare_one(struct rtl_dataset *dataset, enum preparation what, struct rtl_error *err)
{
    struct rtl_trace *trace = dataset->trace;
    switch (what) {
    case LINKS:
        return rtl_link_launches(trace, err);
    case STEPS:
        return rtl_find_steps(trace, &dataset->steps, err);
    case RANGES:
        return rtl_attribute_to_ranges(trace, err) &&
               rtl_nesting_build(&dataset->ranges, trace, rtl_is_range, err);
    case OPERATORS:
        return rtl_nesting_build(&dataset->operators, trace, is_operator, err);
    case STACKS:
        return rtl_find_stacks(trace, err) &&
               ((dataset->stacks = rtl_stack_finder_create(trace)) || rtl_fail_memory(err));
    default:
        return find_work(dataset, err);
    }
}

bool dataset_prepare(struct rtl_dataset *dataset, unsigned wanted, struct rtl_error *err)
{
    bool ok = rtl_trace_load(dataset->trace, err);
    for (unsigned each = LINKS; ok && each <= wanted; each *= 2)
        if (each & (wanted | LINKS) & ~dataset->prepared && (ok = prepare_one(dataset, each, err)))
            dataset->prepared |= each;
    return ok;
}

static void add_row(struct rtl_dataset *dataset, struct rows *rows, size_t index, size_t part)
{
    dataset->trace->out_of_memory |= !RTL_PUSH(rows, (struct row){(uint32_t)index, (uint32_t)part});
}

static void list_events(struct rtl_dataset *dataset, enum rtl_relation relation, struct rows *rows)
{
    const struct rtl_trace *trace = dataset->trace;
    for (size_t i = 0; relation <= RTL_COPIES && i < trace->ops.count; i++) {
        const enum rtl_op_kind kind = trace->ops.items[i].kind;
        if (kind != RTL_OP_OTHER && (kind == RTL_OP_KERNEL) == (relation == RTL_KERNELS))
            add_row(dataset, rows, trace->slices.count + i, 0);
    }
    for (size_t i = 0; relation > RTL_COPIES && i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        if (relation == RTL_OPERATORS
                ? is_operator(slice)
                : slice->kind == (relation == RTL_CALLS ? RTL_SLICE_CALL : RTL_SLICE_MARKER))
            add_row(dataset, rows, i, 0);
    }
}

static void list_counters(struct rtl_dataset *dataset, struct rows *rows)
{
    const struct rtl_trace *trace = dataset->trace;
    for (size_t i = 0; i < trace->ops.count; i++)
        for (size_t arg = 0; arg < trace->ops.items[i].arg_count; arg++)
            if (rtl_counter_value(trace, &trace->ops.items[i].args[arg], &(double){0}))
                add_row(dataset, rows, trace->slices.count + i, arg);
    for (size_t i = 0; i < trace->samples.count; i++)
        add_row(dataset, rows, i, SAMPLE);
}

static bool list_collectives(struct rtl_dataset *dataset, struct rows *rows, struct rtl_error *err)
{
    struct rtl_world *world = &dataset->world;
    const bool ok = dataset_prepare(dataset, LINKS, err) &&
                    rtl_world_add_trace(world, dataset->trace, false, err);
    for (size_t rank = 0; ok && rank < world->ranks.count; rank++) {
        struct rtl_map counts = {0}; /* by group */
        for (size_t i = 0; i < world->ranks.items[rank].calls.count; i++) {
            const struct rtl_comm_call *call = &world->ranks.items[rank].calls.items[i];
            const struct rtl_message *told = rtl_world_message(world, call->message);
            uint64_t *count = rtl_map_at(&counts, told->group);
            add_row(dataset, rows, dataset->trace->slices.count + call->op,
                    dataset->messages.count);
            dataset->trace->out_of_memory |=
                !count ||
                !RTL_PUSH(&dataset->messages, (struct message){told, call->sequence != RTL_UNKNOWN
                                                                         ? call->sequence
                                                                         : (int64_t)(*count)++});
        }
        rtl_map_free(&counts);
    }
    return ok;
}

static bool list_allocations(struct rtl_dataset *dataset, struct rows *rows, struct rtl_error *err)
{
    const bool ok = rtl_ledger_build(&dataset->ledger, dataset->trace, err);
    for (size_t pool = 0; ok && pool < dataset->ledger.pools.count; pool++)
        for (size_t i = 0; i < dataset->ledger.pools.items[pool].entries.count; i++)
            if (dataset->ledger.pools.items[pool].entries.items[i].bytes)
                add_row(dataset, rows, i, pool);
    return ok;
}

/* Frames are made as events ask for them, so all must have asked. */
static bool list_stacks(struct rtl_dataset *dataset, struct rows *rows, struct rtl_error *err)
{
    const struct rtl_trace *trace = dataset->trace;
    const bool ok = dataset_prepare(dataset, STACKS, err);
    for (size_t i = 0; ok && i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        if (!(slice->flags & RTL_SLICE_FRAME) && slice->kind != RTL_SLICE_MARKER)
            rtl_stack_at(dataset->stacks, slice->thread, slice->start_ns);
    }
    for (size_t i = 1; ok && i < trace->frames.count; i++)
        add_row(dataset, rows, i, 0);
    return ok;
}

static bool list_rows(struct rtl_dataset *dataset, enum rtl_relation relation, struct rows *rows,
                      struct rtl_error *err)
{
    struct rtl_trace *trace = dataset->trace;
    struct rtl_keyed *order = relation == RTL_EVENTS ? rtl_events_by_start(trace) : NULL;
    for (size_t i = 0; order && i < trace->slices.count + trace->ops.count; i++)
        add_row(dataset, rows, order[i].index, 0);
    trace->out_of_memory |= relation == RTL_EVENTS && !order;
    free(order);
    if (relation == RTL_STEPS && !dataset_prepare(dataset, STEPS, err))
        return false;
    const size_t end = relation == RTL_STEPS  ? dataset->steps.list.count
                       : relation == RTL_GPUS ? trace->gpus.count
                                              : relation == RTL_TRACES;
    for (size_t i = relation == RTL_GPUS; i < end; i++)
        add_row(dataset, rows, i, 0);
    if (relation <= RTL_OPERATORS)
        list_events(dataset, relation, rows);
    else if (relation == RTL_COUNTERS)
        list_counters(dataset, rows);
    return relation == RTL_COLLECTIVES ? list_collectives(dataset, rows, err)
           : relation == RTL_ALLOCATIONS
               ? list_allocations(dataset, rows, err)
               : relation != RTL_STACKS || list_stacks(dataset, rows, err);
}

bool rtl_dataset_rows(struct rtl_dataset *dataset, enum rtl_relation relation, size_t *count,
                      struct rtl_error *err)
{
    struct rtl_trace *trace = dataset->trace;
    struct rows *rows = &dataset->rows[relation];
    if (relation <= RTL_CALLS && trace->totals.count && !trace->ops.count && !trace->slices.count)
        return rtl_fail(err,
                        "%s: holds totals and no events; ask its sheet kernel_summary, or name the "
                        "run's trace file",
                        trace->path);
    rows->count = rows->is_listed ? rows->count : 0;
    rows->is_listed =
        rows->is_listed || (rtl_trace_load(trace, err) && list_rows(dataset, relation, rows, err) &&
                            (!trace->out_of_memory || rtl_fail_memory(err)));
    *count = rows->count;
    return rows->is_listed;
}
