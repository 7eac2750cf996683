/* Turns a timeline's tracks into the trace's threads and counters, once all is read. */
#include "read/common/launches.h"
#include "read/timeline/internal.h"

/* Only tracks that keep an event become threads: PyTorch names sixteen GPUs whatever it used. */
static uint32_t thread_of(struct rtl_timeline *timeline, uint32_t *threads, uint32_t track)
{
    if (!threads[track]) {
        const struct rtl_track *entry = &timeline->tracks.items[track];
        struct rtl_trace *trace = timeline->trace;
        threads[track] = rtl_trace_thread(trace, rtl_track_pid(timeline, track), entry->tid);
        if (threads[track] && entry->name)
            trace->threads.items[threads[track]].name = entry->name;
    }
    return threads[track];
}

static bool make_threads(struct rtl_timeline *timeline, struct rtl_error *err)
{
    struct rtl_trace *trace = timeline->trace;
    uint32_t *threads = calloc(timeline->tracks.count, sizeof *threads);
    if (!threads)
        return rtl_fail_memory(err);
    for (size_t i = 0; i < trace->slices.count; i++)
        trace->slices.items[i].thread = thread_of(timeline, threads, trace->slices.items[i].thread);
    for (size_t i = 0; i < trace->flows.count; i++)
        trace->flows.items[i].thread = thread_of(timeline, threads, trace->flows.items[i].thread);
    free(threads);
    return true;
}

static void place_counters(struct rtl_timeline *timeline)
{
    struct rtl_trace *trace = timeline->trace;
    /* Its keys name groups, so the counters are numbered anew, in the same order. */
    rtl_strtab_free(&trace->counter_keys);
    size_t count = trace->counters.count;
    uint32_t *places = calloc(count, sizeof *places);
    trace->out_of_memory |= !places;
    trace->counters.count = places ? 1 : count;
    for (size_t i = 1; places && i < count; i++) {
        struct rtl_counter counter = trace->counters.items[i];
        uint32_t group = counter.process;
        counter.gpu = rtl_trace_gpu(trace, rtl_group_gpu(timeline, group));
        counter.process =
            counter.gpu ? 0 : rtl_trace_process(trace, timeline->groups.items[group].pid);
        places[i] = rtl_trace_counter(trace, &counter);
    }
    for (size_t i = 0; places && i < trace->samples.count; i++)
        trace->samples.items[i].counter = places[trace->samples.items[i].counter];
    free(places);
}

static void copy_names(const struct rtl_timeline *timeline)
{
    struct rtl_trace *trace = timeline->trace;
    for (size_t i = 1; i < trace->processes.count; i++) {
        struct rtl_process *process = &trace->processes.items[i];
        size_t group = rtl_map_get(&timeline->group_places, (uint64_t)process->pid);
        process->name = timeline->groups.items[group].name;
        process->labels = timeline->groups.items[group].labels;
    }
    for (uint32_t i = 1; i < trace->threads.count; i++) {
        const struct track_key key = {rtl_thread_pid(trace, i), trace->threads.items[i].tid};
        uint32_t track = rtl_strtab_find(&timeline->track_keys, &key, sizeof key);
        if (!trace->threads.items[i].name)
            trace->threads.items[i].name = timeline->tracks.items[track].name;
    }
}

bool rtl_timeline_finish(struct rtl_timeline *timeline, struct rtl_error *err)
{
    if (!rtl_timeline_pair(timeline, err) || !rtl_timeline_settle(timeline, err) ||
        !rtl_timeline_bind_flows(timeline, err) || !make_threads(timeline, err))
        return false;
    place_counters(timeline);
    copy_names(timeline);
    return rtl_complete_from_launches(timeline->trace, err);
}
