/* Gives ops their stacks in a trace that has its frames as slices, as PyTorch's has. */
#include "model/stacks.h"

#include "base/span.h"
#include "model/fields.h"
#include "model/links.h"
#include "model/locations.h"
#include "model/nesting.h"

struct finding {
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

static uint32_t add_frame(struct finding *finding, rtl_str name, bool is_operator, uint32_t caller)
{
    struct rtl_trace *trace = finding->trace;
    uint64_t *location = rtl_map_at(&finding->locations, name);
    trace->out_of_memory |= !location;
    if (location && !*location)
        *location =
            is_operator
                ? rtl_add_location(trace, (struct rtl_location){name, name, .operator_name = name})
                : rtl_add_named_location(trace, name);
    return location ? rtl_trace_frame(trace, (uint32_t)*location, caller) : 0;
}

/* The text has the innermost first, with ";" between them. */
static uint32_t add_callers(struct finding *finding, const char *text)
{
    uint32_t frame = 0;
    for (const char *end = text ? text + strlen(text) : NULL; end > text;) {
        const char *mark = memrchr(text, ';', (size_t)(end - text)),
                   *start = mark ? mark + 1 : text;
        if (start < end)
            frame =
                add_frame(finding, rtl_trace_intern(finding->trace, start, (size_t)(end - start)),
                          false, frame);
        end = mark ? mark : text;
    }
    return frame;
}

static uint32_t frame_of(struct finding *finding, const struct rtl_nested *nested)
{
    const struct rtl_nested *first = finding->nesting.slices.items;
    for (; nested && !finding->frames[nested - first]; nested = nested->outer)
        finding->trace->out_of_memory |= !RTL_PUSH(&finding->path, nested);
    uint32_t frame = nested ? finding->frames[nested - first] : 0;
    while (finding->path.count) {
        nested = finding->path.items[--finding->path.count];
        const struct rtl_slice *slice = nested->slice;
        const uint32_t callers =
            rtl_charged_frame(finding->trace, frame, false)
                ? 0
                : add_callers(finding, rtl_text_field(rtl_slice_fields(finding->trace, slice),
                                                      RTL_MEANS_CALLERS));
        frame = finding->frames[nested - first] = add_frame(
            finding, slice->name, slice->flags & RTL_SLICE_OPERATOR, callers ? callers : frame);
    }
    return frame;
}

bool rtl_find_stacks(struct rtl_trace *trace, struct rtl_error *err)
{
    if (trace->source)
        return true;
    struct finding finding = {.trace = trace};
    const bool ok =
        rtl_link_launches(trace, err) &&
        rtl_nesting_build(&finding.nesting, trace, is_in_stack, err) &&
        ((finding.frames = calloc(finding.nesting.slices.count + 1, sizeof *finding.frames)) ||
         rtl_fail_memory(err));
    for (size_t i = 0; ok && i < trace->ops.count; i++) {
        struct rtl_op *op = &trace->ops.items[i];
        if (op->site || !(op->flags & RTL_OP_HAS_LAUNCH))
            continue;
        const struct rtl_site site = {
            .frame = frame_of(&finding, rtl_nesting_find(&finding.nesting, op->thread,
                                                         op->launch_ns, op->launch_ns))};
        op->site = rtl_trace_site(trace, &site);
    }
    rtl_nesting_free(&finding.nesting);
    rtl_map_free(&finding.locations);
    free(finding.frames);
    free(finding.path.items);
    return ok && (!trace->out_of_memory || rtl_fail_memory(err));
}

bool rtl_fail_without_stacks(const struct rtl_trace *trace, struct rtl_error *err)
{
    return rtl_fail(err,
                    "%s: has no call stacks for its GPU work; record with `rtl trace --stacks`, or "
                    "with PyTorch's with_stack=True",
                    trace->path);
}
