/* Events laid out in lanes, for formats in which slices on one track must not cross. */
#include "export/layout.h"

#include "base/sort.h"
#include "export/lanes.h"
#include "model/links.h"
#include "model/scan.h"

#include <inttypes.h>

/* A full window lets its earliest events go, and keeps the rest for stragglers to sort into. */
enum { WINDOW_SIZE = 1 << 16, WINDOW_KEPT = 1 << 13 };

/* Compared as bytes. */
struct track_key {
    int64_t pid, stream, queue;
    uint32_t gpu, thread;
    rtl_str name;
    uint8_t on_gpu, async, copies, unused;
};

struct track {
    struct track_key key;
    struct rtl_lanes lanes;
    int64_t last_start_ns, last_end_ns; /* of what last entered the window */
};

struct pending {
    int64_t start_ns, end_ns;
    uint32_t track, arrival;
    const void *event; /* an op or a slice, as its track says */
};

struct walk {
    struct rtl_trace *trace;
    const struct rtl_export_options *options;
    const struct rtl_timeline_visitor *visitor;
    struct rtl_strtab track_keys;
    RTL_ARRAY(struct track) tracks;
    struct rtl_map known_tracks; /* a queue or thread, and its flag, to index + 1 */
    uint32_t lane_count;
    RTL_ARRAY(struct pending) window;
    bool in_disorder;
    struct rtl_arena copies, names;
};

static struct track_key key_of_op(const struct walk *walk, const struct rtl_op *op)
{
    const struct rtl_queue *queue = &walk->trace->queues.items[op->queue];
    /* A file that knows only streams has nothing else to group its kernels by. */
    bool by_queue =
        walk->options->timeline.by_queue && (queue->id != RTL_UNKNOWN || op->kind == RTL_OP_COPY);
    bool has_stream = queue->stream != RTL_UNKNOWN && !by_queue;
    return (struct track_key){
        .on_gpu = true,
        .gpu = queue->gpu,
        .pid = queue->pid,
        .stream = has_stream ? queue->stream : RTL_UNKNOWN,
        .queue = has_stream ? RTL_UNKNOWN : queue->id,
        .name = has_stream || by_queue ? 0 : queue->name,
        .copies = !has_stream && (by_queue || !queue->name) && op->kind == RTL_OP_COPY,
    };
}

/* Returns the index + 1, or 0 when out of memory. */
static uint32_t add_track(struct walk *walk, uint64_t shortcut, struct track_key key)
{
    rtl_str number;
    if (!rtl_strtab_intern(&walk->track_keys, &key, sizeof key, &number) ||
        (number > walk->tracks.count &&
         !RTL_PUSH(&walk->tracks, (struct track){.key = key, .last_start_ns = INT64_MIN})))
        return 0;
    return rtl_map_put(&walk->known_tracks, shortcut, number) ? number : 0;
}

static const char *track_name(struct walk *walk, const struct track_key *key)
{
    const struct rtl_trace *trace = walk->trace;
    if (!key->on_gpu)
        return rtl_trace_text(trace, trace->threads.items[key->thread].name);
    const char *name = key->copies ? "Copies" : "Kernels";
    if (key->stream != RTL_UNKNOWN)
        name = rtl_arena_format(&walk->names, "Stream %" PRId64, key->stream);
    else if (key->name)
        name = rtl_trace_text(trace, key->name);
    else if (key->queue != RTL_UNKNOWN)
        name = rtl_arena_format(&walk->names, "Queue %" PRId64 "%s", key->queue,
                                key->copies ? " copies" : "");
    if (name && key->pid != RTL_UNKNOWN && trace->processes.count > 2)
        name = rtl_arena_format(&walk->names, "%s, pid %" PRId64, name, key->pid);
    return name;
}

static const char *lane_name(struct walk *walk, const struct track_key *key, uint32_t number)
{
    const char *name = track_name(walk, key);
    if (!name || (!number && !key->async))
        return name;
    int64_t tid = walk->trace->threads.items[key->thread].tid;
    if (!*name)
        name = tid == RTL_UNKNOWN ? "Host" : rtl_arena_format(&walk->names, "Thread %" PRId64, tid);
    return name ? rtl_arena_format(&walk->names, "%s (%s %" PRIu32 ")", name,
                                   key->async ? "async" : "overlap", number + key->async)
                : NULL;
}

static bool emit(struct walk *walk, const struct pending *pending, struct rtl_error *err)
{
    const struct rtl_timeline_visitor *visitor = walk->visitor;
    struct track *track = &walk->tracks.items[pending->track];
    const struct track_key *key = &track->key;
    struct rtl_lane_state *state = rtl_lanes_place(&track->lanes, pending->start_ns,
                                                   pending->end_ns, !key->on_gpu && !key->async);
    if (!state)
        return rtl_fail_memory(err);
    if (!state->tag) {
        uint32_t number = (uint32_t)(state - track->lanes.lanes.items);
        struct rtl_lane lane = {
            walk->lane_count, pending->track, number,      key->on_gpu,
            key->async,       key->gpu,       key->thread, lane_name(walk, key, number)};
        state->tag = ++walk->lane_count;
        if (!(lane.name ? visitor->lane(visitor->context, &lane, err) : rtl_fail_memory(err)))
            return false;
    }
    return key->on_gpu ? visitor->op(visitor->context, pending->event, state->tag - 1, err)
                       : visitor->slice(visitor->context, pending->event, state->tag - 1, err);
}

/* NULL when out of memory. */
static const void *copy_event(struct rtl_arena *arena, const void *event, bool is_op)
{
    if (is_op) {
        struct rtl_op *op = (struct rtl_op *)rtl_arena_copy(arena, event, sizeof *op);
        return op && rtl_args_keep(arena, &op->args, op->arg_count) ? op : NULL;
    }
    struct rtl_slice *slice = (struct rtl_slice *)rtl_arena_copy(arena, event, sizeof *slice);
    return slice && rtl_args_keep(arena, &slice->args,
                                  (size_t)slice->arg_count + slice->derived_count)
               ? slice
               : NULL;
}

static int longer_first(const void *left, const void *right)
{
    const struct pending *a = left, *b = right;
    return a->end_ns != b->end_ns ? RTL_ORDER(b->end_ns, a->end_ns)
                                  : RTL_ORDER(a->arrival, b->arrival);
}

static bool put_in_order(struct walk *walk)
{
    struct pending *const window = walk->window.items;
    if (!rtl_sort_by_key(window, walk->window.count, sizeof *window))
        return false;
    for (size_t first = 0, end = 1; first < walk->window.count; first = end++) {
        while (end < walk->window.count && window[end].start_ns == window[first].start_ns)
            end++;
        if (end - first > 1)
            rtl_sort(window + first, end - first, sizeof *window, longer_first);
    }
    return true;
}

static bool drain(struct walk *walk, size_t kept, struct rtl_error *err)
{
    if (walk->in_disorder && !put_in_order(walk))
        return rtl_fail_memory(err);
    walk->in_disorder = false;
    size_t leaving = walk->window.count - kept;
    bool ok = true;
    for (size_t i = 0; ok && i < leaving; i++)
        ok = emit(walk, &walk->window.items[i], err);
    struct rtl_arena old = walk->copies;
    walk->copies = (struct rtl_arena){0};
    for (size_t i = 0; ok && i < kept; i++) {
        struct pending *pending = &walk->window.items[i];
        *pending = walk->window.items[leaving + i];
        pending->arrival = (uint32_t)i;
        pending->event = copy_event(&walk->copies, pending->event,
                                    walk->tracks.items[pending->track].key.on_gpu);
        ok = pending->event || rtl_fail_memory(err);
    }
    walk->window.count = kept;
    rtl_arena_free(&old);
    return ok;
}

static bool admit(struct walk *walk, uint32_t track_number, const void *event, int64_t start_ns,
                  int64_t end_ns, struct rtl_error *err)
{
    if (!track_number)
        return rtl_fail_memory(err);
    if (!rtl_cut_keeps(walk->options->cut, start_ns, end_ns))
        return true;
    struct track *track = &walk->tracks.items[track_number - 1];
    if (start_ns < track->last_start_ns ||
        (start_ns == track->last_start_ns && end_ns > track->last_end_ns)) {
        walk->in_disorder = true;
    } else {
        track->last_start_ns = start_ns;
        track->last_end_ns = end_ns;
    }
    bool streaming = walk->trace->source != NULL;
    struct pending pending = {start_ns, end_ns, track_number - 1, (uint32_t)walk->window.count,
                              streaming ? copy_event(&walk->copies, event, track->key.on_gpu)
                                        : event};
    if (!pending.event || !RTL_PUSH(&walk->window, pending))
        return rtl_fail_memory(err);
    return !streaming || walk->window.count < WINDOW_SIZE || drain(walk, WINDOW_KEPT, err);
}

static bool take_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct walk *walk = context;
    uint64_t shortcut = rtl_map_pair(2 + (op->kind == RTL_OP_COPY), op->queue);
    uint32_t track = (uint32_t)rtl_map_get(&walk->known_tracks, shortcut);
    if (!track)
        track = add_track(walk, shortcut, key_of_op(walk, op));
    return admit(walk, track, op, op->start_ns, op->end_ns, err);
}

static bool take_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct walk *walk = context;
    bool async = slice->flags & RTL_SLICE_ASYNC;
    uint64_t shortcut = rtl_map_pair(async, slice->thread);
    uint32_t track = (uint32_t)rtl_map_get(&walk->known_tracks, shortcut);
    if (!track)
        track =
            add_track(walk, shortcut, (struct track_key){.thread = slice->thread, .async = async});
    return admit(walk, track, slice, slice->start_ns, slice->end_ns, err);
}

bool rtl_timeline_walk(struct rtl_trace *trace, const struct rtl_export_options *options,
                       const struct rtl_timeline_visitor *visitor, struct rtl_error *err)
{
    struct walk walk = {.trace = trace, .options = options, .visitor = visitor};
    const struct rtl_visitor slices = {&walk, RTL_DETAIL_ALL, .slice = take_slice};
    const struct rtl_visitor ops = {&walk, RTL_DETAIL_ALL, .op = take_op};
    bool ok =
        rtl_link_launches(trace, err) &&
        rtl_trace_scan(trace, visitor->ops_first ? &ops : &slices, err) && drain(&walk, 0, err) &&
        rtl_trace_scan(trace, visitor->ops_first ? &slices : &ops, err) && drain(&walk, 0, err);
    for (size_t i = 0; i < walk.tracks.count; i++)
        rtl_lanes_free(&walk.tracks.items[i].lanes);
    free(walk.tracks.items);
    free(walk.window.items);
    rtl_strtab_free(&walk.track_keys);
    rtl_map_free(&walk.known_tracks);
    rtl_arena_free(&walk.copies);
    rtl_arena_free(&walk.names);
    return ok;
}
