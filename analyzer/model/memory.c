/* Allocations, scratch memory and the driver's events, which are slices of these categories. */
#include "model/memory.h"

#include "model/fields.h"
#include "model/scan.h"

const char *const rtl_memory_operation_names[RTL_MEMORY_OPERATIONS] = {
    "MEMORY_ALLOCATION_ALLOCATE",  "MEMORY_ALLOCATION_VMEM_ALLOCATE",
    "MEMORY_ALLOCATION_FREE",      "MEMORY_ALLOCATION_VMEM_FREE",
    "SCRATCH_MEMORY_ALLOC",        "SCRATCH_MEMORY_FREE",
    "SCRATCH_MEMORY_ASYNC_RECLAIM"};

bool rtl_is_system_category(const char *category)
{
    return strcmp(category, RTL_ALLOCATION_CATEGORY) == 0 ||
           strcmp(category, RTL_SCRATCH_CATEGORY) == 0 ||
           strcmp(category, RTL_DRIVER_CATEGORY) == 0;
}

bool rtl_memory_event_of(const struct rtl_trace *trace, const struct rtl_slice *slice,
                         struct rtl_memory_event *event)
{
    const struct rtl_fields fields = rtl_slice_fields(trace, slice);
    const int64_t operation =
        slice->derived_count ? rtl_integer_field(fields, RTL_MEANS_MEMORY_OPERATION, -1) : -1;
    if (operation < 0)
        return false;
    *event = (struct rtl_memory_event){
        .operation = (enum rtl_memory_operation)operation,
        .bytes = rtl_integer_field(fields, RTL_MEANS_BYTES, 0),
        .address = rtl_integer_field(fields, RTL_MEANS_ADDRESS, 0),
        .queue = rtl_integer_field(fields, RTL_MEANS_QUEUE, 0),
        .flags = rtl_integer_field(fields, RTL_MEANS_FLAGS, 0),
        .gpu = rtl_integer_field(fields, RTL_MEANS_GPU, RTL_UNKNOWN),
    };
    return true;
}

struct change {
    int64_t time_ns, pid;
    struct rtl_memory_event event;
};

static int by_time(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    return RTL_ORDER(a->time_ns, b->time_ns);
}

/* A free may say neither its size nor its GPU, so both are its allocation's. */
static bool add_samples(struct rtl_trace *trace, const struct change *changes, size_t count,
                        struct rtl_error *err)
{
    struct rtl_map live = {0}, sums = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const bool frees = changes[i].event.operation >= RTL_FREE;
        uint64_t *owner =
            rtl_map_at(&live, (uint64_t)changes[i].event.address ^ (uint64_t)changes[i].pid << 47);
        const struct rtl_memory_event *made = !frees            ? &changes[i].event
                                              : owner && *owner ? &changes[*owner - 1].event
                                                                : NULL;
        if (owner)
            *owner = frees ? 0 : i + 1;
        if (!made || made->gpu < 0 || made->bytes < 0)
            continue;
        const struct rtl_counter counter = {rtl_trace_string(trace, RTL_ALLOCATED_COUNTER),
                                            rtl_trace_string(trace, "B"),
                                            rtl_trace_gpu(trace, made->gpu), 0};
        uint64_t *sum = rtl_map_at(&sums, counter.gpu);
        if (sum)
            *sum += frees ? -(uint64_t)made->bytes : (uint64_t)made->bytes;
        ok = owner && sum
                 ? rtl_trace_add_sample(trace,
                                        &(struct rtl_sample){changes[i].time_ns, (double)*sum,
                                                             rtl_trace_counter(trace, &counter)},
                                        err)
                 : rtl_fail_memory(err);
    }
    rtl_map_free(&live);
    rtl_map_free(&sums);
    return ok;
}

/* PyTorch's allocator counts visible GPUs, and on ROCm its kernels may count all nodes. */
uint32_t rtl_gpu_of_device(struct rtl_trace *trace, int64_t device, bool is_one_of_several)
{
    uint32_t only = 0;
    for (size_t i = 1; !is_one_of_several && i < trace->queues.count; i++) {
        const uint32_t gpu = trace->queues.items[i].gpu;
        if (gpu && only && gpu != only)
            return rtl_trace_gpu(trace, device);
        only = gpu ? gpu : only;
    }
    return only ? only : rtl_trace_gpu(trace, device);
}

static bool add_allocators_totals(struct rtl_trace *trace, struct rtl_error *err)
{
    int64_t first_device = RTL_UNKNOWN;
    uint32_t first_gpu = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        if (!(slice->flags & RTL_SLICE_INSTANT))
            continue;
        const struct rtl_fields fields = rtl_slice_fields(trace, slice);
        const int64_t bytes = rtl_integer_field(fields, RTL_MEANS_BYTES_IN_USE, -1),
                      device = rtl_integer_field(fields, RTL_MEANS_DEVICE, -1);
        if (bytes < 0 || device < 0)
            continue;
        if (!first_gpu)
            first_gpu = rtl_gpu_of_device(trace, first_device = device, false);
        const struct rtl_counter counter = {
            rtl_trace_string(trace, RTL_ALLOCATED_COUNTER), rtl_trace_string(trace, "B"),
            device == first_device ? first_gpu : rtl_trace_gpu(trace, device), 0};
        ok = rtl_trace_add_sample(trace,
                                  &(struct rtl_sample){slice->start_ns, (double)bytes,
                                                       rtl_trace_counter(trace, &counter)},
                                  err);
    }
    return ok;
}

bool rtl_add_memory_in_use(struct rtl_trace *trace, struct rtl_error *err)
{
    RTL_ARRAY(struct change) changes = {0};
    bool ok = true;
    for (size_t i = 0; i < trace->samples.count; i++)
        if (rtl_is_memory_in_use(trace, &trace->samples.items[i]))
            return true;
    for (size_t i = 0; ok && i < trace->slices.count; i++) {
        const struct rtl_slice *slice = &trace->slices.items[i];
        struct rtl_memory_event event;
        if (rtl_memory_event_of(trace, slice, &event) && event.operation < RTL_SCRATCH_ALLOCATE &&
            event.address)
            ok = RTL_PUSH(&changes, (struct change){slice->end_ns,
                                                    rtl_thread_pid(trace, slice->thread), event}) ||
                 rtl_fail_memory(err);
    }
    RTL_SORT(&changes, by_time);
    ok = ok && (changes.count ? add_samples(trace, changes.items, changes.count, err)
                              : add_allocators_totals(trace, err));
    free(changes.items);
    return ok;
}

struct search {
    const struct rtl_trace *trace;
    struct rtl_memory_peaks *peaks;
};

static bool take_sample(void *context, const struct rtl_sample *sample, struct rtl_error *err)
{
    const struct search *search = context;
    if (!rtl_is_memory_in_use(search->trace, sample) ||
        !(sample->value >= 0 && sample->value < 0x1p62))
        return true;
    const struct rtl_memory_peak now = {search->trace->counters.items[sample->counter].gpu,
                                        (int64_t)sample->value, sample->time_ns};
    for (size_t i = 0; i < search->peaks->count; i++) {
        struct rtl_memory_peak *peak = &search->peaks->items[i];
        if (peak->gpu != now.gpu)
            continue;
        if (now.bytes > peak->bytes)
            *peak = now;
        return true;
    }
    return RTL_PUSH(search->peaks, now) || rtl_fail_memory(err);
}

bool rtl_find_memory_peaks(struct rtl_trace *trace, struct rtl_memory_peaks *peaks,
                           struct rtl_error *err)
{
    return rtl_trace_scan(
        trace, &(struct rtl_visitor){&(struct search){trace, peaks}, .sample = take_sample}, err);
}
