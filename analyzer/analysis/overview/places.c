/* Which track of a timeline an event belongs to, and what that is called. */
#include "analysis/overview/places.h"

#include "analysis/categories.h"
#include "model/memory.h"

#include <inttypes.h>
#include <stdio.h>

enum { GPUS_A_MACHINE = 100 }; /* as model/join.h numbers them */

const char *const rtl_track_kind_names[RTL_TRACK_KINDS] = {"stream", "marks",  "ranges",
                                                           "thread", "python", "counter"};

/* " 7", or nothing. */
struct numeral {
    char text[24];
};

static struct numeral numeral(int64_t number)
{
    struct numeral result = {""};
    if (number != RTL_UNKNOWN)
        snprintf(result.text, sizeof result.text, " %" PRId64, number);
    return result;
}

static int64_t rank_of(const struct rtl_trace *trace, int64_t pid)
{
    for (size_t i = 1; i < trace->processes.count; i++)
        if (trace->processes.items[i].pid == pid && trace->processes.items[i].rank)
            return trace->processes.items[i].rank - 1;
    return RTL_UNKNOWN;
}

/* Joining may give a rank another pid, so its number stands for that. */
static struct rtl_place named(struct rtl_place place, int64_t pid, const char *own_key,
                              struct rtl_arena *arena)
{
    const bool has_rank = place.rank != RTL_UNKNOWN;
    if (has_rank && place.group)
        place.group = rtl_arena_format(arena, "Rank %" PRId64 ", %s", place.rank, place.group);
    if (own_key && place.group && place.name)
        place.key = rtl_arena_format(arena, "%s%s %s", has_rank ? "rank" : "pid",
                                     numeral(has_rank ? place.rank : pid).text, own_key);
    return place;
}

static struct rtl_place on_gpu(const struct rtl_trace *trace, uint32_t gpu, int64_t pid,
                               struct rtl_arena *arena)
{
    const int64_t id = trace->gpus.items[gpu].id;
    return (struct rtl_place){.group = rtl_arena_format(arena, "GPU%s", numeral(id).text),
                              .rank = rank_of(trace, pid),
                              .owner = id};
}

static struct rtl_place on_host(const struct rtl_trace *trace, uint32_t index,
                                struct rtl_arena *arena)
{
    const struct rtl_process *process = &trace->processes.items[index];
    const char *name = process->name ? rtl_trace_text(trace, process->name) : "Process";
    return (struct rtl_place){.group =
                                  rtl_arena_format(arena, "%s%s", name, numeral(process->pid).text),
                              .is_on_host = true,
                              .rank = process->rank ? process->rank - 1 : RTL_UNKNOWN,
                              .owner = process->pid};
}

static const char *key_on_gpu(struct rtl_place place, struct rtl_arena *arena)
{
    const bool may_be_renumbered = place.rank != RTL_UNKNOWN && place.owner != RTL_UNKNOWN;
    const int64_t id = may_be_renumbered ? place.owner % GPUS_A_MACHINE : place.owner;
    return place.name ? rtl_arena_format(arena, "gpu%s %s", numeral(id).text, place.name) : NULL;
}

struct rtl_place rtl_place_of_queue(const struct rtl_trace *trace, uint32_t index,
                                    enum rtl_track_kind kind, struct rtl_arena *arena)
{
    const struct rtl_queue *queue = &trace->queues.items[index];
    struct rtl_place place = on_gpu(trace, queue->gpu, queue->pid, arena);
    place.kind = kind;
    place.number = queue->stream != RTL_UNKNOWN ? queue->stream : queue->id;
    place.name = place.number == RTL_UNKNOWN && queue->name
                     ? rtl_arena_format(arena, "%s", rtl_trace_text(trace, queue->name))
                     : rtl_arena_format(arena, "%s%s",
                                        queue->stream != RTL_UNKNOWN ? "Stream"
                                        : queue->id != RTL_UNKNOWN   ? "Queue"
                                                                     : "Work",
                                        numeral(place.number).text);
    if (kind != RTL_TRACK_STREAM && place.name)
        place.name = rtl_arena_format(arena, "%s marks", place.name);
    return named(place, queue->pid, key_on_gpu(place, arena), arena);
}

struct rtl_place rtl_place_of_thread(const struct rtl_trace *trace, uint32_t index,
                                     enum rtl_track_kind kind, struct rtl_arena *arena)
{
    const struct rtl_thread *thread = &trace->threads.items[index];
    struct rtl_place place = on_host(trace, thread->process, arena);
    const char *what = kind == RTL_TRACK_RANGES   ? "Ranges"
                       : kind == RTL_TRACK_PYTHON ? "Python"
                                                  : "Thread";
    const char *key = rtl_arena_format(arena, "%s%s", what, numeral(thread->tid).text);
    place.kind = kind;
    place.number = thread->tid;
    place.name = kind == RTL_TRACK_THREAD && thread->name
                     ? rtl_arena_format(arena, "%s", rtl_trace_text(trace, thread->name))
                     : key;
    return named(place, place.owner, key, arena);
}

/* The one process that uses a GPU, or RTL_UNKNOWN. */
static int64_t user_of(const struct rtl_trace *trace, uint32_t gpu)
{
    int64_t pid = RTL_UNKNOWN;
    for (size_t i = 1; i < trace->queues.count; i++) {
        const struct rtl_queue *queue = &trace->queues.items[i];
        if (queue->gpu != gpu || queue->pid == RTL_UNKNOWN)
            continue;
        if (pid != RTL_UNKNOWN && pid != queue->pid)
            return RTL_UNKNOWN;
        pid = queue->pid;
    }
    return pid;
}

struct rtl_place rtl_place_of_counter(const struct rtl_trace *trace, uint32_t index,
                                      struct rtl_arena *arena)
{
    const struct rtl_counter *counter = &trace->counters.items[index];
    const int64_t pid =
        counter->gpu ? user_of(trace, counter->gpu) : trace->processes.items[counter->process].pid;
    struct rtl_place place = counter->gpu ? on_gpu(trace, counter->gpu, pid, arena)
                                          : on_host(trace, counter->process, arena);
    const char *name = rtl_trace_text(trace, counter->name);
    place.kind = RTL_TRACK_COUNTER;
    place.number = INT64_MAX;
    place.unit = rtl_arena_format(arena, "%s", rtl_trace_text(trace, counter->unit));
    place.name = rtl_arena_format(
        arena, "%s", strcmp(name, RTL_ALLOCATED_COUNTER) != 0 ? name : "Memory in use");
    return named(place, pid,
                 !place.unit    ? NULL
                 : counter->gpu ? key_on_gpu(place, arena)
                                : name,
                 arena);
}

const char *rtl_drawn_category(const struct rtl_trace *trace, const struct rtl_op *op)
{
    return op->kind == RTL_OP_KERNEL  ? rtl_kernel_category(rtl_trace_text(trace, op->name))
           : op->kind == RTL_OP_OTHER ? "Marks of the GPU"
                                      : "Copies and fills";
}
