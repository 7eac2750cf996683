/* Gives ops their stacks in a trace that has its frames as slices, as PyTorch's has. */
#include "model/stacks.h"

#include "base/span.h"
#include "model/fields.h"
#include "model/links.h"
#include "model/locations.h"
#include "model/nesting.h"

struct rtl_stack_finder {
    struct rtl_trace *trace;
    struct rtl_nesting nesting;
    uint32_t *frames;         /* by place in `nesting`; 0 until an op needs it */
    struct rtl_map locations; /* by name */
    RTL_ARRAY(const struct rtl_nested *) path;
};

static bool is_in_stack(const struct rtl_slice *slice)
{
    return slice->flags & (RTL_SLICE_FRAME | RTL_SLICE_OPERATOR) &&
           !(slice->flags & (RTL_SLICE_INSTANT | RTL_SLICE_ASYNC));
}

static uint32_t add_frame(struct rtl_stack_finder *finder, rtl_str name, bool is_operator,
                          uint32_t caller)
{
    struct rtl_trace *trace = finder->trace;
    uint64_t *location = rtl_map_at(&finder->locations, name);
    trace->out_of_memory |= !location;
    if (location && !*location)
        *location =
            is_operator
                ? rtl_add_location(trace, (struct rtl_location){name, name, .operator_name = name})
                : rtl_add_named_location(trace, name);
    return location ? rtl_trace_frame(trace, (uint32_t)*location, caller) : 0;
}

/* The text has the innermost first, with ";" between them. */
static uint32_t add_callers(struct rtl_stack_finder *finder, const char *text)
{
    uint32_t frame = 0;
    for (const char *end = text ? text + strlen(text) : NULL; end > text;) {
        const char *mark = memrchr(text, ';', (size_t)(end - text)),
                   *start = mark ? mark + 1 : text;
        if (start < end)
            frame = add_frame(finder, rtl_trace_intern(finder->trace, start, (size_t)(end - start)),
                              false, frame);
        end = mark ? mark : text;
    }
    return frame;
}

static uint32_t frame_of(struct rtl_stack_finder *finder, const struct rtl_nested *nested)
{
    const struct rtl_nested *first = finder->nesting.slices.items;
    for (; nested && !finder->frames[nested - first]; nested = nested->outer)
        finder->trace->out_of_memory |= !RTL_PUSH(&finder->path, nested);
    uint32_t frame = nested ? finder->frames[nested - first] : 0;
    while (finder->path.count) {
        nested = finder->path.items[--finder->path.count];
        const struct rtl_slice *slice = nested->slice;
        const uint32_t callers =
            rtl_charged_frame(finder->trace, frame, false)
                ? 0
                : add_callers(finder, rtl_text_field(rtl_slice_fields(finder->trace, slice),
                                                     RTL_MEANS_CALLERS));
        frame = finder->frames[nested - first] = add_frame(
            finder, slice->name, slice->flags & RTL_SLICE_OPERATOR, callers ? callers : frame);
    }
    return frame;
}

struct rtl_stack_finder *rtl_stack_finder_create(struct rtl_trace *trace)
{
    struct rtl_stack_finder *finder = calloc(1, sizeof *finder);
    if (finder && rtl_nesting_build(&finder->nesting, trace, is_in_stack, &(struct rtl_error){0}) &&
        (finder->frames = calloc(finder->nesting.slices.count + 1, sizeof *finder->frames))) {
        finder->trace = trace;
        return finder;
    }
    rtl_stack_finder_destroy(finder);
    return NULL;
}

void rtl_stack_finder_destroy(struct rtl_stack_finder *finder)
{
    if (!finder)
        return;
    rtl_nesting_free(&finder->nesting);
    rtl_map_free(&finder->locations);
    free(finder->frames);
    free(finder->path.items);
    free(finder);
}

uint32_t rtl_stack_at(struct rtl_stack_finder *finder, uint32_t thread, int64_t time_ns)
{
    return frame_of(finder, rtl_nesting_find(&finder->nesting, thread, time_ns, time_ns));
}

bool rtl_find_stacks(struct rtl_trace *trace, struct rtl_error *err)
{
    if (trace->source)
        return true;
    struct rtl_stack_finder *finder = NULL;
    const bool ok = rtl_link_launches(trace, err) &&
                    ((finder = rtl_stack_finder_create(trace)) || rtl_fail_memory(err));
    for (size_t i = 0; ok && i < trace->ops.count; i++) {
        struct rtl_op *op = &trace->ops.items[i];
        if (!op->site && op->flags & RTL_OP_HAS_LAUNCH)
            op->site = rtl_trace_site(
                trace,
                &(struct rtl_site){.frame = rtl_stack_at(finder, op->thread, op->launch_ns)});
    }
    rtl_stack_finder_destroy(finder);
    return ok && (!trace->out_of_memory || rtl_fail_memory(err));
}

bool rtl_fail_without_stacks(const struct rtl_trace *trace, struct rtl_error *err)
{
    return rtl_fail(err,
                    "%s: has no call stacks for its GPU work; record with `rtl trace --stacks`, or "
                    "with PyTorch's with_stack=True",
                    trace->path);
}
