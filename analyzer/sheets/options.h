/* What sheets can be asked for, and the options for it, spelled as TraceLens spells them. */
#ifndef RTL_SHEETS_OPTIONS_H
#define RTL_SHEETS_OPTIONS_H

#include "options/options.h"
#include "sheets/collectives/collectives.h"
#include "sheets/pytorch/options.h"

enum rtl_kernel_baseline { RTL_BASELINE_TOTAL, RTL_BASELINE_COMPUTE };
enum rtl_kernel_grouping { RTL_GROUP_BY_CONFIG, RTL_GROUP_BY_NAME };
enum rtl_call_grouping { RTL_CALLS_BY_STREAM = 1 << 0, RTL_CALLS_BY_OPERATION = 1 << 1 };

/* A limit that is RTL_UNKNOWN is no limit. */
struct rtl_kernel_options {
    bool no_summary, details, short_study;
    int64_t most_details, short_limit_ns, histogram_bins;
};

struct rtl_activity_options {
    bool merge_names, no_kernel_summary, no_call_summary, with_collectives;
    int baseline, kernel_grouping, call_grouping; /* the enums above */
    int64_t shortest_ns, lowest_tid, highest_tid;
    int64_t most_xla, kernels_to_show, calls_to_show;
};

struct rtl_whatif_options {
    struct rtl_texts faster, waits;
    bool graph, overlap, no_straggler;
    double bandwidth; /* or NAN */
    const char *gpu;
};

struct rtl_launch_options {
    const char *exclude; /* a pattern of kernel names; may be NULL or empty */
    bool every_op, every_call;
};

struct rtl_sheet_options {
    struct rtl_kernel_options kernels;
    struct rtl_activity_options activity;
    struct rtl_launch_options launches;
    struct rtl_pytorch_options pytorch;
    struct rtl_texts
        keywords; /* of which an XLA kernel's metadata must have one, if there are any */
    struct rtl_whatif_options whatif;
    bool lists_path; /* each part of the critical path */
    bool charts;     /* add what a page draws */
    bool is_served;  /* but no timeline, which `rtl view` has for itself */
    bool compat;     /* give TraceLens's sheets and no others, empty if need be */
};

extern const struct rtl_option rtl_kernel_option_rows[], rtl_short_kernel_option_rows[],
    rtl_activity_option_rows[], rtl_launch_option_rows[];

/* Groups for a struct that begins with a struct rtl_sheet_options. */
#define RTL_SHEET_OPTIONS(rows, part)                  \
    {                                                  \
        rows, offsetof(struct rtl_sheet_options, part) \
    }
#define RTL_KERNEL_OPTIONS RTL_SHEET_OPTIONS(rtl_kernel_option_rows, kernels)
#define RTL_SHORT_KERNEL_OPTIONS RTL_SHEET_OPTIONS(rtl_short_kernel_option_rows, kernels)
#define RTL_ACTIVITY_OPTIONS RTL_SHEET_OPTIONS(rtl_activity_option_rows, activity)
#define RTL_LAUNCH_OPTIONS RTL_SHEET_OPTIONS(rtl_launch_option_rows, launches)
#define RTL_PEAK_OPTIONS RTL_SHEET_OPTIONS(rtl_peak_option_rows, pytorch)
#define RTL_PYTORCH_OPTIONS RTL_SHEET_OPTIONS(rtl_pytorch_option_rows, pytorch), RTL_PEAK_OPTIONS
#define RTL_CAPTURE_OPTION RTL_SHEET_OPTIONS(rtl_capture_option_rows, pytorch)
#define RTL_CAPTURE_OPTIONS \
    RTL_CAPTURE_OPTION, RTL_SHEET_OPTIONS(rtl_other_capture_option_rows, pytorch)
#define RTL_INFERENCE_OPTIONS \
    RTL_SHEET_OPTIONS(rtl_module_option_rows, pytorch), RTL_CAPTURE_OPTIONS

/* Fails for options that are wrong whatever the trace. It opens no file. */
bool rtl_sheet_options_check(const struct rtl_sheet_options *options, struct rtl_error *err);

#endif
