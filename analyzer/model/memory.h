/* Allocations, scratch memory and the driver's events, which are slices of these categories. */
#ifndef RTL_MODEL_MEMORY_H
#define RTL_MODEL_MEMORY_H

#include "model/trace.h"

#define RTL_ALLOCATION_CATEGORY "MEMORY_ALLOCATION"
#define RTL_SCRATCH_CATEGORY "SCRATCH_MEMORY"
#define RTL_DRIVER_CATEGORY "KFD"
#define RTL_ALLOCATED_COUNTER "allocated" /* a GPU's bytes in use */

/* The names of the instants of PyTorch's allocator. */
#define RTL_ALLOCATOR_EVENT "[memory]"
#define RTL_OUT_OF_MEMORY_EVENT "[OutOfMemory]"

enum rtl_memory_operation {
    RTL_ALLOCATE,
    RTL_ALLOCATE_VIRTUAL,
    RTL_FREE,
    RTL_FREE_VIRTUAL,
    RTL_SCRATCH_ALLOCATE,
    RTL_SCRATCH_FREE,
    RTL_SCRATCH_RECLAIM,
    RTL_MEMORY_OPERATIONS,
};

extern const char *const rtl_memory_operation_names[RTL_MEMORY_OPERATIONS];

struct rtl_memory_event {
    enum rtl_memory_operation operation;
    int64_t bytes, address, queue, flags; /* 0 if not known */
    int64_t gpu;                          /* RTL_UNKNOWN for the host */
};

/* Whether a category is one of the three. */
bool rtl_is_system_category(const char *category);

/* False if the slice is no allocation or free. */
bool rtl_memory_event_of(const struct rtl_trace *trace, const struct rtl_slice *slice,
                         struct rtl_memory_event *event);

/* The GPU that PyTorch's allocator means by a device. */
uint32_t rtl_gpu_of_device(struct rtl_trace *trace, int64_t device, bool is_one_of_several);

/* For a trace in memory that has allocations: adds the samples of what they sum to. */
bool rtl_add_memory_in_use(struct rtl_trace *trace, struct rtl_error *err);

static inline bool rtl_is_memory_in_use(const struct rtl_trace *trace,
                                        const struct rtl_sample *sample)
{
    const struct rtl_counter *counter = &trace->counters.items[sample->counter];
    return counter->gpu && strcmp(rtl_trace_text(trace, counter->name), RTL_ALLOCATED_COUNTER) == 0;
}

struct rtl_memory_peak {
    uint32_t gpu;
    int64_t bytes, time_ns;
};

struct rtl_memory_peaks {
    struct rtl_memory_peak *items;
    size_t count, capacity;
};

/* One for each GPU whose allocations are on record. The caller frees the items. */
bool rtl_find_memory_peaks(struct rtl_trace *trace, struct rtl_memory_peaks *peaks,
                           struct rtl_error *err);

#endif
