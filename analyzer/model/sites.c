/* Where work came from: call stacks, and the calls of math libraries. */
#include "model/trace.h"

#include <stdio.h>

extern const char rtl_aten_names[];

enum { MOST_SHOWN_FRAMES = 32 };

const char *const rtl_language_names[RTL_LANGUAGES] = {"", "native", "python"};

const struct rtl_location *rtl_frame_location(const struct rtl_trace *trace, uint32_t frame)
{
    return &trace->locations.items[trace->frames.items[frame].location];
}

static uint32_t first_that(const struct rtl_trace *trace, uint32_t frame,
                           bool (*fits)(const struct rtl_location *location))
{
    while (frame && !fits(rtl_frame_location(trace, frame)))
        frame = trace->frames.items[frame].caller;
    return frame;
}

static bool is_own(const struct rtl_location *location)
{
    return location->is_own;
}

static bool has_line(const struct rtl_location *location)
{
    return location->is_own || location->line;
}

static bool is_telling(const struct rtl_location *location)
{
    return location->is_own || location->operator_name || location->language != RTL_NATIVE;
}

uint32_t rtl_charged_frame(const struct rtl_trace *trace, uint32_t frame, bool with_packages)
{
    const uint32_t found = first_that(trace, frame, with_packages ? has_line : is_own);
    return found || !with_packages ? found : frame;
}

uint32_t rtl_telling_frame(const struct rtl_trace *trace, uint32_t frame)
{
    return first_that(trace, frame, is_telling);
}

rtl_str rtl_stack_text(struct rtl_trace *trace, uint32_t frame)
{
    const bool shows_all = !rtl_telling_frame(trace, frame);
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    for (int shown = 0; file && (frame = shows_all ? frame : rtl_telling_frame(trace, frame));
         shown++) {
        const bool is_cut = shown == MOST_SHOWN_FRAMES;
        fprintf(file, "%s%s", shown ? "\n" : "",
                is_cut ? "..." : rtl_trace_text(trace, rtl_frame_location(trace, frame)->name));
        frame = is_cut ? 0 : trace->frames.items[frame].caller;
    }
    trace->out_of_memory |= !file || fclose(file) != 0;
    const rtl_str id = text ? rtl_trace_intern(trace, text, size) : 0;
    free(text);
    return id;
}

rtl_str rtl_line_name(struct rtl_trace *trace, uint32_t index)
{
    const struct rtl_location *location = &trace->locations.items[index];
    return location->line
               ? rtl_trace_format(trace, "%s:%u in %s", rtl_trace_text(trace, location->file),
                                  location->line, rtl_trace_text(trace, location->function))
               : location->name;
}

rtl_str rtl_library_call_text(struct rtl_trace *trace, uint32_t index)
{
    const struct rtl_library_call *call = &trace->library_calls.items[index];
    return index ? rtl_trace_format(trace, "%s %s %s", rtl_trace_text(trace, call->function),
                                    rtl_trace_text(trace, call->dims),
                                    rtl_trace_text(trace, call->types))
                 : 0;
}

bool rtl_is_aten_name(const char *name, size_t size)
{
    char listed[80];
    size -= size && name[size - 1] == '_';
    if (!size || size + 3 > sizeof listed || memchr(name, ' ', size))
        return false;
    snprintf(listed, sizeof listed, " %.*s ", (int)size, name);
    return strstr(rtl_aten_names, listed) != NULL;
}
