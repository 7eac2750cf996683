/* Every allocation and free of a loaded trace. */
#include "analysis/memory/ledger.h"

#include "base/sort.h"
#include "model/fields.h"
#include "model/links.h"
#include "model/memory.h"
#include "model/nesting.h"
#include "model/stacks.h"

#define MOST_BYTES (INT64_C(1) << 56)

struct keeping {
    struct rtl_ledger *ledger;
    struct rtl_trace *trace;
    struct rtl_map blocks; /* by process and address: 1 + its pool, and its place there */
    struct rtl_map pools;  /* by process and device: 1 + its place */
    struct rtl_nesting calls, ranges;
    struct rtl_stack_finder *stacks;
    size_t devices; /* of PyTorch's, so far */
};

static bool is_entry(const struct rtl_trace *trace, const struct rtl_slice *slice)
{
    struct rtl_memory_event event;
    if (rtl_memory_event_of(trace, slice, &event))
        return event.operation < RTL_SCRATCH_ALLOCATE;
    return slice->flags & RTL_SLICE_INSTANT && slice->arg_count &&
           rtl_integer_field(rtl_slice_fields(trace, slice), RTL_MEANS_DEVICE, -2) >= -1;
}

/* A size that no memory has is not known. */
static int64_t bytes_of(struct rtl_fields fields, enum rtl_meaning meaning)
{
    const int64_t bytes = rtl_integer_field(fields, meaning, RTL_UNKNOWN);
    return bytes > -MOST_BYTES && bytes < MOST_BYTES ? bytes : RTL_UNKNOWN;
}

/* 1 + its place, or 0 when out of memory. `process` is 0 for the runtime's. */
static uint32_t pool_of(struct keeping *keeping, uint32_t process, int64_t device)
{
    uint64_t *place =
        rtl_map_at(&keeping->pools, rtl_map_pair(process, (uint32_t)RTL_MAX(device, -1)));
    if (!place || *place)
        return place ? (uint32_t)*place : 0;
    struct rtl_trace *trace = keeping->trace;
    const uint32_t gpu =
        process && device >= 0 ? rtl_gpu_of_device(trace, device, keeping->devices++ > 0) : 0;
    const struct rtl_pool pool = {device < 0 ? RTL_UNKNOWN
                                  : gpu      ? trace->gpus.items[gpu].id
                                             : device,
                                  .pid = process ? trace->processes.items[process - 1].pid
                                                 : RTL_UNKNOWN};
    return RTL_PUSH(&keeping->ledger->pools, pool)
               ? (uint32_t)(*place = keeping->ledger->pools.count)
               : 0;
}

/* The runtime's event has no stack of its own, but the HIP call around it has. */
static void find_origin(struct keeping *keeping, struct rtl_entry *entry)
{
    const struct rtl_trace *trace = keeping->trace;
    const struct rtl_slice *slice = entry->slice,
                           *call =
                               rtl_nesting_around(&keeping->calls, slice->thread, slice->start_ns),
                           *range =
                               rtl_nesting_around(&keeping->ranges, slice->thread, slice->start_ns);
    const int64_t site = rtl_integer_field(
        rtl_slice_fields(trace, slice), RTL_MEANS_SITE,
        call ? rtl_integer_field(rtl_slice_fields(trace, call), RTL_MEANS_SITE, 0) : 0);
    entry->frame = site ? trace->sites.items[site].frame
                        : rtl_stack_at(keeping->stacks, slice->thread, slice->start_ns);
    entry->range = range ? range->name : 0;
}

/* Gives the entry as its slice has it, and returns its pool as pool_of does. */
static uint32_t read_entry(struct keeping *keeping, struct rtl_entry *entry, bool *frees)
{
    const struct rtl_trace *trace = keeping->trace;
    const struct rtl_slice *slice = entry->slice;
    const struct rtl_fields fields = rtl_slice_fields(trace, slice);
    struct rtl_memory_event event;
    const bool is_runtimes = rtl_memory_event_of(trace, slice, &event);
    const int64_t bytes = bytes_of(fields, is_runtimes ? RTL_MEANS_BYTES : RTL_MEANS_BYTES_ADDED);
    *frees = is_runtimes ? event.operation >= RTL_FREE : bytes < 0 && bytes != RTL_UNKNOWN;
    entry->bytes = bytes == RTL_UNKNOWN || (is_runtimes && (*frees || bytes < 0)) ? 0 : bytes;
    entry->address = is_runtimes ? event.address : rtl_integer_field(fields, RTL_MEANS_BLOCK, 0);
    entry->allocated = bytes_of(fields, RTL_MEANS_BYTES_IN_USE);
    entry->reserved = bytes_of(fields, RTL_MEANS_BYTES_RESERVED);
    entry->has_failed =
        is_runtimes ? !*frees && !event.address && bytes > 0
                    : strcmp(rtl_trace_text(trace, slice->name), RTL_OUT_OF_MEMORY_EVENT) == 0;
    return is_runtimes ? pool_of(keeping, 0, event.gpu)
                       : pool_of(keeping, trace->threads.items[slice->thread].process + 1,
                                 rtl_integer_field(fields, RTL_MEANS_DEVICE, -1));
}

/* A free of the runtime's may say neither its size nor its GPU, so both are its allocation's. */
static bool add_entry(struct keeping *keeping, const struct rtl_slice *slice)
{
    struct rtl_pool *pools;
    struct rtl_entry entry = {slice->end_ns, .slice = slice};
    bool frees;
    uint32_t number = read_entry(keeping, &entry, &frees);
    const uint64_t owner = 2 * keeping->trace->threads.items[slice->thread].process +
                           !(slice->flags & RTL_SLICE_INSTANT);
    uint64_t *block = rtl_map_at(&keeping->blocks, (uint64_t)entry.address ^ owner << 48);
    if (!number || !block)
        return false;
    pools = keeping->ledger->pools.items - 1;
    if (frees && *block) {
        struct rtl_entry *made = &pools[number = *block >> 32].entries.items[(uint32_t)*block];
        made->freed = (uint32_t)pools[number].entries.count;
        entry.bytes = entry.bytes ? entry.bytes : -made->bytes;
    }
    struct rtl_pool *pool = &pools[number];
    const size_t count = pool->entries.count;
    if (entry.bytes > 0)
        find_origin(keeping, &entry);
    entry.freed = entry.bytes > 0 && entry.address && !entry.has_failed ? RTL_NEVER_FREED : 0;
    *block = entry.freed ? rtl_map_pair(number, (uint32_t)count) : 0;
    if (entry.allocated == RTL_UNKNOWN) {
        const int64_t sum = (count ? pool->entries.items[count - 1].allocated : 0) +
                            (entry.has_failed ? 0 : entry.bytes);
        entry.allocated = RTL_MAX(RTL_MIN(sum, MOST_BYTES), -MOST_BYTES);
    }
    if (count && entry.allocated > pool->entries.items[pool->peak].allocated)
        pool->peak = count;
    return (frees && !entry.bytes) || RTL_PUSH(&pool->entries, entry);
}

static int by_gpu(const void *left, const void *right)
{
    const struct rtl_pool *a = left, *b = right;
    return a->gpu != b->gpu ? RTL_ORDER(a->gpu, b->gpu) : RTL_ORDER(a->pid, b->pid);
}

static void keep_telling_pools(struct rtl_ledger *ledger)
{
    size_t kept = 0;
    bool has_gpus = false;
    RTL_SORT(&ledger->pools, by_gpu);
    for (size_t i = 0; i < ledger->pools.count; i++)
        has_gpus |= ledger->pools.items[i].gpu >= 0 && ledger->pools.items[i].entries.count;
    for (size_t i = 0; i < ledger->pools.count; i++) {
        const struct rtl_pool *pool = &ledger->pools.items[i];
        if (pool->entries.count && (pool->gpu >= 0 || !has_gpus))
            ledger->pools.items[kept++] = *pool;
        else
            free(pool->entries.items);
    }
    ledger->pools.count = kept;
}

bool rtl_ledger_build(struct rtl_ledger *ledger, struct rtl_trace *trace, struct rtl_error *err)
{
    struct keeping keeping = {ledger, .trace = trace};
    RTL_ARRAY(struct rtl_keyed) order = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < trace->slices.count; i++)
        ok = !is_entry(trace, &trace->slices.items[i]) ||
             RTL_PUSH(&order, (struct rtl_keyed){trace->slices.items[i].end_ns, i});
    ok = ok &&
         (!order.count || (rtl_sort_keyed(order.items, order.count) &&
                           rtl_nesting_build(&keeping.calls, trace, rtl_is_runtime_call, err) &&
                           rtl_nesting_build(&keeping.ranges, trace, rtl_is_range, err) &&
                           (keeping.stacks = rtl_stack_finder_create(trace))));
    for (size_t i = 0; ok && i < order.count; i++)
        ok = add_entry(&keeping, &trace->slices.items[order.items[i].index]);
    keep_telling_pools(ledger);
    free(order.items);
    rtl_map_free(&keeping.blocks);
    rtl_map_free(&keeping.pools);
    rtl_nesting_free(&keeping.calls);
    rtl_nesting_free(&keeping.ranges);
    rtl_stack_finder_destroy(keeping.stacks);
    return (ok && !trace->out_of_memory) || rtl_fail_memory(err);
}

void rtl_ledger_free(struct rtl_ledger *ledger)
{
    for (size_t i = 0; i < ledger->pools.count; i++)
        free(ledger->pools.items[i].entries.items);
    free(ledger->pools.items);
}

size_t rtl_entries_before(const struct rtl_pool *pool, int64_t time_ns)
{
    size_t found = 0;
    for (size_t end = pool->entries.count; found < end;) {
        const size_t middle = found + (end - found) / 2;
        if (pool->entries.items[middle].time_ns < time_ns)
            found = middle + 1;
        else
            end = middle;
    }
    return found;
}
