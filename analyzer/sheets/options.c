/* What sheets can be asked for, and the options for it, spelled as TraceLens spells them. */
#include "sheets/options.h"

#include "text/pattern.h"

#define KERNELS(name) offsetof(struct rtl_kernel_options, name)
#define ACTIVITY(name) offsetof(struct rtl_activity_options, name)
#define LAUNCHES(name) offsetof(struct rtl_launch_options, name)

const struct rtl_option rtl_kernel_option_rows[] = {
    {.name = "disable-kernel-summary",
     .type = RTL_OPTION_FLAG,
     .offset = KERNELS(no_summary),
     .help = "leave out kernel_summary and kernel_summary_by_category"},
    {.name = "kernel-details",
     .type = RTL_OPTION_FLAG,
     .offset = KERNELS(details),
     .help = "list every dispatch, with its grid and workgroup"},
    {.name = "topk-kernels",
     .type = RTL_OPTION_COUNT,
     .offset = KERNELS(most_details),
     .least = 1,
     .help = "list only the N longest dispatches"},
    {0},
};

const struct rtl_option rtl_short_kernel_option_rows[] = {
    {.name = "short-kernel-study",
     .type = RTL_OPTION_FLAG,
     .offset = KERNELS(short_study),
     .help = "add a table and a histogram of short kernels"},
    {.name = "short-kernel-threshold-us",
     .type = RTL_OPTION_MICROS,
     .offset = KERNELS(short_limit_ns),
     .fallback = "10",
     .help = "a kernel under this many microseconds is short"},
    {.name = "short-kernel-histogram-bins",
     .type = RTL_OPTION_COUNT,
     .offset = KERNELS(histogram_bins),
     .least = 1,
     .most = 1000000,
     .fallback = "100",
     .help = "bins in the histogram"},
    {0},
};

/* In the order of their enums. */
static const char *const baselines[] = {"total", "compute", NULL};
static const char *const kernel_groupings[] = {"config", "name", NULL};
static const char *const call_groupings[] = {"name", "name+stream", "name+op", "name+stream+op",
                                             NULL};

const struct rtl_option rtl_activity_option_rows[] = {
    {.name = "merge-kernels",
     .type = RTL_OPTION_FLAG,
     .offset = ACTIVITY(merge_names),
     .help = "merge kernels whose names differ only in digits"},
    {.name = "min-event-ns",
     .type = RTL_OPTION_COUNT,
     .offset = ACTIVITY(shortest_ns),
     .fallback = "5000",
     .help = "leave shorter kernels and calls out of the activity sheets, except xla_top"},
    {.name = "min-tid",
     .type = RTL_OPTION_COUNT,
     .offset = ACTIVITY(lowest_tid),
     .least = -INT64_MAX,
     .help = "leave out threads with a lower id"},
    {.name = "max-tid",
     .type = RTL_OPTION_COUNT,
     .offset = ACTIVITY(highest_tid),
     .least = -INT64_MAX,
     .help = "leave out threads with a higher id"},
    {.name = "no-kernel-summary",
     .type = RTL_OPTION_FLAG,
     .offset = ACTIVITY(no_kernel_summary),
     .help = "leave out the summary of kernels by configuration"},
    {.name = "kernel-summary-include-rccl",
     .type = RTL_OPTION_FLAG,
     .offset = ACTIVITY(with_collectives),
     .help = "list collectives in that summary too"},
    {.name = "kernel-summary-baseline",
     .type = RTL_OPTION_CHOICE,
     .offset = ACTIVITY(baseline),
     .choices = baselines,
     .fallback = "total",
     .help = "take its percentages of kernel time with or without collectives"},
    {.name = "kernel-summary-group",
     .type = RTL_OPTION_CHOICE,
     .offset = ACTIVITY(kernel_grouping),
     .choices = kernel_groupings,
     .fallback = "config",
     .help = "give it a row for each name and launch configuration, or for each name"},
    {.name = "kernel-summary-top",
     .type = RTL_OPTION_COUNT,
     .offset = ACTIVITY(kernels_to_show),
     .fallback = "200",
     .help = "its rows in Markdown; 0 is all"},
    {.name = "no-hip-summary",
     .type = RTL_OPTION_FLAG,
     .offset = ACTIVITY(no_call_summary),
     .help = "leave out hip_summary"},
    {.name = "hip-summary-group",
     .type = RTL_OPTION_CHOICE,
     .offset = ACTIVITY(call_grouping),
     .choices = call_groupings,
     .fallback = "name",
     .help = "what tells its rows apart"},
    {.name = "hip-summary-top",
     .type = RTL_OPTION_COUNT,
     .offset = ACTIVITY(calls_to_show),
     .fallback = "200",
     .help = "its rows in Markdown; 0 is all"},
    {.name = "top-xla",
     .type = RTL_OPTION_COUNT,
     .offset = ACTIVITY(most_xla),
     .fallback = "30",
     .help = "rows in xla_top"},
    {0},
};

const struct rtl_option rtl_launch_option_rows[] = {
    {.name = "exclude-kernel-regex",
     .type = RTL_OPTION_TEXT,
     .offset = LAUNCHES(exclude),
     .value = "REGEX",
     .fallback = "\\bredzone_checker_kernel\\b",
     .help = "leave these kernels out of api_kernel_summary"},
    {.name = "allow-multi-kernel-per-api",
     .type = RTL_OPTION_FLAG,
     .offset = LAUNCHES(every_op),
     .help = "pair a call with each kernel that it launched, not only the first"},
    {.name = "include-nonlaunch-apis",
     .type = RTL_OPTION_FLAG,
     .offset = LAUNCHES(every_call),
     .help = "list every call, not only launches"},
    {0},
};

bool rtl_sheet_options_check(const struct rtl_sheet_options *options, struct rtl_error *err)
{
    return rtl_pattern_check("--exclude-kernel-regex", options->launches.exclude, err) &&
           rtl_pytorch_options_check(&options->pytorch, err);
}
