#include "read/common/facts.h"

#include "text/letters.h"
#include "text/number.h"

static const char *const fact_names[RTL_FACTS] = {
    [RTL_FACT_NONE] = "",
    [RTL_FACT_START] = "begin_ns|start_ns|Start_Timestamp",
    [RTL_FACT_END] = "end_ns|End_Timestamp|Stop_Timestamp",
    [RTL_FACT_DURATION] = "delta_ns|DurationNs",
    [RTL_FACT_CORRELATION] = "correlation|correlation_id|corr_id",
    [RTL_FACT_PID] = "pid|Process_Id",
    [RTL_FACT_TID] = "tid|Thread_Id",
    [RTL_FACT_LAUNCH] = "DispatchNs|launch_ns",
    [RTL_FACT_DISPATCH] = "dispatch_id",
    [RTL_FACT_QUEUE] = "queue|queue_id",
    [RTL_FACT_STREAM] = "stream|stream_id",
    [RTL_FACT_BYTES] = "bytes|copy_bytes|size|sizeBytes|num_bytes|Allocation_Size",
    [RTL_FACT_DEVICE] = "device|device_id|inDevice|dev-id|gpu|gpu-id",
    [RTL_FACT_AGENT] = "agent|agent_id|node_id",
    [RTL_FACT_FROM_DEVICE] = "fromDevice|src_device|from_gpu",
    [RTL_FACT_FROM_AGENT] = "src_agent|Source_Agent_Id",
    [RTL_FACT_TO_DEVICE] = "toDevice|dst_device|to_gpu",
    [RTL_FACT_TO_AGENT] = "dst_agent|Destination_Agent_Id",
    [RTL_FACT_GRID] = "grid|grid_size|grd|Grid_Size_X|gridX|gridDimX|globalWorkSizeX",
    [RTL_FACT_GRID_Y] = "Grid_Size_Y|gridY|gridDimY|globalWorkSizeY",
    [RTL_FACT_GRID_Z] = "Grid_Size_Z|gridZ|gridDimZ|globalWorkSizeZ",
    [RTL_FACT_WORKGROUP] = "workgroup|workgroup_size|wg|wgr|Workgroup_Size_X|localWorkSizeX",
    [RTL_FACT_WORKGROUP_Y] = "Workgroup_Size_Y|localWorkSizeY",
    [RTL_FACT_WORKGROUP_Z] = "Workgroup_Size_Z|localWorkSizeZ",
    [RTL_FACT_BLOCK] = "block|blockX|blockDimX",
    [RTL_FACT_BLOCK_Y] = "blockY|blockDimY",
    [RTL_FACT_BLOCK_Z] = "blockZ|blockDimZ",
    [RTL_FACT_LDS] = ("lds|LDS_Block_Size|LDS_Per_Workgroup|group_segment_size|shared memory|shm|"
                      "static_shared|staticSharedMemory"),
    [RTL_FACT_DYNAMIC_LDS] = "dynamic_shared|dynamicSharedMemory|sharedMemBytes",
    [RTL_FACT_SCRATCH] =
        "scr|scratch|Scratch_Size|Scratch_Per_Workitem|private_segment_size|localMemoryPerThread",
    [RTL_FACT_VGPR] = "vgpr|arch_vgpr|VGPR_Count|registers per thread|regs",
    [RTL_FACT_AGPR] = "agpr|accum_vgpr|Accum_VGPR_Count|Accumulation Vgpr",
    [RTL_FACT_SGPR] = "sgpr|SGPR_Count",
};

enum rtl_fact rtl_fact_named(struct rtl_span name)
{
    for (int fact = 0; fact < RTL_FACTS; fact++)
        if (rtl_letters_match(name, fact_names[fact]))
            return (enum rtl_fact)fact;
    return RTL_FACT_NONE;
}

static bool parse_sizes(struct rtl_facts *facts, enum rtl_fact first, struct rtl_span text)
{
    const char *p = text.data, *end = text.data + text.size;
    int found = 0;
    while (p < end && found < 3) {
        uint64_t size = 0;
        const char *stop = rtl_scan_digits(p, end, &size);
        if (stop > p && (p == text.data || p[-1] != '.'))
            rtl_facts_set(facts, (enum rtl_fact)(first + found++), (int64_t)size);
        p = stop > p ? stop : p + 1;
    }
    return found > 0;
}

/* rocprofv3 writes "Agent 4", or with --agent-index=type-relative "GPU 0" and "CPU 0". */
static bool parse_agent(struct rtl_facts *facts, enum rtl_fact agent, struct rtl_span text)
{
    int64_t number = rtl_first_integer(text, RTL_UNKNOWN);
    struct rtl_span type = {text.data, RTL_MIN(text.size, 3)};
    if (!rtl_span_is_any_case(type, "CPU"))
        rtl_facts_set(facts, (enum rtl_fact)(agent - rtl_span_is_any_case(type, "GPU")), number);
    return number != RTL_UNKNOWN;
}

bool rtl_facts_parse(struct rtl_facts *facts, enum rtl_fact fact, struct rtl_span text)
{
    int64_t value;
    if (fact == RTL_FACT_NONE || text.size == 0)
        return false;
    if (rtl_parse_integer(text, &value)) {
        rtl_facts_set(facts, fact, value);
        return true;
    }
    if (fact == RTL_FACT_GRID || fact == RTL_FACT_WORKGROUP || fact == RTL_FACT_BLOCK)
        return parse_sizes(facts, fact, text);
    if (fact == RTL_FACT_AGENT || fact == RTL_FACT_FROM_AGENT || fact == RTL_FACT_TO_AGENT)
        return parse_agent(facts, fact, text);
    return false;
}

void rtl_facts_parse_details(struct rtl_facts *facts, struct rtl_span details)
{
    /* rtl_fact_named() is too slow to ask for each event. */
    static const struct {
        const char *prefix;
        enum rtl_fact fact;
    } words[] = {
        {"regs:", RTL_FACT_VGPR},         {"shm:", RTL_FACT_LDS},
        {"static_shared:", RTL_FACT_LDS}, {"dynamic_shared:", RTL_FACT_DYNAMIC_LDS},
        {"grid:", RTL_FACT_GRID},         {"block:", RTL_FACT_BLOCK},
        {"size:", RTL_FACT_BYTES},        {"num_bytes:", RTL_FACT_BYTES},
        {"dest:", RTL_FACT_TO_DEVICE},    {"sizeBytes(", RTL_FACT_BYTES},
    };
    const char *p = details.size ? details.data : "", *end = p + details.size;
    while (p < end) {
        const char *stop = p;
        while (stop < end && !rtl_is_blank(*stop) && *stop != ')')
            stop++;
        struct rtl_span word = rtl_span_between(p, stop);
        for (size_t i = 0; i < RTL_COUNT(words); i++)
            if (rtl_span_starts(word, words[i].prefix))
                rtl_facts_parse(facts, words[i].fact, rtl_span_after(word, words[i].prefix));
        p = stop + (stop < end);
    }
}

/* Some of JAX's traces hold uninitialised memory where resources should be. */
static uint32_t plausible(const struct rtl_facts *facts, enum rtl_fact fact, int64_t most)
{
    int64_t value = rtl_fact_or(facts, fact, 0);
    return value >= 0 && value <= most ? (uint32_t)value : 0;
}

uint32_t rtl_facts_shape(const struct rtl_facts *facts, struct rtl_trace *trace, rtl_str short_name)
{
    enum { MOST_REGISTERS = 4096 };
    if (!(facts->known >> RTL_FACT_GRID) && !short_name)
        return 0;
    struct rtl_shape shape = {
        .lds = plausible(facts, RTL_FACT_LDS, INT32_MAX) +
               plausible(facts, RTL_FACT_DYNAMIC_LDS, INT32_MAX),
        .scratch = plausible(facts, RTL_FACT_SCRATCH, UINT32_MAX),
        .vgpr = plausible(facts, RTL_FACT_VGPR, MOST_REGISTERS),
        .agpr = plausible(facts, RTL_FACT_AGPR, MOST_REGISTERS),
        .sgpr = plausible(facts, RTL_FACT_SGPR, MOST_REGISTERS),
        .short_name = short_name,
    };
    bool in_blocks = !rtl_facts_have(facts, RTL_FACT_WORKGROUP);
    enum rtl_fact group = in_blocks ? RTL_FACT_BLOCK : RTL_FACT_WORKGROUP;
    for (int axis = 0; axis < 3; axis++) {
        shape.workgroup[axis] = (uint32_t)rtl_fact_or(facts, (enum rtl_fact)(group + axis),
                                                      rtl_facts_have(facts, group));
        shape.grid[axis] = (uint64_t)rtl_fact_or(facts, (enum rtl_fact)(RTL_FACT_GRID + axis),
                                                 rtl_facts_have(facts, RTL_FACT_GRID));
        if (in_blocks && shape.workgroup[axis])
            shape.grid[axis] *= shape.workgroup[axis];
    }
    return rtl_trace_shape(trace, &shape);
}

static uint32_t gpu_at(const struct rtl_facts *facts, enum rtl_fact device,
                       struct rtl_agents *agents, struct rtl_trace *trace)
{
    enum rtl_fact agent = (enum rtl_fact)(device + 1);
    if (rtl_facts_have(facts, device))
        return facts->values[device] < 0 ? 0 : rtl_trace_gpu(trace, facts->values[device]);
    return rtl_facts_have(facts, agent) ? rtl_agents_gpu(agents, trace, facts->values[agent]) : 0;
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

static enum rtl_direction direction_between(const struct rtl_facts *facts,
                                            const struct rtl_agents *agents)
{
    const struct rtl_agent *from =
        rtl_agents_find(agents, rtl_fact_or(facts, RTL_FACT_FROM_AGENT, RTL_UNKNOWN));
    const struct rtl_agent *to =
        rtl_agents_find(agents, rtl_fact_or(facts, RTL_FACT_TO_AGENT, RTL_UNKNOWN));
    if (!from || !to)
        return RTL_COPY_UNKNOWN;
    if (from->is_gpu)
        return to->is_gpu ? RTL_COPY_DEVICE_TO_DEVICE : RTL_COPY_DEVICE_TO_HOST;
    return to->is_gpu ? RTL_COPY_HOST_TO_DEVICE : RTL_COPY_HOST_TO_HOST;
}

/* Returns the GPU on whose timeline the copy belongs. With no table of agents, only the direction
 * tells which end is a CPU. */
static uint32_t place_copy(const struct rtl_facts *facts, struct rtl_agents *agents,
                           struct rtl_trace *trace, struct rtl_op *op, uint32_t gpu)
{
    if (op->direction == RTL_COPY_UNKNOWN)
        op->direction = direction_named(trace, op->name);
    if (op->direction == RTL_COPY_UNKNOWN)
        op->direction = direction_between(facts, agents);
    bool known = op->direction != RTL_COPY_UNKNOWN, local = op->direction == RTL_COPY_HOST_TO_HOST;
    uint32_t from = 0, to = 0;
    if (!local && op->direction != RTL_COPY_HOST_TO_DEVICE) {
        from = gpu_at(facts, RTL_FACT_FROM_DEVICE, agents, trace);
        from = from || !known ? from : gpu;
    }
    if (!local && op->direction != RTL_COPY_DEVICE_TO_HOST) {
        to = gpu_at(facts, RTL_FACT_TO_DEVICE, agents, trace);
        to = to || !known ? to : gpu;
    }
    op->from_gpu = (uint16_t)from;
    op->to_gpu = (uint16_t)to;
    return gpu ? gpu : from ? from : to;
}

static uint32_t thread_of(const struct rtl_facts *facts, struct rtl_trace *trace)
{
    return rtl_trace_thread(trace, rtl_fact_or(facts, RTL_FACT_PID, RTL_UNKNOWN),
                            rtl_fact_or(facts, RTL_FACT_TID, RTL_UNKNOWN));
}

void rtl_facts_fill_op(const struct rtl_facts *facts, struct rtl_agents *agents,
                       struct rtl_trace *trace, struct rtl_op *op)
{
    struct rtl_queue queue = {.pid = rtl_fact_or(facts, RTL_FACT_PID, RTL_UNKNOWN),
                              .id = rtl_fact_or(facts, RTL_FACT_QUEUE, RTL_UNKNOWN),
                              .stream = rtl_fact_or(facts, RTL_FACT_STREAM, RTL_UNKNOWN),
                              .gpu = gpu_at(facts, RTL_FACT_DEVICE, agents, trace)};
    op->start_ns = rtl_fact_or(facts, RTL_FACT_START, RTL_UNKNOWN);
    op->end_ns = rtl_fact_or(facts, RTL_FACT_END, RTL_UNKNOWN);
    op->correlation = (uint64_t)rtl_fact_or(facts, RTL_FACT_CORRELATION, 0);
    op->dispatch_id = (uint64_t)rtl_fact_or(facts, RTL_FACT_DISPATCH, 0);
    op->name = op->spelling;
    if (op->kind == RTL_OP_KERNEL) {
        op->name = rtl_trace_kernel_name(trace, op->spelling);
        op->shape = op->shape ? op->shape : rtl_facts_shape(facts, trace, 0);
    } else if (op->kind == RTL_OP_COPY) {
        queue.gpu = place_copy(facts, agents, trace, op, queue.gpu);
    }
    if (op->kind != RTL_OP_KERNEL && rtl_fact_or(facts, RTL_FACT_BYTES, -1) >= 0) {
        op->bytes = (uint64_t)facts->values[RTL_FACT_BYTES];
        op->flags |= RTL_OP_HAS_BYTES;
    }
    int64_t launch_ns = rtl_fact_or(facts, RTL_FACT_LAUNCH, 0);
    if (launch_ns > 0 && launch_ns <= RTL_TIME_LIMIT) {
        op->launch_ns = launch_ns;
        op->flags |= RTL_OP_HAS_LAUNCH;
    }
    op->queue = rtl_trace_queue(trace, &queue);
    if (rtl_facts_have(facts, RTL_FACT_TID))
        op->thread = thread_of(facts, trace);
}

void rtl_facts_fill_slice(const struct rtl_facts *facts, enum rtl_role role,
                          struct rtl_trace *trace, struct rtl_slice *slice)
{
    slice->start_ns = rtl_fact_or(facts, RTL_FACT_START, RTL_UNKNOWN);
    slice->end_ns = rtl_fact_or(facts, RTL_FACT_END, RTL_UNKNOWN);
    slice->correlation = (uint64_t)rtl_fact_or(facts, RTL_FACT_CORRELATION, 0);
    slice->thread = thread_of(facts, trace);
    rtl_slice_take_role(trace, slice, role);
}
