/* Opens the trace that a user names, cut down as they ask, and passes on what was wrong in it. */
#include "inputs/trace.h"

#include "read/read.h"

#include <inttypes.h>

bool rtl_open_selected(const char *path, unsigned unwanted,
                       const struct rtl_selection_options *selection, struct rtl_trace **trace,
                       struct rtl_error *err)
{
    /* Times count from the first event, of whatever kind, and any may mark a step. */
    if (selection && (selection->step_marker || selection->start_ns != RTL_UNKNOWN ||
                      selection->end_ns != RTL_UNKNOWN))
        unwanted = 0;
    return rtl_trace_read_without(path, unwanted, trace, err) &&
           (!selection || rtl_selection_apply(*trace, selection, err));
}

void rtl_pass_on_warnings(const struct rtl_trace *trace, struct rtl_book *book)
{
    for (size_t i = 0; trace && i < trace->warnings.count; i++)
        rtl_book_warn(book, "%s: warning: %s", trace->path,
                      rtl_trace_text(trace, trace->warnings.items[i]));
}

void rtl_pass_on_flaws(const struct rtl_trace *trace, struct rtl_book *book)
{
    for (size_t i = 0; i < trace->flaws.count; i++) {
        const struct rtl_flaw_count *each = &trace->flaws.items[i];
        rtl_book_aside(book, "%s: warning: %s %" PRId64 " %s", trace->path,
                       each->flaw->dropped ? "dropped" : "repaired", each->count,
                       each->flaw->description);
    }
}
