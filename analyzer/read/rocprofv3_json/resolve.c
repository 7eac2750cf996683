/* Joining a process's events to its tables. */
#include "read/common/allocations.h"
#include "read/common/flaws.h"
#include "read/rocprofv3_json/process.h"

/* What all the events of one site have in common. */
struct pattern {
    struct rtl_op op;
    struct rtl_slice slice;
    enum rtl_role role;
    bool nameless;
};

static rtl_str operation_name(const struct v3_process *process, const struct v3_site *site)
{
    if (site->operation_name || site->operation == RTL_UNKNOWN)
        return (rtl_str)site->operation_name;
    return (rtl_str)rtl_map_get(&process->operation_names,
                                rtl_map_pair((uint32_t)site->kind, (uint32_t)site->operation));
}

/* For a file without the table of operations. */
static const char *copy_name(const struct v3_process *process, int64_t operation)
{
    static const char *const names[] = {"MEMORY_COPY", "MEMORY_COPY_HOST_TO_HOST",
                                        "MEMORY_COPY_HOST_TO_DEVICE", "MEMORY_COPY_DEVICE_TO_HOST",
                                        "MEMORY_COPY_DEVICE_TO_DEVICE"};
    uint64_t index = (uint64_t)operation + (process->is_peer_export && operation > 0);
    return names[index < RTL_COUNT(names) ? index : 0];
}

static void name_kernel(struct v3_process *process, const struct v3_site *site,
                        struct rtl_attrs *attrs, struct pattern *pattern)
{
    struct rtl_trace *trace = process->trace;
    size_t place = rtl_map_get(&process->symbol_places, (uint64_t)site->kernel);
    struct v3_symbol symbol = place ? process->symbols.items[place - 1] : (struct v3_symbol){0};
    pattern->nameless = !place;
    pattern->op.spelling = place ? rtl_trace_intern_span(trace, symbol.name)
                                 : rtl_numbered_name(trace, RTL_NAMELESS_KERNEL, site->kernel);
    pattern->op.range = (rtl_str)rtl_map_get(&process->range_names, (uint64_t)site->external_id);
    rtl_attrs_set(attrs, RTL_ATTR_VGPR, symbol.vgpr);
    rtl_attrs_set(attrs, RTL_ATTR_AGPR, symbol.agpr);
    rtl_attrs_set(attrs, RTL_ATTR_SGPR, symbol.sgpr);
    rtl_attrs_set(attrs, RTL_ATTR_LDS, site->lds);
    rtl_attrs_set(attrs, RTL_ATTR_SCRATCH, site->scratch);
    for (int axis = 0; axis < 3; axis++) {
        rtl_attrs_set(attrs, (enum rtl_attr)(RTL_ATTR_GRID + axis), site->grid[axis]);
        rtl_attrs_set(attrs, (enum rtl_attr)(RTL_ATTR_WORKGROUP + axis), site->workgroup[axis]);
    }
    pattern->op.shape =
        rtl_attrs_shape(attrs, trace, rtl_trace_intern_span(trace, symbol.short_name));
}

static int64_t pid_at(const struct v3_process *process, const struct v3_site *site)
{
    return site->pid != RTL_UNKNOWN ? site->pid : process->pid;
}

static void resolve_op(struct v3_process *process, const struct v3_site *site,
                       struct pattern *pattern)
{
    struct rtl_attrs attrs = {0};
    rtl_attrs_set(&attrs, RTL_ATTR_PID, pid_at(process, site));
    rtl_attrs_set(&attrs, RTL_ATTR_TID, site->tid);
    rtl_attrs_set(&attrs, RTL_ATTR_AGENT, site->agent);
    rtl_attrs_set(&attrs, RTL_ATTR_FROM_AGENT, site->from_agent);
    rtl_attrs_set(&attrs, RTL_ATTR_TO_AGENT, site->to_agent);
    rtl_attrs_set(&attrs, RTL_ATTR_QUEUE, site->queue);
    rtl_attrs_set(&attrs, RTL_ATTR_STREAM, site->stream);
    if (site->role == RTL_ROLE_KERNEL) {
        name_kernel(process, site, &attrs, pattern);
    } else {
        pattern->op.spelling = operation_name(process, site);
        if (!pattern->op.spelling)
            pattern->op.spelling =
                rtl_trace_string(process->trace, copy_name(process, site->operation));
        pattern->op.kind =
            rtl_op_kind_in_role(site->role == RTL_ROLE_FILL ? RTL_ROLE_FILL : RTL_ROLE_COPY,
                                rtl_trace_span(process->trace, pattern->op.spelling));
    }
    rtl_attrs_fill_op(&attrs, &process->agents, process->trace, &pattern->op);
}

static void resolve_slice(struct v3_process *process, const struct v3_site *site,
                          struct pattern *pattern)
{
    struct rtl_trace *trace = process->trace;
    struct rtl_slice *slice = &pattern->slice;
    slice->thread = rtl_trace_thread(trace, pid_at(process, site), site->tid);
    if (site->kind != RTL_UNKNOWN)
        slice->category = (rtl_str)rtl_map_get(&process->kind_names, (uint64_t)site->kind);
    /* The list of markers also holds calls such as roctxProfilerPause. */
    if (pattern->role == RTL_ROLE_MARKER && slice->category)
        pattern->role = rtl_role_of_category(rtl_trace_span(trace, slice->category));
    if (!slice->category)
        slice->category = (rtl_str)site->list_name;
    slice->name = operation_name(process, site);
    if (!slice->name)
        slice->name =
            rtl_numbered_name(trace, rtl_trace_text(trace, slice->category), site->operation);
}

static struct pattern *resolve_sites(struct v3_process *process)
{
    size_t limit = rtl_strtab_limit(&process->sites);
    struct pattern *patterns = calloc(limit, sizeof *patterns);
    for (rtl_str id = 1; patterns && id < limit; id++) {
        struct v3_site site = {0};
        memcpy(&site, rtl_strtab_text(&process->sites, id), rtl_strtab_size(&process->sites, id));
        patterns[id].role = (enum rtl_role)site.role;
        if (site.role >= RTL_ROLE_KERNEL)
            resolve_op(process, &site, &patterns[id]);
        else
            resolve_slice(process, &site, &patterns[id]);
    }
    return patterns;
}

static bool add_counters(struct v3_process *process, const struct v3_counted *counted, size_t op,
                         struct rtl_late_args *counters, struct rtl_error *err)
{
    for (size_t i = counted->first_value; i < counted->value_end; i++) {
        const struct v3_counter_value *value = &process->counter_values.items[i];
        rtl_str name = (rtl_str)rtl_map_get(&process->counter_names, (uint64_t)value->counter);
        if (!name)
            name = rtl_numbered_name(process->trace, "counter", value->counter);
        if (!rtl_late_args_add(counters, op, rtl_counter_arg(name, value->value), err))
            return false;
    }
    return true;
}

static bool join_counted(struct v3_process *process, struct rtl_error *err)
{
    struct rtl_trace *trace = process->trace;
    struct rtl_map traced = {0};
    struct rtl_late_args counters = {0};
    bool ok = true;
    for (size_t i = process->first_op; ok && process->counted.count && i < trace->ops.count; i++)
        if (trace->ops.items[i].dispatch_id)
            ok = rtl_map_put(&traced, trace->ops.items[i].dispatch_id, i + 1) ||
                 rtl_fail_memory(err);
    for (size_t i = 0; ok && i < process->counted.count; i++) {
        const struct v3_counted *counted = &process->counted.items[i];
        size_t place = rtl_map_get(&traced, counted->op.dispatch_id);
        if (!place && rtl_trace_check_times(trace, counted->op.start_ns, counted->op.end_ns)) {
            ok = rtl_trace_add_op(trace, &counted->op, err);
            place = trace->ops.count;
            ok = ok &&
                 (!counted->op.dispatch_id ||
                  rtl_map_put(&traced, counted->op.dispatch_id, place) || rtl_fail_memory(err));
        }
        counters.pass = counted->op.start_ns;
        ok = ok && (!place || add_counters(process, counted, place - 1, &counters, err));
    }
    if (ok)
        rtl_late_args_give_ops(&counters, trace);
    rtl_late_args_free(&counters);
    rtl_map_free(&traced);
    return ok;
}

static void apply_to_op(const struct rtl_op *like, struct rtl_op *op)
{
    op->name = like->name;
    op->spelling = like->spelling;
    op->range = like->range;
    op->queue = like->queue;
    op->thread = like->thread;
    op->shape = like->shape;
    op->from_gpu = like->from_gpu;
    op->to_gpu = like->to_gpu;
    op->kind = like->kind;
    op->direction = like->direction;
}

static void apply_to_slice(struct v3_process *process, const struct pattern *pattern,
                           struct rtl_slice *slice)
{
    rtl_str message = 0;
    if (pattern->role == RTL_ROLE_MARKER)
        message = (rtl_str)rtl_map_get(
            &process->messages, slice->correlation + 1 - rtl_correlation_in(process->part, 1));
    slice->name = message ? message : pattern->slice.name;
    slice->category = pattern->slice.category;
    slice->thread = pattern->slice.thread;
    rtl_slice_take_role(process->trace, slice, pattern->role);
    struct rtl_arg *last =
        slice->arg_count ? (struct rtl_arg *)&slice->args[slice->arg_count - 1] : NULL;
    if (last && pattern->role == RTL_ROLE_NONE && last->type == RTL_ARG_INT &&
        last->key == rtl_trace_string(process->trace, "gpu")) {
        last->integer = rtl_allocation_gpu(&process->agents, process->trace, last->integer);
        slice->arg_count -= last->integer == RTL_UNKNOWN;
    }
}

bool rtl_v3_resolve(struct v3_process *process, struct rtl_error *err)
{
    struct rtl_trace *trace = process->trace;
    if (!join_counted(process, err))
        return false;
    struct pattern *patterns = resolve_sites(process);
    if (!patterns)
        return rtl_fail_memory(err);
    int64_t nameless = 0;
    for (size_t i = process->first_op; i < trace->ops.count; i++) {
        const struct pattern *pattern = &patterns[trace->ops.items[i].shape];
        nameless += pattern->nameless;
        apply_to_op(&pattern->op, &trace->ops.items[i]);
    }
    for (size_t i = process->first_slice; i < trace->slices.count; i++)
        apply_to_slice(process, &patterns[trace->slices.items[i].thread], &trace->slices.items[i]);
    rtl_trace_count_flaw(trace, &rtl_flaw_nameless_kernel, nameless);
    /* A life needs a process to belong to, even in a file that gives no pid. */
    bool only_life = process->pid == RTL_UNKNOWN && process->end_ns != RTL_UNKNOWN;
    rtl_describe_process(trace, only_life ? 0 : process->pid,
                         rtl_trace_span(trace, process->program), process->start_ns,
                         process->end_ns);
    free(patterns);
    return true;
}
