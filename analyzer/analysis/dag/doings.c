/* What each thread of the host was in at each moment. */
#include "analysis/dag/doings.h"

#include "base/span.h"
#include "model/links.h"
#include "model/locations.h"
#include "model/nesting.h"

struct flattening {
    struct rtl_trace *trace;
    struct rtl_stretches *stretches;
    struct rtl_nesting nesting;
    struct label {
        struct rtl_doing doing;
        bool is_chosen, is_wrapper;
    } * labels;           /* by place in `nesting` */
    struct rtl_map lines; /* by a frame's name: 1 + its location if that is the user's own */
    int64_t done_ns;
};

static bool is_activity(const struct rtl_slice *slice)
{
    return rtl_is_range(slice) || (slice->flags & (RTL_SLICE_FRAME | RTL_SLICE_OPERATOR) &&
                                   !(slice->flags & (RTL_SLICE_INSTANT | RTL_SLICE_ASYNC)));
}

static uint32_t own_line(struct flattening *flattening, rtl_str name)
{
    struct rtl_trace *trace = flattening->trace;
    uint64_t *known = rtl_map_at(&flattening->lines, name);
    trace->out_of_memory |= !known;
    if (known && !*known) {
        const uint32_t location = rtl_add_named_location(trace, name);
        *known = 1 + (trace->locations.items[location].is_own ? (uint64_t)location : 0);
    }
    return known ? (uint32_t)(*known - 1) : 0;
}

static struct label label_within(struct flattening *flattening, struct label label,
                                 const struct rtl_slice *slice)
{
    const uint32_t line = slice->flags & RTL_SLICE_FRAME ? own_line(flattening, slice->name) : 0;
    label.doing.line = line ? line : label.doing.line;
    if (!(slice->flags & RTL_SLICE_OPERATOR)) {
        label.doing.range = slice->name;
    } else if (!label.doing.operator_name || label.is_wrapper) {
        label.doing.operator_name = slice->name;
        label.is_wrapper = rtl_span_starts(
            rtl_span_of(rtl_trace_text(flattening->trace, slice->name)), "autograd::engine::");
    }
    return label;
}

static void add_stretch(struct flattening *flattening, const struct rtl_nested *open,
                        int64_t end_ns)
{
    const struct label *label = &flattening->labels[open - flattening->nesting.slices.items];
    if (end_ns > flattening->done_ns && label->is_chosen)
        flattening->trace->out_of_memory |= !RTL_PUSH(
            flattening->stretches,
            (struct rtl_stretch){flattening->done_ns, end_ns, open->slice->thread, label->doing});
    flattening->done_ns = RTL_MAX(flattening->done_ns, end_ns);
}

bool rtl_find_doings(struct rtl_trace *trace, const struct rtl_map *names,
                     struct rtl_stretches *stretches, struct rtl_error *err)
{
    struct flattening flattening = {trace, .stretches = stretches};
    const bool ok = rtl_nesting_build(&flattening.nesting, trace, is_activity, err) &&
                    ((flattening.labels =
                          calloc(flattening.nesting.slices.count + 1, sizeof *flattening.labels)) ||
                     rtl_fail_memory(err));
    const struct rtl_nested *all = flattening.nesting.slices.items, *open = NULL;
    for (size_t i = 0; ok && i <= flattening.nesting.slices.count; i++) {
        const struct rtl_nested *next = i < flattening.nesting.slices.count ? &all[i] : NULL;
        for (; open && (!next || open != next->outer); open = open->outer)
            add_stretch(&flattening, open, open->slice->end_ns);
        if (!next)
            break;
        if (open)
            add_stretch(&flattening, open, next->slice->start_ns);
        struct label *label = &flattening.labels[i];
        *label =
            label_within(&flattening, open ? flattening.labels[open - all] : *label, next->slice);
        label->is_chosen |= !names || rtl_map_get(names, next->slice->name);
        flattening.done_ns = next->slice->start_ns;
        open = next;
    }
    rtl_nesting_free(&flattening.nesting);
    rtl_map_free(&flattening.lines);
    free(flattening.labels);
    return ok && (!trace->out_of_memory || rtl_fail_memory(err));
}

struct rtl_stretch rtl_next_stretch(const struct rtl_stretches *stretches, uint32_t thread,
                                    int64_t *start_ns, int64_t end_ns)
{
    size_t first = 0;
    for (size_t end = stretches->count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        const struct rtl_stretch *each = &stretches->items[middle];
        if (each->thread != thread ? each->thread < thread : each->end_ns <= *start_ns)
            first = middle + 1;
        else
            end = middle;
    }
    const struct rtl_stretch *next =
        first < stretches->count && stretches->items[first].thread == thread
            ? &stretches->items[first]
            : NULL;
    const bool is_within = next && next->start_ns <= *start_ns;
    const struct rtl_stretch part = {
        *start_ns, !next ? end_ns : RTL_MIN(end_ns, is_within ? next->end_ns : next->start_ns),
        thread, is_within ? next->doing : (struct rtl_doing){0}};
    *start_ns = part.end_ns;
    return part;
}
