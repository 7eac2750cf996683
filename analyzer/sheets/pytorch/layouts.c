/* The columns of the operator sheets, named and ordered as TraceLens has them. */
#include "sheets/pytorch/layouts.h"

#define FIELD(name, type, field, traits, description)                                    \
    {                                                                                    \
        {name, RTL_COL_##type, description}, RTL_FIELD_##field, RTL_MEASURE_BUSY, traits \
    }
#define TEXT(name, field, description) FIELD(name, TEXT, field, 0, description)

/* Each measure is its column type, its constant, the traits that it needs, and what it is. */
#define DIRECT_TIME US, BUSY, 0, "GPU time of the work that it launched itself"
#define SUBTREE_TIME US, SUBTREE, 0, "GPU time of all the work below it"
#define KERNEL_TIME US, BUSY, 0, "GPU time of a call; work that overlaps counts once"
#define HOST_TIME US, HOST, 0, "a call's time on the host"
#define GFLOPS REAL, GFLOPS, 0, "10^9 floating-point operations in a call"
#define MEGABYTES REAL, MEGABYTES, 0, "2^20 bytes that a call must read and write"
#define INTENSITY REAL, INTENSITY, 0, "operations for each byte"
#define BANDWIDTH REAL, BANDWIDTH, 0, "10^12 bytes a second of GPU time"
#define RATE REAL, RATE, 0, "10^12 operations a second of GPU time"
#define ROOFLINE REAL, ROOFLINE, RTL_WITH_ROOFLINE, "µs that a call takes at the GPU's peak rates"
#define OF_ROOFLINE PERCENT, OF_ROOFLINE, RTL_WITH_ROOFLINE, "that time's share of the GPU time"
#define SIMULATED REAL, SIMULATED, RTL_WITH_SIMULATION, "µs by rtl's tile-and-wave model"
#define SIMULATED_RATE REAL, SIMULATED_RATE, RTL_WITH_SIMULATION, "TFLOPS/s by that model"
#define SIMULATED_BANDWIDTH REAL, SIMULATED_BANDWIDTH, RTL_WITH_SIMULATION, "TB/s by that model"
#define OF_SIMULATED \
    PERCENT, OF_SIMULATED, RTL_WITH_SIMULATION, "that model's share of the GPU time"
#define OVERLAP FRACTION, OVERLAP, RTL_BY_OVERLAP, "the overlapped fraction of its GPU time"
#define ROUNDED_OVERLAP \
    FRACTION, ROUNDED_OVERLAP, RTL_BY_OVERLAP, "the overlapped fraction of its GPU time"

#define COLUMN(name, field, words, type, measure, traits, description)                       \
    {                                                                                        \
        {name, RTL_COL_##type, description words}, RTL_FIELD_##field, RTL_MEASURE_##measure, \
            traits                                                                           \
    }
#define FIRST(name, ...) COLUMN(name, FIRST, "", __VA_ARGS__)
#define MEAN(name, ...) COLUMN(name, MEAN, ": the mean", __VA_ARGS__)
#define MEDIAN(name, ...) COLUMN(name, MEDIAN, ": the median", __VA_ARGS__)
#define STD(name, ...) COLUMN(name, DEVIATION, ": the standard deviation, over n - 1", __VA_ARGS__)
#define MIN(name, ...) COLUMN(name, MIN, ": the least", __VA_ARGS__)
#define MAX(name, ...) COLUMN(name, MAX, ": the most", __VA_ARGS__)
#define SUM(name, ...) COLUMN(name, SUM, ": the sum", __VA_ARGS__)
#define STATS(name, ...)                                                  \
    MEAN(name "_mean", __VA_ARGS__), MEDIAN(name "_median", __VA_ARGS__), \
        STD(name "_std", __VA_ARGS__), MIN(name "_min", __VA_ARGS__),     \
        MAX(name "_max", __VA_ARGS__)
#define BOTH_TIMES(STATISTIC, ending)                          \
    STATISTIC("total_direct_kernel_time" ending, DIRECT_TIME), \
        STATISTIC("total_subtree_kernel_time" ending, SUBTREE_TIME)
#define IN_MS(type, ...) MS, __VA_ARGS__
#define MILLISECONDS(name, ...) SUM(name, IN_MS(__VA_ARGS__))

#define NAME TEXT("name", NAME, "the operator")
#define CATEGORY TEXT("op category", CATEGORY, "its category")
#define WHERE(ending)                                                        \
    TEXT("process_name" ending, PROCESS_NAME, "the process that called it"), \
        TEXT("process_label" ending, PROCESS_LABEL, "that process's label"), \
        TEXT("thread_name" ending, THREAD_NAME, "the thread that called it")
#define INPUTS(ending)                                             \
    TEXT("Input Dims" ending, DIMS, "the sizes of its arguments"), \
        TEXT("Input type" ending, TYPES, "their types"),           \
        TEXT("Input Strides" ending, STRIDES, "their strides"),    \
        TEXT("Concrete Inputs" ending, VALUES, "the values of those that are not tensors")
#define KERNEL_COUNT \
    FIELD("num_kernels", INTEGER, KERNEL_COUNT, RTL_BY_KERNEL_COUNT, "kernels in each call")
#define RECOMPUTED                                             \
    FIELD("is_recompute", TEXT, RECOMPUTED, RTL_BY_RECOMPUTED, \
          "whether activation checkpointing ran it again")
#define MODULE \
    FIELD("parent_module", TEXT, MODULE, RTL_BY_MODULE, "the nearest nn.Module around it, or NA")
#define MODULE_STACK(name) \
    FIELD(name, TEXT, MODULE_STACK, RTL_BY_MODULE, "the first call, and its modules outwards")
#define COMPARED(name, type, field, description) \
    FIELD(name, type, field, RTL_WITH_COMPARISON, description)
#define CALLS(name) FIELD(name, INTEGER, CALLS, 0, "calls")
#define UID(name) FIELD(name, INTEGER, UID, 0, "the first call's place among the trace's events")
#define SHARES                                                                             \
    FIELD("Percentage (%)", PERCENT, SHARE, 0, "the row's share of the sheet's GPU time"), \
        FIELD("Cumulative Percentage (%)", PERCENT, RUNNING_SHARE, 0,                      \
              "that of the rows down to this one")
#define COMPUTE_SPEC TEXT("Compute Spec", COMPUTE_SPEC, "which of the GPU's peak rates applies")
#define BOUND(name) \
    FIELD(name, TEXT, BOUND, RTL_WITH_ROOFLINE, "whether computing or moving bytes takes longer")
#define KERNELS(ending)                                                                 \
    TEXT("kernel_details" ending, KERNELS, "each kernel of a call, and its durations"), \
        TEXT("trunc_kernel_details", KERNELS_IN_BRIEF, "the same, in brief")
#define OTHER_KERNELS                           \
    TEXT("other_kernel_details", OTHER_KERNELS, \
         "the kernels of calls that launched more or fewer than the first did, by name")
#define OVERLAP_NAMES(name) \
    FIELD(name, TEXT, OVERLAP_NAMES, RTL_BY_OVERLAP, "the work that ran beside its own")
#define OVERLAPPERS(ending)                                                                    \
    FIELD("overlapping_kernels_details" ending, TEXT, OVERLAPPERS, RTL_BY_OVERLAP,             \
          "the durations of that work"),                                                       \
        FIELD("trunc_overlapping_kernels_details", TEXT, OVERLAPPERS_IN_BRIEF, RTL_BY_OVERLAP, \
              "the same, in brief")
#define SIMULATION                                                                                \
    FIRST("Origami Time (µs)_first", SIMULATED), FIRST("Origami TFLOPS/s_first", SIMULATED_RATE), \
        STATS("Origami TB/s", SIMULATED_BANDWIDTH), STATS("Pct Origami", OF_SIMULATED),           \
        FIELD("Simulated by", TEXT, SIMULATOR, RTL_WITH_SIMULATION,                               \
              "where those columns come from")

static const struct rtl_attribution_column category_columns[] = {
    CATEGORY,
    MODULE,
    RECOMPUTED,
    CALLS("Count"),
    MODULE_STACK("call_stack_first"),
    MILLISECONDS("total_direct_kernel_time_ms", DIRECT_TIME),
    SHARES,
};

const struct rtl_attribution_layout rtl_layout_categories = {
    RTL_COLUMNS(category_columns),
    .traits = RTL_BY_CATEGORY,
    .optional_traits = RTL_BY_RECOMPUTED | RTL_BY_MODULE,
};

static const struct rtl_attribution_column name_columns[] = {
    NAME,
    MODULE,
    RECOMPUTED,
    BOTH_TIMES(SUM, "_sum"),
    FIELD("total_subtree_kernel_time_count", INTEGER, CALLS, RTL_FOR_INFERENCE, "calls"),
    BOTH_TIMES(MILLISECONDS, "_ms"),
    CALLS("Count"),
    TEXT("Categories", CATEGORIES, "those of its calls"),
    MODULE_STACK("call_stack_first"),
    SHARES,
};

const struct rtl_attribution_layout rtl_layout_names = {
    RTL_COLUMNS(name_columns),
    .traits = RTL_BY_NAME,
    .optional_traits = RTL_BY_RECOMPUTED | RTL_BY_MODULE | RTL_FOR_INFERENCE,
};

static const struct rtl_attribution_column call_columns[] = {
    NAME,
    OVERLAP_NAMES("overlapping_kernel_names"),
    CATEGORY,
    MODULE,
    WHERE(""),
    INPUTS(""),
    KERNEL_COUNT,
    RECOMPUTED,
    CALLS("operation_count"),
    FIELD("first_occurrence_time", US, FIRST_START, RTL_WITH_FIRST_START,
          "its first start, from the first of any row"),
    BOTH_TIMES(MEAN, "_mean"),
    BOTH_TIMES(MEDIAN, "_median"),
    BOTH_TIMES(STD, "_std"),
    BOTH_TIMES(MIN, "_min"),
    BOTH_TIMES(MAX, "_max"),
    BOTH_TIMES(SUM, "_sum"),
    UID("ex_UID"),
    MODULE_STACK("call_stack"),
    KERNELS("_summary"),
    OVERLAPPERS("_summary"),
    STATS("overlap_pct", OVERLAP),
    SHARES,
    OTHER_KERNELS,
};

const struct rtl_attribution_layout rtl_layout_calls = {
    RTL_COLUMNS(call_columns),
    .traits = RTL_BY_NAME | RTL_BY_CATEGORY | RTL_BY_CALL,
    .optional_traits =
        RTL_BY_KERNEL_COUNT | RTL_BY_RECOMPUTED | RTL_WITH_FIRST_START | RTL_BY_MODULE,
};

static const struct rtl_attribution_column unified_columns[] = {
    NAME,
    OVERLAP_NAMES("overlapping_kernel_names"),
    CATEGORY,
    WHERE(""),
    INPUTS(""),
    RECOMPUTED,
    UID("ex_UID"),
    CALLS("operation_count"),
    SUM("total_duration_us", HOST_TIME),
    MEAN("mean_duration_us", HOST_TIME),
    STD("std_duration_us", HOST_TIME),
    FIRST("GFLOPS", GFLOPS),
    FIRST("Data Moved (MB)", MEGABYTES),
    FIRST("FLOPS/Byte", INTENSITY),
    COMPUTE_SPEC,
    BOUND("Roofline Bound"),
    MEAN("TB/s_mean", BANDWIDTH),
    STD("TB/s_std", BANDWIDTH),
    MEAN("TFLOPS/s_mean", RATE),
    STD("TFLOPS/s_std", RATE),
    MEAN("Kernel Time (µs)_mean", KERNEL_TIME),
    STD("Kernel Time (µs)_std", KERNEL_TIME),
    SUM("Kernel Time (µs)_sum", KERNEL_TIME),
    COMPARED("speedup (trace2/trace1)", REAL, SPEEDUP,
             "the ratio of the two totals below: above 1 is slower"),
    COMPARED("delta_us (trace2 - trace1)", US, DELTA,
             "the second trace's total less the row's own time"),
    COMPARED("lca_count_trace2", INTEGER, MEETINGS_IN_BOTH,
             "its meeting points at which the second trace has work"),
    COMPARED("lca_id", TEXT, MEETING_NUMBERS,
             "where its kernels meet the second trace's in the merged tree"),
    COMPARED("lca_name", TEXT, MEETING_NAMES, "the names of those points"),
    COMPARED("lca_total_kernel_time_trace1_us", US, BASELINE_TIME,
             "this trace's GPU time at those points"),
    COMPARED("lca_total_kernel_time_trace2_us", US, VARIANT_TIME, "the second trace's"),
    MEDIAN("duration_us_median", HOST_TIME),
    MIN("duration_us_min", HOST_TIME),
    MAX("duration_us_max", HOST_TIME),
    MEDIAN("TB/s_median", BANDWIDTH),
    MIN("TB/s_min", BANDWIDTH),
    MAX("TB/s_max", BANDWIDTH),
    MEDIAN("TFLOPS/s_median", RATE),
    MIN("TFLOPS/s_min", RATE),
    MAX("TFLOPS/s_max", RATE),
    SIMULATION,
    FIRST("Roofline Time (µs)_first", ROOFLINE),
    STATS("Pct Roofline", OF_ROOFLINE),
    MEDIAN("Kernel Time (µs)_median", KERNEL_TIME),
    MIN("Kernel Time (µs)_min", KERNEL_TIME),
    MAX("Kernel Time (µs)_max", KERNEL_TIME),
    KERNELS("_summary"),
    OVERLAPPERS("_summary"),
    STATS("overlap_pct", ROUNDED_OVERLAP),
    TEXT("perf_params", PARAMETERS, "what its model read from the arguments"),
    TEXT("has_perf_model", HAS_MODEL, "whether there is a model for it"),
    FIELD("entry_point", TEXT, ENTRY_POINT, RTL_WITH_CALL_STACK,
          "the Python function that is, or calls, the operator"),
    FIELD("call_stack_full", TEXT, CALL_STACK, RTL_WITH_CALL_STACK,
          "the frames from the outermost to the kernels"),
    SHARES,
    OTHER_KERNELS,
};

const struct rtl_attribution_layout rtl_layout_unified = {
    RTL_COLUMNS(unified_columns),
    .traits = RTL_BY_NAME | RTL_BY_CATEGORY | RTL_BY_CALL | RTL_KEEPS_OVERLAPS_TOGETHER,
    .optional_traits = RTL_BY_RECOMPUTED | RTL_WITH_CALL_STACK | RTL_WITH_COMPARISON,
};

static const struct rtl_attribution_column family_columns[] = {
    NAME,
    OVERLAP_NAMES("overlapping_kernel_names_first"),
    TEXT("param: ", EACH_PARAMETER, "what its model read from the arguments"),
    KERNEL_COUNT,
    RECOMPUTED,
    FIRST("GFLOPS_first", GFLOPS),
    FIRST("Data Moved (MB)_first", MEGABYTES),
    FIRST("FLOPS/Byte_first", INTENSITY),
    STATS("TB/s", BANDWIDTH),
    STATS("TFLOPS/s", RATE),
    WHERE("_first"),
    COMPUTE_SPEC,
    FIRST("Roofline Time (µs)_first", ROOFLINE),
    BOUND("Roofline Bound_first"),
    STATS("Pct Roofline", OF_ROOFLINE),
    SIMULATION,
    KERNELS("__summarize_kernel_stats"),
    OVERLAPPERS("__summarize_kernel_stats"),
    STATS("overlap_pct", ROUNDED_OVERLAP),
    INPUTS("_first"),
    STATS("Kernel Time (µs)", KERNEL_TIME),
    SUM("Kernel Time (µs)_sum", KERNEL_TIME),
    CALLS("name_count"),
    UID("UID_first"),
    SUM("Unnested Kernel Time (µs)_sum", US, UNNESTED, 0,
        "GPU time of the calls that are inside no other of the sheet"),
    OTHER_KERNELS,
};

const struct rtl_attribution_layout rtl_layout_family = {
    RTL_COLUMNS(family_columns),
    .traits = RTL_BY_NAME | RTL_BY_PARAMETERS | RTL_KEEPS_OVERLAPS_TOGETHER,
    .optional_traits = RTL_BY_KERNEL_COUNT | RTL_BY_RECOMPUTED,
};
