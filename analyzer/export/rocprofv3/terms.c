/* How rocprofv3 names and numbers things, in its JSON, its CSV files and rocpd alike. */
#include "export/rocprofv3/terms.h"

#include "base/sort.h"
#include "base/span.h"
#include "model/scan.h"
#include "model/selection.h"

/* No machine has more. Past this, numbers are someone's labels and their gaps mean nothing. */
enum { MOST_CPUS = 64, MOST_GPUS = 256 };

const struct v3_kind_terms v3_kinds[V3_KINDS] = {
    {"NONE", V3_NO_LIST},
    {"HSA_CORE_API", V3_HSA_LIST},
    {"HSA_AMD_EXT_API", V3_HSA_LIST},
    {"HSA_IMAGE_EXT_API", V3_HSA_LIST},
    {"HSA_FINALIZE_EXT_API", V3_HSA_LIST},
    {"HIP_RUNTIME_API", V3_HIP_LIST},
    {"HIP_COMPILER_API", V3_HIP_LIST},
    {"MARKER_CORE_API", V3_MARKER_LIST},
    {"MARKER_CONTROL_API", V3_NO_LIST},
    {"MARKER_NAME_API", V3_NO_LIST},
    {"MEMORY_COPY", V3_COPY_LIST},
    {"KERNEL_DISPATCH", V3_KERNEL_LIST},
    {RTL_SCRATCH_CATEGORY, V3_SCRATCH_LIST},
    {"CORRELATION_ID_RETIREMENT", V3_NO_LIST},
    {"RCCL_API", V3_RCCL_LIST},
    {"OMPT", V3_NO_LIST},
    {RTL_ALLOCATION_CATEGORY, V3_ALLOCATION_LIST},
    {"RUNTIME_INITIALIZATION", V3_NO_LIST},
    {"ROCDECODE_API", V3_ROCDECODE_LIST},
    {"ROCJPEG_API", V3_ROCJPEG_LIST},
    {RTL_DRIVER_CATEGORY, V3_DRIVER_LIST},
};

const struct v3_list_terms v3_lists[V3_LISTS] = {
    [V3_KERNEL_LIST] = {"kernel_dispatch", "kernel", "KERNEL_DISPATCH"},
    [V3_COPY_LIST] = {"memory_copy", "memory_copy", "MEMORY_COPY"},
    [V3_HIP_LIST] = {"hip_api", "hip_api", "HIP_API"},
    [V3_HSA_LIST] = {"hsa_api", "hsa_api", "HSA_API"},
    [V3_RCCL_LIST] = {"rccl_api", "rccl_api", "RCCL_API"},
    [V3_ROCDECODE_LIST] = {"rocdecode_api", "rocdecode_api", "ROCDECODE_API"},
    [V3_ROCJPEG_LIST] = {"rocjpeg_api", "rocjpeg_api", "ROCJPEG_API"},
    [V3_MARKER_LIST] = {"marker_api", "marker_api", "MARKER_API"},
    [V3_ALLOCATION_LIST] = {"memory_allocation", "memory_allocation", RTL_ALLOCATION_CATEGORY},
    [V3_SCRATCH_LIST] = {"scratch_memory", "scratch_memory", RTL_SCRATCH_CATEGORY},
    [V3_DRIVER_LIST] = {"kfd", "kfd", RTL_DRIVER_CATEGORY},
};

const char *const v3_copy_operations[V3_COPY_OPERATIONS] = {
    "MEMORY_COPY_NONE",           "MEMORY_COPY_HOST_TO_HOST",     "MEMORY_COPY_HOST_TO_DEVICE",
    "MEMORY_COPY_DEVICE_TO_HOST", "MEMORY_COPY_DEVICE_TO_DEVICE", "FillBuffer"};

const char *const v3_marker_operations[V3_MARKER_OPERATIONS] = {
    "roctxMarkA", "roctxRangePushA", "roctxRangePop", "roctxRangeStartA", "roctxRangeStop"};

int v3_copy_operation(const struct rtl_op *op)
{
    static const int operations[] = {[RTL_COPY_HOST_TO_HOST] = 1,
                                     [RTL_COPY_HOST_TO_DEVICE] = 2,
                                     [RTL_COPY_DEVICE_TO_HOST] = 3,
                                     [RTL_COPY_DEVICE_TO_DEVICE] = 4};
    return op->kind == RTL_OP_FILL ? V3_COPY_OPERATIONS - 1 : operations[op->direction];
}

int v3_marker_operation(const struct rtl_slice *marker)
{
    enum { MARK, PUSH, POP, START };
    return marker->flags & RTL_SLICE_INSTANT ? MARK
           : marker->flags & RTL_SLICE_ASYNC ? START
                                             : PUSH;
}

enum v3_kind v3_kind_of_op(const struct rtl_op *op)
{
    return op->kind == RTL_OP_KERNEL  ? V3_DISPATCH
           : op->kind == RTL_OP_OTHER ? V3_NO_KIND
                                      : V3_COPY;
}

enum v3_kind v3_kind_of_slice(const struct rtl_trace *trace, const struct rtl_slice *slice)
{
    static const struct {
        const char *prefix;
        enum v3_kind kind;
    } prefixes[] = {
        {"__hip", V3_HIP_COMPILER}, {"hsa_amd_", V3_HSA_AMD}, {"hsa_ext_program", V3_HSA_FINALIZE},
        {"hsa_ext_", V3_HSA_IMAGE}, {"rocDec", V3_ROCDECODE}, {"rocJpeg", V3_ROCJPEG},
    };
    static const enum v3_kind system_kinds[] = {V3_ALLOCATION, V3_SCRATCH, V3_DRIVER};
    for (size_t i = 0; slice->kind == RTL_SLICE_OTHER && i < RTL_COUNT(system_kinds); i++)
        if (strcmp(rtl_trace_text(trace, slice->category), v3_kinds[system_kinds[i]].name) == 0)
            return system_kinds[i];
    if (slice->kind != RTL_SLICE_CALL)
        return slice->kind == RTL_SLICE_MARKER ? V3_MARKER : V3_NO_KIND;
    struct rtl_span name = rtl_span_of(rtl_trace_text(trace, slice->name));
    for (size_t i = 0; i < RTL_COUNT(prefixes); i++)
        if (rtl_span_starts(name, prefixes[i].prefix))
            return prefixes[i].kind;
    if (slice->domain == RTL_DOMAIN_HSA)
        return V3_HSA_CORE;
    return slice->domain == RTL_DOMAIN_RCCL ? V3_RCCL : V3_HIP_RUNTIME;
}

struct launches {
    RTL_ARRAY(struct launch {
        int64_t time_ns;
        uint64_t id;
    })
    list;
};

static bool add_launch(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct launches *launches = context;
    return op->kind != RTL_OP_KERNEL ||
           RTL_PUSH(&launches->list, (struct launch){op->launch_ns, op->dispatch_id}) ||
           rtl_fail_memory(err);
}

/* Scripts join passes of counters by dispatch id, and a database's ids differ from run to run. */
static void number_launches(struct v3_numbers *numbers)
{
    struct launches launches = {0};
    bool ok = rtl_trace_scan(numbers->trace,
                             &(struct rtl_visitor){&launches, RTL_DETAIL_LAUNCH, .op = add_launch},
                             &(struct rtl_error){0}) &&
              rtl_sort_by_key(launches.list.items, launches.list.count, sizeof(struct launch));
    for (size_t i = 0; ok && i < launches.list.count; i++)
        ok = rtl_map_put(&numbers->launch_numbers, launches.list.items[i].id, i + 1);
    numbers->trace->out_of_memory |= !ok;
    free(launches.list.items);
}

struct v3_numbers v3_numbers_for(struct rtl_trace *trace)
{
    struct v3_numbers numbers = {.trace = trace, .cpus = 1};
    for (size_t i = 1; i < trace->gpus.count; i++) {
        const struct rtl_gpu *gpu = &trace->gpus.items[i];
        if (gpu->id >= 0 && gpu->agent > gpu->id && gpu->agent - gpu->id <= MOST_CPUS)
            numbers.cpus = gpu->agent - gpu->id;
    }
    if (trace->was_counted && strcmp(trace->format, "rtl") == 0)
        number_launches(&numbers);
    return numbers;
}

void v3_numbers_free(struct v3_numbers *numbers)
{
    rtl_strtab_free(&numbers->symbols);
    rtl_map_free(&numbers->launch_numbers);
    rtl_map_free(&numbers->correlations);
    rtl_map_free(&numbers->pc_names);
}

int64_t v3_gpu_agent(const struct v3_numbers *numbers, uint32_t gpu)
{
    return rtl_add_capped(rtl_gpu_number(numbers->trace, gpu), numbers->cpus);
}

int64_t v3_memory_agent(const struct v3_numbers *numbers, const struct rtl_memory_event *event)
{
    return event->gpu < 0 ? 0 : v3_gpu_agent(numbers, rtl_trace_gpu(numbers->trace, event->gpu));
}

void v3_copy_agents(const struct v3_numbers *numbers, const struct rtl_op *op, int64_t *from,
                    int64_t *to)
{
    uint32_t own = rtl_op_gpu(numbers->trace, op);
    bool local = op->direction == RTL_COPY_HOST_TO_HOST;
    bool from_host = local || op->direction == RTL_COPY_HOST_TO_DEVICE;
    bool to_host = local || op->direction == RTL_COPY_DEVICE_TO_HOST;
    *from = from_host ? 0 : v3_gpu_agent(numbers, op->from_gpu ? op->from_gpu : own);
    *to = to_host ? 0 : v3_gpu_agent(numbers, op->to_gpu ? op->to_gpu : own);
}

void v3_each_agent(const struct v3_numbers *numbers,
                   void (*visit)(void *context, const struct v3_agent *agent), void *context)
{
    const struct rtl_gpu *gpus = numbers->trace->gpus.items;
    uint32_t by_id[MOST_GPUS] = {0};
    int64_t highest = 0;
    for (uint32_t i = 1; i < numbers->trace->gpus.count; i++) {
        if (gpus[i].id >= 0 && gpus[i].id < MOST_GPUS) {
            by_id[gpus[i].id] = i;
            highest = RTL_MAX(highest, gpus[i].id);
        }
    }
    for (int64_t cpu = 0; cpu < numbers->cpus; cpu++)
        visit(context, &(struct v3_agent){cpu, cpu, false, &gpus[0]});
    for (int64_t id = 0; id <= highest; id++)
        visit(context, &(struct v3_agent){numbers->cpus + id, id, true, &gpus[by_id[id]]});
    for (uint32_t i = 1; i < numbers->trace->gpus.count; i++)
        if (gpus[i].id >= MOST_GPUS)
            visit(context,
                  &(struct v3_agent){v3_gpu_agent(numbers, i), gpus[i].id, true, &gpus[i]});
}

uint32_t v3_kernel_id(struct v3_numbers *numbers, const struct rtl_op *kernel)
{
    const struct rtl_shape *shape = &numbers->trace->shapes.items[kernel->shape];
    const struct v3_symbol_key key = {
        .name = kernel->name,
        .spelling = kernel->spelling ? kernel->spelling : kernel->name,
        .short_name = shape->short_name ? shape->short_name : kernel->name,
        .vgpr = shape->vgpr,
        .agpr = shape->agpr,
        .sgpr = shape->sgpr,
    };
    rtl_str id;
    numbers->trace->out_of_memory |= !rtl_strtab_intern(&numbers->symbols, &key, sizeof key, &id);
    return id;
}

uint64_t v3_renumbered(const struct v3_numbers *numbers, uint64_t dispatch_id)
{
    const uint64_t number = rtl_map_get(&numbers->launch_numbers, dispatch_id);
    return number ? number : dispatch_id;
}

uint64_t v3_dispatch_id(struct v3_numbers *numbers, const struct rtl_op *kernel)
{
    numbers->dispatches++;
    if (numbers->trace->pc_samples.count)
        numbers->trace->out_of_memory |= !rtl_map_put(
            &numbers->correlations, rtl_op_key_hash(rtl_op_key_of(kernel)), kernel->correlation);
    return kernel->dispatch_id ? v3_renumbered(numbers, kernel->dispatch_id) : numbers->dispatches;
}

bool v3_load_pc_samples(struct rtl_trace *trace, struct rtl_error *err)
{
    static const struct rtl_flaw untimed = {"unexported_pc_count",
                                            "PC samples that are known only as counts", true};
    const bool ok = rtl_trace_load_pc_samples(trace, err);
    for (size_t i = 0; ok && i < trace->hot_spots.count; i++)
        rtl_trace_count_flaw(trace, &untimed, trace->hot_spots.items[i].untimed);
    return ok;
}

int64_t v3_pc_correlation(const struct v3_numbers *numbers, const struct rtl_pc_sample *sample)
{
    return (int64_t)rtl_map_get(&numbers->correlations, rtl_op_key_hash(sample->op));
}

rtl_str v3_pc_name(struct v3_numbers *numbers, const char *prefix, rtl_str word)
{
    struct rtl_trace *trace = numbers->trace;
    uint64_t *name = rtl_map_at(&numbers->pc_names, rtl_map_pair((uint32_t)strlen(prefix), word));
    trace->out_of_memory |= !name;
    if (name && !*name)
        *name =
            rtl_trace_format(trace, "%s%s", prefix, word ? rtl_trace_text(trace, word) : "NONE");
    return name ? (rtl_str)*name : 0;
}

void v3_life_add_process(struct v3_life *life, const struct rtl_trace *trace, uint32_t process)
{
    int64_t start_ns = trace->processes.items[process].start_ns;
    int64_t end_ns = trace->processes.items[process].end_ns;
    rtl_selection_clip(trace->selection, &start_ns, &end_ns);
    if (start_ns < end_ns)
        v3_life_add(life, start_ns, end_ns);
}

static bool leave_out_sample(void *trace, const struct rtl_sample *sample, struct rtl_error *err)
{
    (void)err;
    /* Memory in use follows from the allocations. */
    if (!rtl_is_memory_in_use(trace, sample))
        rtl_trace_count_flaw(trace, &rtl_unexported_sample, 1);
    return true;
}

bool v3_leave_out_the_rest(struct rtl_trace *trace, struct rtl_error *err)
{
    rtl_trace_count_flaw(trace, &rtl_unexported_flow, (int64_t)trace->flows.count);
    return rtl_trace_scan(trace, &(struct rtl_visitor){trace, .sample = leave_out_sample}, err);
}
