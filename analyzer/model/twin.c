/* A trace for other threads to read. */
#include "model/twin.h"

static void *copy_of(const void *items, size_t size)
{
    void *copy = malloc(size + 1);
    return copy && size ? memcpy(copy, items, size) : copy;
}

#define COPY(list)                         \
    (twin->list.count = trace->list.count, \
     twin->list.items = copy_of(trace->list.items, trace->list.count * sizeof *trace->list.items))
#define SHARE(member) (twin->member = trace->member)

bool rtl_twin_make(const struct rtl_trace *trace, struct rtl_trace *twin)
{
    *twin = (struct rtl_trace){.path = trace->path, .format = trace->format, .is_settled = true};
    SHARE(queues);
    SHARE(shapes);
    SHARE(counters);
    SHARE(ops);
    SHARE(slices);
    SHARE(samples);
    SHARE(totals);
    SHARE(hot_spots);
    SHARE(pc_samples);
    SHARE(batches);
    SHARE(selection);
    return COPY(strings.entries) && COPY(meanings) && COPY(gpus) && COPY(processes) &&
           COPY(threads);
}

void rtl_twin_release(struct rtl_trace *twin)
{
    free(twin->strings.entries.items);
    free(twin->meanings.items);
    free(twin->gpus.items);
    free(twin->processes.items);
    free(twin->threads.items);
}
