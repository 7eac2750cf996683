/* Folded stacks, "frame;frame;kernel NS", which flame graphs are drawn from. */
#include "export/export.h"
#include "export/profile.h"
#include "io/output.h"
#include "text/escape.h"
#include "text/number.h"

struct folding {
    struct rtl_trace *trace;
    struct rtl_output out;
    struct rtl_arena arena;
    RTL_ARRAY(uint32_t) frames;
};

static bool put_stack(struct folding *folding, uint32_t frame)
{
    const struct rtl_trace *trace = folding->trace;
    for (; frame; frame = trace->frames.items[frame].caller)
        if (!RTL_PUSH(&folding->frames, frame))
            return false;
    while (folding->frames.count) {
        frame = folding->frames.items[--folding->frames.count];
        const char *name = rtl_printable(
            &folding->arena, rtl_trace_text(trace, rtl_frame_location(trace, frame)->name));
        if (!name)
            return false;
        /* The format has no way to escape one. */
        for (; *name; name++)
            rtl_output_char(&folding->out, (char)(*name == ';' ? ',' : *name));
        rtl_output_char(&folding->out, folding->frames.count ? ';' : ' ');
    }
    return true;
}

static bool write_folded(struct rtl_trace *trace, const struct rtl_export_options *options,
                         struct rtl_error *err)
{
    struct rtl_profile profile = {0};
    struct folding folding = {.trace = trace};
    bool ok = rtl_profile_of(trace, &profile, err) &&
              rtl_output_open(&folding.out, options->path, trace->path, err);
    for (size_t i = 0; ok && i < profile.count; i++) {
        ok = put_stack(&folding, profile.items[i].frame) || rtl_fail_memory(err);
        rtl_output_int(&folding.out, profile.items[i].total_ns);
        rtl_output_char(&folding.out, '\n');
    }
    ok = ok && rtl_output_commit(&folding.out, err);
    rtl_output_discard(&folding.out);
    rtl_arena_free(&folding.arena);
    free(folding.frames.items);
    free(profile.items);
    return ok;
}

/* The format has no place for a mark of ours, so the name that we give it stands for one. */
static enum rtl_existing classify_folded(const struct rtl_found_file *found,
                                         const struct rtl_file_kind *kind)
{
    struct rtl_span rest = found->head;
    bool has_stack = false;
    while (rest.size && memchr(rest.data, '\n', rest.size)) {
        const struct rtl_span line = rtl_span_take_until(&rest, '\n');
        const char *space = line.size ? memrchr(line.data, ' ', line.size) : NULL;
        int64_t weight;
        if (!space ||
            !rtl_parse_integer(rtl_span_between(space + 1, line.data + line.size), &weight))
            return RTL_OTHER_FILE;
        has_stack |= rtl_span_has(line, ";");
    }
    return !has_stack                                  ? RTL_OTHER_FILE
           : rtl_has_suffix(found->path, kind->ending) ? RTL_OUR_FILE
                                                       : RTL_SAME_KIND;
}

const struct rtl_exporter rtl_exporter_folded = {
    .name = "folded",
    .description = "GPU nanoseconds by call stack, for flame graphs",
    .extensions = {".gpu.folded", ".folded"},
    .has_no_arrows = true,
    .kind = {"a list of folded stacks", ".gpu.folded", .classify = classify_folded},
    .write = write_folded,
};
