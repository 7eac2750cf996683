/* The attributes that events have. */
#include "analysis/categories.h"
#include "analysis/dataset/internal.h"
#include "model/event_columns.h"
#include "model/fields.h"
#include "model/stacks.h"

unsigned dataset_needs(enum rtl_relation relation, enum rtl_attribute attribute)
{
    switch (attribute) {
    case RTL_OF_STEP:
        return STEPS;
    case RTL_OF_RANGE:
        return RANGES;
    case RTL_OF_OPERATOR:
    case RTL_OF_INPUT_DIMS:
    case RTL_OF_INPUT_TYPES:
        return OPERATORS;
    case RTL_OF_LINE:
    case RTL_OF_STACK:
        return STACKS;
    case RTL_OF_GPU:
    case RTL_OF_STREAM:
        return relation == RTL_CALLS ? WORK : 0;
    case RTL_OF_HOST:
    case RTL_OF_RANK:
    case RTL_OF_PID:
    case RTL_OF_TID:
    case RTL_OF_LAUNCH:
        return LINKS;
    default:
        return 0;
    }
}

int64_t dataset_origin(const struct rtl_dataset *dataset, uint32_t index,
                       enum rtl_attribute attribute)
{
    const struct rtl_process *process = &dataset->trace->processes.items[index];
    if (attribute == RTL_OF_RANK)
        return process->rank ? process->rank - 1 : dataset->rank;
    return text_value(attribute == RTL_OF_RUN ? dataset->run
                      : process->host         ? process->host
                                              : dataset->host);
}

int64_t dataset_stack_value(struct rtl_dataset *dataset, uint32_t frame,
                            enum rtl_attribute attribute)
{
    struct rtl_trace *trace = dataset->trace;
    if (attribute == RTL_OF_STACK || !frame)
        return unless_zero(frame);
    if (attribute == RTL_OF_OPERATOR) {
        while (frame && !rtl_frame_location(trace, frame)->operator_name)
            frame = trace->frames.items[frame].caller;
        return text_value(rtl_frame_location(trace, frame)->operator_name);
    }
    uint64_t *known = rtl_map_at(&dataset->lines, frame);
    trace->out_of_memory |= !known;
    if (known && !*known)
        *known =
            1 + (uint64_t)rtl_line_name(
                    trace, trace->frames.items[rtl_charged_frame(trace, frame, false)].location);
    return text_value(known ? (rtl_str)(*known - 1) : 0);
}

static int64_t json_of(struct rtl_trace *trace, const struct rtl_slice *slice,
                       enum rtl_attribute attribute)
{
    return text_value(rtl_trace_string(
        trace, rtl_json_field(rtl_slice_fields(trace, slice), attribute == RTL_OF_INPUT_DIMS
                                                                  ? RTL_MEANS_INPUT_DIMS
                                                                  : RTL_MEANS_INPUT_TYPES)));
}

static int64_t operator_of(struct rtl_dataset *dataset, const struct rtl_slice *around,
                           uint32_t index, enum rtl_attribute attribute)
{
    struct rtl_trace *trace = dataset->trace;
    const struct rtl_site *site = &trace->sites.items[index];
    const struct rtl_library_call *call = &trace->library_calls.items[site->library_call];
    if (attribute != RTL_OF_OPERATOR)
        return around ? json_of(trace, around, attribute)
                      : text_value(attribute == RTL_OF_INPUT_DIMS ? call->dims : call->types);
    const int64_t told =
        around ? around->name : dataset_stack_value(dataset, site->frame, attribute);
    return told != RTL_UNKNOWN ? told : text_value(call->function);
}

static int64_t category_of(struct rtl_dataset *dataset, const struct rtl_op *op)
{
    struct rtl_trace *trace = dataset->trace;
    uint64_t *known = rtl_map_at(&dataset->categories, rtl_map_pair(op->kind, op->name));
    trace->out_of_memory |= !known;
    if (known && !*known)
        *known = rtl_trace_string(trace, op->kind == RTL_OP_KERNEL
                                             ? rtl_kernel_category(rtl_trace_text(trace, op->name))
                                             : rtl_op_kind_names[op->kind]);
    return text_value(known ? (rtl_str)*known : 0);
}

static uint32_t process_of(struct rtl_dataset *dataset, const struct rtl_op *op)
{
    struct rtl_trace *trace = dataset->trace;
    const int64_t pid = rtl_op_pid(trace, op);
    uint64_t *known =
        op->thread || pid == RTL_UNKNOWN ? NULL : rtl_map_at(&dataset->processes, (uint64_t)pid);
    if (known && !*known)
        *known = rtl_trace_process(trace, pid);
    return known ? (uint32_t)*known : trace->threads.items[op->thread].process;
}

static int64_t shape_value(const struct rtl_shape *shape, enum rtl_attribute attribute)
{
    if (attribute <= RTL_OF_GRID_Z)
        return unless_zero((int64_t)shape->grid[attribute - RTL_OF_GRID_X]);
    if (attribute <= RTL_OF_WORKGROUP_Z)
        return unless_zero(shape->workgroup[attribute - RTL_OF_WORKGROUP_X]);
    if (attribute >= RTL_OF_VGPRS)
        return unless_zero(attribute == RTL_OF_VGPRS ? shape->vgpr : shape->sgpr);
    return !shape->grid[0] ? RTL_UNKNOWN : attribute == RTL_OF_LDS ? shape->lds : shape->scratch;
}

static int64_t op_value(struct rtl_dataset *dataset, const struct rtl_op *op,
                        enum rtl_attribute attribute)
{
    static const char *const directions[] = {NULL, "h2d", "d2h", "d2d", "h2h"};
    struct rtl_trace *trace = dataset->trace;
    const struct rtl_queue *queue = &trace->queues.items[op->queue];
    const bool has_launch = op->flags & RTL_OP_HAS_LAUNCH;
    ptrdiff_t step;
    switch (attribute) {
    case RTL_OF_RUN:
    case RTL_OF_HOST:
    case RTL_OF_RANK:
        return dataset_origin(dataset, process_of(dataset, op), attribute);
    case RTL_OF_KIND:
        return rtl_trace_string(trace, rtl_op_kind_names[op->kind]);
    case RTL_OF_NAME:
        return text_value(op->name);
    case RTL_OF_START:
        return op->start_ns;
    case RTL_OF_END:
        return op->end_ns;
    case RTL_OF_DURATION:
        return op->end_ns - op->start_ns;
    case RTL_OF_GPU:
        return queue->gpu ? trace->gpus.items[queue->gpu].id : RTL_UNKNOWN;
    case RTL_OF_STREAM:
        return op->queue ? queue->stream : RTL_UNKNOWN;
    case RTL_OF_QUEUE:
        return op->queue ? queue->id : RTL_UNKNOWN;
    case RTL_OF_PID:
        return rtl_event_place(trace, op, 0).pid;
    case RTL_OF_TID:
        return op->thread ? trace->threads.items[op->thread].tid : RTL_UNKNOWN;
    case RTL_OF_STEP:
        return (step = rtl_step_of_op(&dataset->steps, op)) < 0 ? RTL_UNKNOWN : step;
    case RTL_OF_CATEGORY:
        return category_of(dataset, op);
    case RTL_OF_RANGE:
        return text_value(op->range);
    case RTL_OF_OPERATOR:
    case RTL_OF_INPUT_DIMS:
    case RTL_OF_INPUT_TYPES:
        return operator_of(
            dataset,
            has_launch ? rtl_nesting_around(&dataset->operators, op->thread, op->launch_ns) : NULL,
            op->site, attribute);
    case RTL_OF_LINE:
    case RTL_OF_STACK:
        return dataset_stack_value(dataset, trace->sites.items[op->site].frame, attribute);
    case RTL_OF_CORRELATION:
        return unless_zero((int64_t)op->correlation);
    case RTL_OF_LAUNCH:
        return has_launch ? op->launch_ns : RTL_UNKNOWN;
    case RTL_OF_KERNELS:
        return rtl_kernels_named(trace, op->name);
    case RTL_OF_BYTES:
        return op->flags & RTL_OP_HAS_BYTES ? (int64_t)op->bytes : RTL_UNKNOWN;
    case RTL_OF_DIRECTION:
        return text_value(
            rtl_trace_string(trace, directions[op->direction % RTL_COUNT(directions)]));
    default:
        return attribute >= RTL_OF_GRID_X && attribute <= RTL_OF_SGPRS
                   ? shape_value(&trace->shapes.items[op->shape], attribute)
                   : RTL_UNKNOWN;
    }
}

/* The innermost other slice that holds it. */
static const struct rtl_slice *around(const struct rtl_nesting *nesting,
                                      const struct rtl_slice *slice)
{
    const struct rtl_nested *found =
        rtl_nesting_find(nesting, slice->thread, slice->start_ns, slice->end_ns);
    for (const struct rtl_nested *each = found;
         each && each->slice->start_ns == slice->start_ns && each->slice->end_ns == slice->end_ns;
         each = each->outer)
        if (each->slice == slice)
            return each->outer ? each->outer->slice : NULL;
    return found ? found->slice : NULL;
}

static uint32_t site_of(const struct rtl_trace *trace, const struct rtl_slice *slice)
{
    return (uint32_t)rtl_integer_field(rtl_slice_fields(trace, slice), RTL_MEANS_SITE, 0);
}

static int64_t slice_value(struct rtl_dataset *dataset, const struct rtl_slice *slice,
                           enum rtl_attribute attribute)
{
    struct rtl_trace *trace = dataset->trace;
    const struct rtl_thread *thread = &trace->threads.items[slice->thread];
    const uint32_t work = dataset->work ? dataset->work[slice - trace->slices.items] : 0;
    const struct rtl_slice *outer;
    ptrdiff_t step;
    switch (attribute) {
    case RTL_OF_RUN:
    case RTL_OF_HOST:
    case RTL_OF_RANK:
        return dataset_origin(dataset, thread->process, attribute);
    case RTL_OF_KIND:
        return rtl_trace_string(trace, rtl_slice_kind_names[slice->kind]);
    case RTL_OF_NAME:
        return text_value(slice->name);
    case RTL_OF_START:
        return slice->start_ns;
    case RTL_OF_END:
        return slice->end_ns;
    case RTL_OF_DURATION:
        return slice->end_ns - slice->start_ns;
    case RTL_OF_GPU:
    case RTL_OF_STREAM:
        return work && slice->kind == RTL_SLICE_CALL
                   ? op_value(dataset, &trace->ops.items[work - 1], attribute)
                   : RTL_UNKNOWN;
    case RTL_OF_PID:
        return rtl_thread_pid(trace, slice->thread);
    case RTL_OF_TID:
        return slice->thread ? thread->tid : RTL_UNKNOWN;
    case RTL_OF_STEP:
        return (step = rtl_step_around(&dataset->steps, slice->start_ns, slice->start_ns)) < 0
                   ? RTL_UNKNOWN
                   : step;
    case RTL_OF_CATEGORY:
    case RTL_OF_FILES_CATEGORY:
        return text_value(slice->category);
    case RTL_OF_RANGE:
        return text_value((outer = around(&dataset->ranges, slice)) ? outer->name : 0);
    case RTL_OF_OPERATOR:
        return operator_of(dataset, around(&dataset->operators, slice), site_of(trace, slice),
                           attribute);
    case RTL_OF_LINE:
    case RTL_OF_STACK:
        return dataset_stack_value(
            dataset,
            site_of(trace, slice) ? trace->sites.items[site_of(trace, slice)].frame
                                  : rtl_stack_at(dataset->stacks, slice->thread, slice->start_ns),
            attribute);
    case RTL_OF_CORRELATION:
        return unless_zero((int64_t)slice->correlation);
    case RTL_OF_INPUT_DIMS:
    case RTL_OF_INPUT_TYPES:
        return json_of(trace, slice, attribute);
    default:
        return RTL_UNKNOWN;
    }
}

int64_t dataset_event_value(struct rtl_dataset *dataset, uint32_t event,
                            enum rtl_attribute attribute)
{
    const struct rtl_trace *trace = dataset->trace;
    return event < trace->slices.count
               ? slice_value(dataset, &trace->slices.items[event], attribute)
               : op_value(dataset, &trace->ops.items[event - trace->slices.count], attribute);
}
