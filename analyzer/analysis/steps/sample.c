/* The kernels in which steps are looked for. */
#include "analysis/steps/sample.h"

#include "base/sort.h"

static bool is_of_one_gpu_in_order(const struct rtl_kernel_sample *sample)
{
    const struct rtl_sampled_kernel *kernels = sample->list.items;
    for (size_t i = 1; i < sample->list.count; i++)
        if (kernels[i].gpu != kernels->gpu || kernels[i].start_ns < kernels[i - 1].start_ns)
            return false;
    return true;
}

static bool keep_busiest_gpu(struct rtl_kernel_sample *sample)
{
    RTL_ARRAY(size_t) counts = {0};
    uint32_t busiest = sample->list.items->gpu;
    for (size_t i = 0; i < sample->list.count; i++) {
        uint32_t gpu = sample->list.items[i].gpu;
        if (!RTL_EXTEND(&counts, (size_t)RTL_MAX(gpu, busiest) + 1)) {
            free(counts.items);
            return false;
        }
        busiest = ++counts.items[gpu] > counts.items[busiest] ? gpu : busiest;
    }
    size_t kept = 0;
    for (size_t i = 0; i < sample->list.count; i++)
        if (sample->list.items[i].gpu == busiest)
            sample->list.items[kept++] = sample->list.items[i];
    sample->list.count = kept;
    free(counts.items);
    return rtl_sort_by_key(sample->list.items, kept, sizeof *sample->list.items);
}

static bool is_of_one_process(const struct rtl_kernel_sample *sample)
{
    for (size_t i = 1; i < sample->list.count; i++)
        if (sample->list.items[i].pid != sample->list.items->pid)
            return false;
    return true;
}

static bool find_busiest_process(const struct rtl_kernel_sample *sample, uint32_t *busiest)
{
    struct rtl_map counts = {0};
    uint64_t most = 0, *count = &most;
    for (size_t i = 0; count && i < sample->list.count; i++) {
        const uint32_t pid = sample->list.items[i].pid;
        if (pid && (count = rtl_map_at(&counts, pid)) && ++*count > most) {
            most = *count;
            *busiest = pid;
        }
    }
    rtl_map_free(&counts);
    return count != NULL;
}

/* Each process has rounds of its own, which those of another at the same time would hide. */
static bool drop_other_tenants(struct rtl_kernel_sample *sample)
{
    enum { BEFORE_ITS_END = 1, AFTER_ITS_START = 2, BESIDE_IT = 3 };
    struct rtl_sampled_kernel *kernels = sample->list.items;
    struct rtl_map sides = {0}; /* by pid: where it has kernels, beside the busiest */
    size_t first = 0, last = sample->list.count - 1, kept = 0;
    uint32_t busiest = 0;
    bool ok = find_busiest_process(sample, &busiest);
    while (first < last && kernels[first].pid != busiest)
        first++;
    while (last > first && kernels[last].pid != busiest)
        last--;
    for (size_t i = 0; ok && i < sample->list.count; i++) {
        const uint32_t pid = kernels[i].pid;
        ok = !pid || pid == busiest ||
             rtl_map_put(&sides, pid,
                         rtl_map_get(&sides, pid) | (i < last ? BEFORE_ITS_END : 0) |
                             (i > first ? AFTER_ITS_START : 0));
    }
    for (size_t i = 0; i < sample->list.count; i++)
        if (rtl_map_get(&sides, kernels[i].pid) != BESIDE_IT)
            kernels[kept++] = kernels[i];
    sample->list.count = kept;
    rtl_map_free(&sides);
    return ok;
}

bool rtl_narrow_sample(struct rtl_kernel_sample *sample)
{
    return (is_of_one_gpu_in_order(sample) || keep_busiest_gpu(sample)) &&
           (is_of_one_process(sample) || drop_other_tenants(sample));
}
