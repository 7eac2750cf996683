/* The options that cut a trace down. */
#include "inputs/selection.h"

#include "analysis/attribution/ranges.h"
#include "analysis/steps/steps.h"
#include "model/selection.h"
#include "text/pattern.h"
#include <stdlib.h>
#include <string.h>

#define FIELD(name) offsetof(struct rtl_selection_options, name)

const struct rtl_option rtl_selection_option_rows[] = {
    {.name = "start",
     .type = RTL_OPTION_TIME,
     .offset = FIELD(start_ns),
     .help = "leave out what ends before this time, counted from the first event: 1.5s, 250ms"},
    {.name = "end",
     .type = RTL_OPTION_TIME,
     .offset = FIELD(end_ns),
     .help = "leave out what starts after this time"},
    {.name = "steps",
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(steps),
     .value = "RANGE",
     .help = "keep these steps, counted from 0: 7, or 100:110, which is ten"},
    RTL_STEP_MARKER_OPTION(FIELD(step_marker)),
    {.name = "range",
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(range),
     .value = "REGEX",
     .help = "keep what was launched under a marker range whose name matches"},
    {.name = "gpu",
     .type = RTL_OPTION_NUMBERS,
     .offset = FIELD(gpus),
     .help = "keep the work of these GPUs only: 0,2-3"},
    {.name = "kernel",
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(kernel),
     .value = "REGEX",
     .help = "of the GPU work, keep only kernels whose demangled name matches"},
    {0},
};

bool rtl_selection_is_given(const struct rtl_selection_options *selection)
{
    return selection->start_ns != RTL_UNKNOWN || selection->end_ns != RTL_UNKNOWN ||
           selection->gpus.count || selection->kernel || selection->steps ||
           selection->step_marker || selection->range;
}

static const char *take_index(const char *text, size_t *index)
{
    size_t digits = strspn(text, "0123456789");
    if (digits)
        *index = strtoull(text, NULL, 10);
    return text + digits;
}

bool rtl_parse_range(const char *option, const char *text, size_t *first, size_t *end,
                     struct rtl_error *err)
{
    *first = 0;
    *end = SIZE_MAX;
    if (strcmp(text, "all") == 0)
        return true;
    const char *rest = take_index(text, first);
    if (*rest == ':')
        rest = take_index(rest + 1, end);
    else
        *end = *first + 1;
    return (*text && !*rest && *first < *end) ||
           rtl_fail(err, "%s: '%.60s' is no range; write all, 7, or 10:20 for 10 to 19", option,
                    text);
}

bool rtl_selection_options_check(const struct rtl_selection_options *selection,
                                 struct rtl_error *err)
{
    size_t first, end;
    if (selection->steps && !rtl_parse_range("--steps", selection->steps, &first, &end, err))
        return false;
    if (selection->steps &&
        (selection->start_ns != RTL_UNKNOWN || selection->end_ns != RTL_UNKNOWN))
        return rtl_fail(err, "--steps and --start or --end both choose a time; drop one");
    if (selection->end_ns != RTL_UNKNOWN && selection->end_ns <= RTL_MAX(selection->start_ns, 0))
        return rtl_fail(err, "--end must be later than --start");
    return rtl_pattern_check("--kernel", selection->kernel, err) &&
           rtl_pattern_check("--range", selection->range, err) &&
           rtl_pattern_check("--step-marker", selection->step_marker, err);
}

bool rtl_selection_apply(struct rtl_trace *trace, const struct rtl_selection_options *selection,
                         struct rtl_error *err)
{
    struct rtl_filter filter = {selection->start_ns,     selection->end_ns, selection->gpus.items,
                                selection->gpus.count,   selection->kernel, false,
                                selection->range != NULL};
    size_t first, end;
    trace->step_marker = rtl_trace_string(trace, selection->step_marker);
    if (selection->steps && !(rtl_parse_range("--steps", selection->steps, &first, &end, err) &&
                              rtl_keep_steps(trace, first, end, &filter, err)))
        return false;
    return rtl_trace_select(trace, &filter, err) &&
           (!selection->range || rtl_keep_ranges(trace, selection->range, err));
}
