/* The tree of tracks. A GPU is drawn as a process, and a lane hangs on its GPU or its thread. */
#include "export/pftrace/pftrace.h"
#include "model/rank.h"

#include <inttypes.h>

enum { TRACK_ID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_THREAD, TRACK_PARENT, TRACK_COUNTER = 8 };
enum { PID = 1, TID, THREAD_NAME = 5, PROCESS_NAME, PROCESS_LABEL = 8, UNIT_NAME = 6 };

/* Linux's pids end at 4,194,304. */
enum { FIRST_GPU_PID = 9000000, MOST_GPU_IDS = 10000, FIRST_SPARE_PID = 9100000 };
enum { LAST_SPARE_PID = 9999999 };

struct description {
    uint64_t parent;
    uint32_t kind; /* TRACK_PROCESS, TRACK_THREAD, TRACK_COUNTER, or 0 */
    int64_t pid, tid;
    const char *name, *detail; /* a process's label or a counter's unit */
};

static void put_text(struct pftrace *pf, uint32_t field, const char *text)
{
    text = rtl_export_text(pf->trace, &pf->arena, text);
    if (*text)
        rtl_pb_text(&pf->file.batch, field, text);
}

static uint64_t describe(struct pftrace *pf, const struct description *track)
{
    struct rtl_pb *to = &pf->file.batch;
    size_t packet = pf_sequence_packet(pf), descriptor = rtl_pb_begin(to, PACKET_TRACK);
    rtl_pb_number(to, TRACK_ID, ++pf->track_count);
    if (track->parent)
        rtl_pb_number(to, TRACK_PARENT, track->parent);
    if (!track->kind || track->kind == TRACK_COUNTER)
        put_text(pf, TRACK_NAME, track->name);
    size_t inner = track->kind ? rtl_pb_begin(to, track->kind) : 0;
    if (track->kind == TRACK_PROCESS) {
        rtl_pb_number(to, PID, (uint64_t)track->pid);
        put_text(pf, PROCESS_NAME, track->name);
        put_text(pf, PROCESS_LABEL, track->detail);
    } else if (track->kind == TRACK_THREAD) {
        rtl_pb_number(to, PID, (uint64_t)track->pid);
        rtl_pb_number(to, TID, (uint64_t)track->tid);
        put_text(pf, THREAD_NAME, track->name);
    } else if (track->kind == TRACK_COUNTER) {
        put_text(pf, UNIT_NAME, track->detail);
    }
    if (track->kind)
        rtl_pb_end(to, inner);
    rtl_pb_end(to, descriptor);
    pf_packet_end(&pf->file, packet);
    return pf->track_count;
}

static uint64_t add_track(struct pftrace *pf, struct rtl_map *tracks, uint32_t index,
                          const struct description *track)
{
    uint64_t id = describe(pf, track);
    pf->trace->out_of_memory |= !rtl_map_put(tracks, index, id);
    return id;
}

static uint64_t gpu_track(struct pftrace *pf, uint32_t index)
{
    uint64_t known = rtl_map_get(&pf->gpu_tracks, index);
    if (known)
        return known;
    const struct rtl_gpu *gpu = &pf->trace->gpus.items[index];
    bool small = gpu->id >= 0 && gpu->id < MOST_GPU_IDS;
    const struct description track = {
        .kind = TRACK_PROCESS,
        .pid = FIRST_GPU_PID + (small ? gpu->id : MOST_GPU_IDS + (int64_t)index),
        .name = index ? rtl_arena_format(&pf->arena, "GPU %" PRId64, gpu->id) : "GPU",
        .detail = rtl_gpu_label(pf->trace, index),
    };
    return add_track(pf, &pf->gpu_tracks, index, &track);
}

/* Perfetto takes 0 for the kernel's idle task. */
static bool fits(int64_t id)
{
    return id > 0 && id <= INT32_MAX;
}

static int64_t pid_of(const struct pftrace *pf, uint32_t process)
{
    int64_t pid = pf->trace->processes.items[process].pid;
    return fits(pid) && (pid < FIRST_GPU_PID || pid > LAST_SPARE_PID)
               ? pid
               : FIRST_SPARE_PID + (int64_t)process;
}

static uint64_t process_track(struct pftrace *pf, uint32_t index)
{
    uint64_t known = rtl_map_get(&pf->process_tracks, index);
    if (known)
        return known;
    const struct rtl_process *process = &pf->trace->processes.items[index];
    const struct description track = {
        .kind = TRACK_PROCESS,
        .pid = pid_of(pf, index),
        .name = index ? rtl_process_title(pf->trace, index) : "Host",
        .detail = rtl_trace_text(pf->trace, process->labels),
    };
    return add_track(pf, &pf->process_tracks, index, &track);
}

uint64_t pf_thread_track(struct pftrace *pf, uint32_t index)
{
    uint64_t known = rtl_map_get(&pf->thread_tracks, index);
    if (known)
        return known;
    const struct rtl_thread *thread = &pf->trace->threads.items[index];
    struct description track = {.parent = process_track(pf, thread->process),
                                .kind = fits(thread->tid) ? TRACK_THREAD : 0,
                                .pid = pid_of(pf, thread->process),
                                .tid = thread->tid,
                                .name = rtl_trace_text(pf->trace, thread->name)};
    if (!track.kind && !thread->name)
        track.name = thread->tid == RTL_UNKNOWN
                         ? "Host"
                         : rtl_arena_format(&pf->arena, "Thread %" PRId64, thread->tid);
    return add_track(pf, &pf->thread_tracks, index, &track);
}

uint64_t pf_counter_track(struct pftrace *pf, uint32_t index)
{
    uint64_t known = rtl_map_get(&pf->counter_tracks, index);
    if (known)
        return known;
    const struct rtl_counter *counter = &pf->trace->counters.items[index];
    const struct description track = {
        .parent = counter->gpu ? gpu_track(pf, counter->gpu) : process_track(pf, counter->process),
        .kind = TRACK_COUNTER,
        .name = rtl_trace_text(pf->trace, counter->name),
        .detail = rtl_trace_text(pf->trace, counter->unit),
    };
    return add_track(pf, &pf->counter_tracks, index, &track);
}

uint64_t pf_lane_track(struct pftrace *pf, const struct rtl_lane *lane)
{
    uint64_t owner = lane->on_gpu ? gpu_track(pf, lane->gpu) : pf_thread_track(pf, lane->thread);
    if (!lane->on_gpu && !lane->number && !lane->async)
        return owner;
    return describe(pf, &(struct description){.parent = owner, .name = lane->name});
}
