/* The numbers that profilers give about one event. */
#include "read/common/attrs.h"

#include "text/letters.h"
#include "text/number.h"

static const char *const attr_names[RTL_ATTRS] = {
    [RTL_ATTR_NONE] = "",
    [RTL_ATTR_START] = "begin_ns|start_ns|Start_Timestamp",
    [RTL_ATTR_END] = "end_ns|End_Timestamp|Stop_Timestamp",
    [RTL_ATTR_DURATION] = "delta_ns|DurationNs",
    [RTL_ATTR_CORRELATION] = "correlation|correlation_id|corr_id",
    [RTL_ATTR_PID] = "pid|Process_Id",
    [RTL_ATTR_TID] = "tid|Thread_Id",
    [RTL_ATTR_LAUNCH] = "DispatchNs|launch_ns",
    [RTL_ATTR_DISPATCH] = "dispatch_id",
    [RTL_ATTR_QUEUE] = "queue|queue_id",
    [RTL_ATTR_STREAM] = "stream|stream_id",
    [RTL_ATTR_BYTES] = "bytes|copy_bytes|size|sizeBytes|num_bytes|Allocation_Size",
    [RTL_ATTR_DEVICE] = "device|device_id|inDevice|dev-id|gpu|gpu-id",
    [RTL_ATTR_AGENT] = "agent|agent_id|node_id",
    [RTL_ATTR_FROM_DEVICE] = "fromDevice|src_device|from_gpu",
    [RTL_ATTR_FROM_AGENT] = "src_agent|Source_Agent_Id",
    [RTL_ATTR_TO_DEVICE] = "toDevice|dst_device|to_gpu",
    [RTL_ATTR_TO_AGENT] = "dst_agent|Destination_Agent_Id",
    [RTL_ATTR_GRID] = "grid|grid_size|grd|Grid_Size_X|gridX|gridDimX|globalWorkSizeX",
    [RTL_ATTR_GRID_Y] = "Grid_Size_Y|gridY|gridDimY|globalWorkSizeY",
    [RTL_ATTR_GRID_Z] = "Grid_Size_Z|gridZ|gridDimZ|globalWorkSizeZ",
    [RTL_ATTR_WORKGROUP] = "workgroup|workgroup_size|wg|wgr|Workgroup_Size_X|localWorkSizeX",
    [RTL_ATTR_WORKGROUP_Y] = "Workgroup_Size_Y|localWorkSizeY",
    [RTL_ATTR_WORKGROUP_Z] = "Workgroup_Size_Z|localWorkSizeZ",
    [RTL_ATTR_BLOCK] = "block|blockX|blockDimX",
    [RTL_ATTR_BLOCK_Y] = "blockY|blockDimY",
    [RTL_ATTR_BLOCK_Z] = "blockZ|blockDimZ",
    [RTL_ATTR_LDS] = ("lds|LDS_Block_Size|LDS_Per_Workgroup|group_segment_size|shared memory|shm|"
                      "static_shared|staticSharedMemory"),
    [RTL_ATTR_DYNAMIC_LDS] = "dynamic_shared|dynamicSharedMemory|sharedMemBytes",
    [RTL_ATTR_SCRATCH] =
        "scr|scratch|Scratch_Size|Scratch_Per_Workitem|private_segment_size|localMemoryPerThread",
    [RTL_ATTR_VGPR] = "vgpr|arch_vgpr|VGPR_Count|registers per thread|regs",
    [RTL_ATTR_AGPR] = "agpr|accum_vgpr|Accum_VGPR_Count|Accumulation Vgpr",
    [RTL_ATTR_SGPR] = "sgpr|SGPR_Count",
};

enum rtl_attr rtl_attr_named(struct rtl_span name)
{
    for (int attr = 0; attr < RTL_ATTRS; attr++)
        if (rtl_letters_match(name, attr_names[attr]))
            return (enum rtl_attr)attr;
    return RTL_ATTR_NONE;
}

static bool parse_sizes(struct rtl_attrs *attrs, enum rtl_attr first, struct rtl_span text)
{
    const char *p = text.data, *end = text.data + text.size;
    int found = 0;
    while (p < end && found < 3) {
        uint64_t size = 0;
        const char *stop = rtl_scan_digits(p, end, &size);
        if (stop > p && (p == text.data || p[-1] != '.'))
            rtl_attrs_set(attrs, (enum rtl_attr)(first + found++), (int64_t)size);
        p = stop > p ? stop : p + 1;
    }
    return found > 0;
}

/* rocprofv3 writes "Agent 4", or with --agent-index=type-relative "GPU 0" and "CPU 0". */
static bool parse_agent(struct rtl_attrs *attrs, enum rtl_attr agent, struct rtl_span text)
{
    int64_t number = rtl_first_integer(text, RTL_UNKNOWN);
    struct rtl_span type = {text.data, RTL_MIN(text.size, 3)};
    if (!rtl_span_is_any_case(type, "CPU"))
        rtl_attrs_set(attrs, (enum rtl_attr)(agent - rtl_span_is_any_case(type, "GPU")), number);
    return number != RTL_UNKNOWN;
}

bool rtl_attrs_parse(struct rtl_attrs *attrs, enum rtl_attr attr, struct rtl_span text)
{
    int64_t value;
    if (attr == RTL_ATTR_NONE || text.size == 0)
        return false;
    if (rtl_parse_integer(text, &value)) {
        rtl_attrs_set(attrs, attr, value);
        return true;
    }
    if (attr == RTL_ATTR_GRID || attr == RTL_ATTR_WORKGROUP || attr == RTL_ATTR_BLOCK)
        return parse_sizes(attrs, attr, text);
    if (attr == RTL_ATTR_AGENT || attr == RTL_ATTR_FROM_AGENT || attr == RTL_ATTR_TO_AGENT)
        return parse_agent(attrs, attr, text);
    return false;
}

void rtl_attrs_parse_details(struct rtl_attrs *attrs, struct rtl_span details)
{
    /* rtl_attr_named() is too slow to ask for each event. */
    static const struct {
        const char *prefix;
        enum rtl_attr attr;
    } words[] = {
        {"regs:", RTL_ATTR_VGPR},         {"shm:", RTL_ATTR_LDS},
        {"static_shared:", RTL_ATTR_LDS}, {"dynamic_shared:", RTL_ATTR_DYNAMIC_LDS},
        {"grid:", RTL_ATTR_GRID},         {"block:", RTL_ATTR_BLOCK},
        {"size:", RTL_ATTR_BYTES},        {"num_bytes:", RTL_ATTR_BYTES},
        {"dest:", RTL_ATTR_TO_DEVICE},    {"sizeBytes(", RTL_ATTR_BYTES},
    };
    const char *p = details.size ? details.data : "", *end = p + details.size;
    while (p < end) {
        const char *stop = p;
        while (stop < end && !rtl_is_blank(*stop) && *stop != ')')
            stop++;
        struct rtl_span word = rtl_span_between(p, stop);
        for (size_t i = 0; i < RTL_COUNT(words); i++)
            if (rtl_span_starts(word, words[i].prefix))
                rtl_attrs_parse(attrs, words[i].attr, rtl_span_after(word, words[i].prefix));
        p = stop + (stop < end);
    }
}

/* Some of JAX's traces hold uninitialised memory where resources should be. */
static uint32_t plausible(const struct rtl_attrs *attrs, enum rtl_attr attr, int64_t most)
{
    int64_t value = rtl_attr_or(attrs, attr, 0);
    return value >= 0 && value <= most ? (uint32_t)value : 0;
}

uint32_t rtl_attrs_shape(const struct rtl_attrs *attrs, struct rtl_trace *trace, rtl_str short_name)
{
    enum { MOST_REGISTERS = 4096 };
    if (!(attrs->known >> RTL_ATTR_GRID) && !short_name)
        return 0;
    struct rtl_shape shape = {
        .lds = plausible(attrs, RTL_ATTR_LDS, INT32_MAX) +
               plausible(attrs, RTL_ATTR_DYNAMIC_LDS, INT32_MAX),
        .scratch = plausible(attrs, RTL_ATTR_SCRATCH, UINT32_MAX),
        .vgpr = plausible(attrs, RTL_ATTR_VGPR, MOST_REGISTERS),
        .agpr = plausible(attrs, RTL_ATTR_AGPR, MOST_REGISTERS),
        .sgpr = plausible(attrs, RTL_ATTR_SGPR, MOST_REGISTERS),
        .short_name = short_name,
    };
    bool in_blocks = !rtl_attrs_have(attrs, RTL_ATTR_WORKGROUP);
    enum rtl_attr group = in_blocks ? RTL_ATTR_BLOCK : RTL_ATTR_WORKGROUP;
    for (int axis = 0; axis < 3; axis++) {
        shape.workgroup[axis] = (uint32_t)rtl_attr_or(attrs, (enum rtl_attr)(group + axis),
                                                      rtl_attrs_have(attrs, group));
        shape.grid[axis] = (uint64_t)rtl_attr_or(attrs, (enum rtl_attr)(RTL_ATTR_GRID + axis),
                                                 rtl_attrs_have(attrs, RTL_ATTR_GRID));
        if (in_blocks && shape.workgroup[axis])
            shape.grid[axis] *= shape.workgroup[axis];
    }
    return rtl_trace_shape(trace, &shape);
}

static uint32_t gpu_at(const struct rtl_attrs *attrs, enum rtl_attr device,
                       struct rtl_agents *agents, struct rtl_trace *trace)
{
    enum rtl_attr agent = (enum rtl_attr)(device + 1);
    if (rtl_attrs_have(attrs, device))
        return attrs->values[device] < 0 ? 0 : rtl_trace_gpu(trace, attrs->values[device]);
    return rtl_attrs_have(attrs, agent) ? rtl_agents_gpu(agents, trace, attrs->values[agent]) : 0;
}

static enum rtl_direction direction_named(struct rtl_trace *trace, rtl_str name)
{
    uint64_t known = rtl_map_get(&trace->copy_directions, name);
    if (!known) {
        known = 1 + rtl_direction_of_name(rtl_trace_span(trace, name));
        trace->out_of_memory |= !rtl_map_put(&trace->copy_directions, name, known);
    }
    return (enum rtl_direction)(known - 1);
}

static enum rtl_direction direction_between(const struct rtl_attrs *attrs,
                                            const struct rtl_agents *agents)
{
    const struct rtl_agent *from =
        rtl_agents_find(agents, rtl_attr_or(attrs, RTL_ATTR_FROM_AGENT, RTL_UNKNOWN));
    const struct rtl_agent *to =
        rtl_agents_find(agents, rtl_attr_or(attrs, RTL_ATTR_TO_AGENT, RTL_UNKNOWN));
    if (!from || !to)
        return RTL_COPY_UNKNOWN;
    if (from->is_gpu)
        return to->is_gpu ? RTL_COPY_DEVICE_TO_DEVICE : RTL_COPY_DEVICE_TO_HOST;
    return to->is_gpu ? RTL_COPY_HOST_TO_DEVICE : RTL_COPY_HOST_TO_HOST;
}

/* Returns the GPU on whose timeline the copy belongs. With no table of agents, only the direction
 * tells which end is a CPU. */
static uint32_t place_copy(const struct rtl_attrs *attrs, struct rtl_agents *agents,
                           struct rtl_trace *trace, struct rtl_op *op, uint32_t gpu)
{
    if (op->direction == RTL_COPY_UNKNOWN)
        op->direction = direction_named(trace, op->name);
    if (op->direction == RTL_COPY_UNKNOWN)
        op->direction = direction_between(attrs, agents);
    bool known = op->direction != RTL_COPY_UNKNOWN, local = op->direction == RTL_COPY_HOST_TO_HOST;
    uint32_t from = 0, to = 0;
    if (!local && op->direction != RTL_COPY_HOST_TO_DEVICE) {
        from = gpu_at(attrs, RTL_ATTR_FROM_DEVICE, agents, trace);
        from = from || !known ? from : gpu;
    }
    if (!local && op->direction != RTL_COPY_DEVICE_TO_HOST) {
        to = gpu_at(attrs, RTL_ATTR_TO_DEVICE, agents, trace);
        to = to || !known ? to : gpu;
    }
    op->from_gpu = (uint16_t)from;
    op->to_gpu = (uint16_t)to;
    return gpu ? gpu : from ? from : to;
}

static uint32_t thread_of(const struct rtl_attrs *attrs, struct rtl_trace *trace)
{
    return rtl_trace_thread(trace, rtl_attr_or(attrs, RTL_ATTR_PID, RTL_UNKNOWN),
                            rtl_attr_or(attrs, RTL_ATTR_TID, RTL_UNKNOWN));
}

void rtl_attrs_fill_op(const struct rtl_attrs *attrs, struct rtl_agents *agents,
                       struct rtl_trace *trace, struct rtl_op *op)
{
    struct rtl_queue queue = {.pid = rtl_attr_or(attrs, RTL_ATTR_PID, RTL_UNKNOWN),
                              .id = rtl_attr_or(attrs, RTL_ATTR_QUEUE, RTL_UNKNOWN),
                              .stream = rtl_attr_or(attrs, RTL_ATTR_STREAM, RTL_UNKNOWN),
                              .gpu = gpu_at(attrs, RTL_ATTR_DEVICE, agents, trace)};
    op->start_ns = rtl_attr_or(attrs, RTL_ATTR_START, RTL_UNKNOWN);
    op->end_ns = rtl_attr_or(attrs, RTL_ATTR_END, RTL_UNKNOWN);
    op->correlation = (uint64_t)rtl_attr_or(attrs, RTL_ATTR_CORRELATION, 0);
    op->dispatch_id = (uint64_t)rtl_attr_or(attrs, RTL_ATTR_DISPATCH, 0);
    op->name = op->spelling;
    if (op->kind == RTL_OP_KERNEL) {
        op->name = rtl_trace_kernel_name(trace, op->spelling);
        op->flags |= !op->shape && rtl_attrs_grid_is_in_blocks(attrs) ? RTL_OP_GRID_FROM_BLOCKS : 0;
        op->shape = op->shape ? op->shape : rtl_attrs_shape(attrs, trace, 0);
    } else if (op->kind == RTL_OP_COPY) {
        queue.gpu = place_copy(attrs, agents, trace, op, queue.gpu);
    }
    if (op->kind != RTL_OP_KERNEL && rtl_attr_or(attrs, RTL_ATTR_BYTES, -1) >= 0) {
        op->bytes = (uint64_t)attrs->values[RTL_ATTR_BYTES];
        op->flags |= RTL_OP_HAS_BYTES;
    }
    int64_t launch_ns = rtl_attr_or(attrs, RTL_ATTR_LAUNCH, 0);
    if (launch_ns > 0 && launch_ns <= RTL_TIME_LIMIT) {
        op->launch_ns = launch_ns;
        op->flags |= RTL_OP_HAS_LAUNCH;
    }
    op->queue = rtl_trace_queue(trace, &queue);
    if (rtl_attrs_have(attrs, RTL_ATTR_TID))
        op->thread = thread_of(attrs, trace);
}

void rtl_attrs_fill_slice(const struct rtl_attrs *attrs, enum rtl_role role,
                          struct rtl_trace *trace, struct rtl_slice *slice)
{
    slice->start_ns = rtl_attr_or(attrs, RTL_ATTR_START, RTL_UNKNOWN);
    slice->end_ns = rtl_attr_or(attrs, RTL_ATTR_END, RTL_UNKNOWN);
    slice->correlation = (uint64_t)rtl_attr_or(attrs, RTL_ATTR_CORRELATION, 0);
    slice->thread = thread_of(attrs, trace);
    rtl_slice_take_role(trace, slice, role);
}
