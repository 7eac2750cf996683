/* Adds a trace's events to an overview, in one scan. */
#include "analysis/overview/overview.h"

#include "model/memory.h"
#include "model/selection.h"

struct adding {
    struct rtl_overview *overview;
    struct rtl_trace *trace;
    int64_t shift_ns;
    struct rtl_map tracks; /* by kind and the trace's queue, thread or counter: 1 + the track */
    struct rtl_map labels; /* by kind and name: 1 + the label */
};

static bool find_track(struct adding *adding, enum rtl_track_kind kind, uint32_t index,
                       uint32_t *track)
{
    const uint64_t key = rtl_map_pair(kind, index), known = rtl_map_get(&adding->tracks, key);
    *track = (uint32_t)known - 1;
    if (known)
        return true;
    struct rtl_arena *arena = &adding->overview->arena;
    const struct rtl_place place =
        kind <= RTL_TRACK_MARKS     ? rtl_place_of_queue(adding->trace, index, kind, arena)
        : kind == RTL_TRACK_COUNTER ? rtl_place_of_counter(adding->trace, index, arena)
                                    : rtl_place_of_thread(adding->trace, index, kind, arena);
    return rtl_overview_track(adding->overview, &place, track) &&
           rtl_map_put(&adding->tracks, key, *track + 1);
}

/* Returns 1 + its index, or 0 when out of memory. */
static uint32_t new_label(struct adding *adding, uint64_t key, struct rtl_label label)
{
    uint32_t index;
    return rtl_overview_label(adding->overview, label, &index) &&
                   rtl_map_put(&adding->labels, key, index + 1)
               ? index + 1
               : 0;
}

static bool add(struct adding *adding, enum rtl_track_kind kind, uint32_t index, int64_t start_ns,
                int64_t end_ns, uint32_t label, struct rtl_error *err)
{
    const struct rtl_stroke stroke = {rtl_add_capped(start_ns, adding->shift_ns),
                                      rtl_add_capped(end_ns, adding->shift_ns), label - 1};
    uint32_t track;
    if (!rtl_times_possible(stroke.start_ns, stroke.end_ns))
        return rtl_fail(err, "%s: its times are too far from the other traces'",
                        adding->trace->path);
    return (label && find_track(adding, kind, index, &track) &&
            rtl_overview_add(adding->overview, track, stroke, adding->trace->source != NULL)) ||
           rtl_fail_memory(err);
}

static bool add_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct adding *adding = context;
    const struct rtl_trace *trace = adding->trace;
    const uint64_t key = rtl_map_pair(op->kind, op->name);
    uint32_t label = (uint32_t)rtl_map_get(&adding->labels, key);
    if (!label)
        label = new_label(adding, key,
                          (struct rtl_label){.name = rtl_trace_text(trace, op->name),
                                             .category = rtl_drawn_category(trace, op),
                                             .kernels = rtl_kernels_named(trace, op->name),
                                             .is_busy = op->kind != RTL_OP_OTHER});
    rtl_note_start(adding->trace, op->start_ns);
    return add(adding, op->kind == RTL_OP_OTHER ? RTL_TRACK_MARKS : RTL_TRACK_STREAM, op->queue,
               op->start_ns, op->end_ns, label, err);
}

enum slice_class { RANGE, PYTHON, OPERATOR, CALL, ANY_OTHER, SLICE_CLASSES };

static enum slice_class class_of(const struct rtl_slice *slice)
{
    return slice->kind == RTL_SLICE_CALL       ? CALL
           : slice->flags & RTL_SLICE_FRAME    ? PYTHON
           : slice->kind == RTL_SLICE_MARKER   ? RANGE
           : slice->flags & RTL_SLICE_OPERATOR ? OPERATOR
                                               : ANY_OTHER;
}

static bool add_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    static const struct {
        const char *category;
        enum rtl_track_kind track;
    } classes[SLICE_CLASSES] = {{"Range", RTL_TRACK_RANGES},
                                {"Python", RTL_TRACK_PYTHON},
                                {"Operator", RTL_TRACK_THREAD},
                                {"Runtime call", RTL_TRACK_THREAD},
                                {"Host event", RTL_TRACK_THREAD}};
    struct adding *adding = context;
    const enum slice_class class = class_of(slice);
    const char *name = rtl_trace_text(adding->trace, slice->name);
    rtl_note_start(adding->trace, slice->start_ns);
    /* The counter of memory in use shows these. */
    if (slice->flags & RTL_SLICE_INSTANT && strcmp(name, RTL_ALLOCATOR_EVENT) == 0)
        return true;
    const uint64_t key = rtl_map_pair(RTL_OP_KINDS + class, slice->name);
    uint32_t label = (uint32_t)rtl_map_get(&adding->labels, key);
    if (!label)
        label = new_label(
            adding, key,
            (struct rtl_label){.name = name, .category = classes[class].category, .kernels = 1});
    return add(adding, classes[class].track, slice->thread, slice->start_ns, slice->end_ns, label,
               err);
}

static bool add_sample(void *context, const struct rtl_sample *sample, struct rtl_error *err)
{
    struct adding *adding = context;
    const struct rtl_level level = {rtl_add_capped(sample->time_ns, adding->shift_ns),
                                    sample->value};
    uint32_t track;
    return !rtl_times_possible(level.time_ns, level.time_ns) ||
           (find_track(adding, RTL_TRACK_COUNTER, sample->counter, &track) &&
            RTL_PUSH(&adding->overview->tracks.items[track].levels, level)) ||
           rtl_fail_memory(err);
}

bool rtl_overview_add_trace(struct rtl_overview *overview, struct rtl_trace *trace,
                            int64_t shift_ns, struct rtl_error *err)
{
    struct adding adding = {overview, trace, .shift_ns = shift_ns};
    /* An op's stream comes with its launch, and a marker's name with ranges. */
    const struct rtl_visitor ops = {&adding, RTL_DETAIL_LAUNCH, .op = add_op};
    const struct rtl_visitor rest = {&adding, RTL_DETAIL_RANGE, .slice = add_slice,
                                     .sample = add_sample};
    const bool ok = rtl_trace_scan(trace, &ops, err) && rtl_trace_scan(trace, &rest, err);
    rtl_map_free(&adding.tracks);
    rtl_map_free(&adding.labels);
    return ok;
}
