/* The options that cut a trace down. */
#ifndef RTL_INPUTS_SELECTION_H
#define RTL_INPUTS_SELECTION_H

#include "model/trace.h"
#include "options/options.h"

struct rtl_selection_options {
    int64_t start_ns, end_ns;
    struct rtl_numbers gpus;
    const char *kernel, *steps, *step_marker, *range;
};

#define RTL_STEP_MARKER_OPTION(at)                                                         \
    {                                                                                      \
        .name = "step-marker", .type = RTL_OPTION_TEXT, .offset = (at), .value = "REGEX",  \
        .help = "a step begins at each range, operator, call or kernel whose name matches" \
    }

extern const struct rtl_option rtl_selection_option_rows[];

bool rtl_selection_is_given(const struct rtl_selection_options *selection);
/* Before the trace is read, which may take long. */
bool rtl_selection_options_check(const struct rtl_selection_options *selection,
                                 struct rtl_error *err);
bool rtl_selection_apply(struct rtl_trace *trace, const struct rtl_selection_options *selection,
                         struct rtl_error *err);

/* "all", "7", "10:20", "10:" or ":20", as [first, end). */
bool rtl_parse_range(const char *option, const char *text, size_t *first, size_t *end,
                     struct rtl_error *err);

#endif
