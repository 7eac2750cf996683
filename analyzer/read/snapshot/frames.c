/* A snapshot's stacks. Frames and their lists are shared, so each notes what it has become. */
#include "model/locations.h"
#include "read/common/words.h"
#include "read/snapshot/snapshot.h"

/* Of native frames only the operators count: PyTorch names the rest by the nearest export. */
static uint32_t location_of(struct rtl_trace *trace, const struct rtl_pickled *frame)
{
    const struct rtl_span file = rtl_pickled_text(frame, "filename");
    struct rtl_span name = rtl_pickled_text(frame, "name");
    const int64_t line = rtl_pickled_integer(frame, "line", 0);
    if (rtl_span_ends(file, ".py") || rtl_span_starts(file, "<"))
        return rtl_add_location(
            trace, (struct rtl_location){.function = rtl_trace_intern_span(trace, name),
                                         .file = rtl_trace_intern_span(trace, file),
                                         .line = (uint32_t)RTL_MAX(line, 0),
                                         .language = RTL_PYTHON});
    const uint32_t location =
        rtl_add_location(trace, (struct rtl_location){.function = rtl_trace_intern_span(
                                                          trace, rtl_span_take_until(&name, '(')),
                                                      .language = RTL_NATIVE});
    return trace->locations.items[location].operator_name ? location : 0;
}

uint32_t snapshot_site_of(struct rtl_trace *trace, const struct rtl_pickled *record)
{
    /* Before PyTorch 2.1, a block has them in its history. */
    const struct rtl_pickled *history = rtl_pickled_at(record, "history", RTL_PICKLED_LIST);
    struct rtl_pickled *frames = rtl_pickled_at(
        rtl_pickled_count(history) ? *history->list.items : record, "frames", RTL_PICKLED_LIST);
    if (!frames || frames->note)
        return frames && frames->note - 1 < trace->sites.count ? frames->note - 1 : 0;
    uint32_t caller = 0;
    for (size_t i = frames->list.count; i--;) {
        struct rtl_pickled *frame = frames->list.items[i];
        if (frame->type == RTL_PICKLED_DICT && !frame->note)
            frame->note = 1 + location_of(trace, frame);
        const uint32_t location = frame->type == RTL_PICKLED_DICT ? frame->note - 1 : 0;
        /* An operator is there once for each key that it is dispatched by. */
        if (location && location < trace->locations.count &&
            !(trace->locations.items[location].operator_name &&
              trace->locations.items[location].name == rtl_frame_location(trace, caller)->name))
            caller = rtl_trace_frame(trace, location, caller);
    }
    frames->note = 1 + rtl_trace_site(trace, &(struct rtl_site){.frame = caller});
    return frames->note - 1;
}
