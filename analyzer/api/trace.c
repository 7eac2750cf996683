/* The public functions of rtl/trace.h. */
#include "rtl/trace.h"

#include "analysis/counts.h"
#include "api/api.h"
#include "inputs/trace.h"
#include "model/coverage.h"

struct rtl_trace *rtl_open_part(const char *path, const char *const *words)
{
    struct rtl_selection_options selection = {0};
    const struct rtl_options options = {"rtl summary",
                                        {{RTL_GROUPS({rtl_selection_option_rows, 0}), &selection}}};
    struct rtl_error *err = rtl_api_error();
    struct rtl_trace *trace = NULL;
    locale_t previous = rtl_api_enter();
    bool ok = (path || rtl_fail(err, "rtl_open: the path is NULL")) &&
              rtl_options_set_defaults(&options, err);
    while (ok && words && *words)
        ok = rtl_is_option(*words) ? rtl_options_take(&options, &words, NULL, err)
                                   : rtl_fail(err, "'%s' is not an option", *words);
    if (!ok || !rtl_selection_options_check(&selection, err) ||
        !rtl_open_selected(path, 0, &selection, &trace, err)) {
        rtl_trace_destroy(trace);
        trace = NULL;
    }
    rtl_options_release(&options);
    rtl_api_leave(previous);
    return trace;
}

struct rtl_trace *rtl_open(const char *path)
{
    return rtl_open_part(path, NULL);
}

void rtl_close(struct rtl_trace *trace)
{
    rtl_trace_destroy(trace);
}

const char *rtl_format(const struct rtl_trace *trace)
{
    return trace ? trace->format : "";
}

const char *rtl_warning(const struct rtl_trace *trace, size_t index)
{
    if (!trace || index >= trace->warnings.count)
        return NULL;
    return rtl_trace_text(trace, trace->warnings.items[index]);
}

bool rtl_read_totals(struct rtl_trace *trace, struct rtl_totals *totals, size_t size)
{
    if (!RTL_API_GIVEN(trace && totals))
        return false;
    struct rtl_event_counts counts;
    struct rtl_coverage coverage = {0};
    locale_t previous = rtl_api_enter();
    bool ok = rtl_count_events(trace, &counts, rtl_api_error()) &&
              rtl_coverage_of(trace, counts.kernels, &coverage, rtl_api_error());
    rtl_api_leave(previous);
    rtl_coverage_free(&coverage);
    if (!ok)
        return false;
    const struct rtl_totals known = {
        .kernels = counts.kernels,
        .kernel_ns = counts.kernel_ns,
        .untimed_kernels = coverage.untimed,
        .copies = counts.copies,
        .api_calls = counts.calls,
        .markers = counts.markers,
        .gpus = counts.gpus,
        .duration_ns = counts.end_ns - counts.start_ns,
    };
    rtl_api_give(totals, size, &known, sizeof known);
    return true;
}
