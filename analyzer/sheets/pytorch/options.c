/* What the sheets of the PyTorch report can be asked for. */
#include "sheets/pytorch/options.h"

#include "analysis/operators/peaks.h"
#include "analysis/operators/types.h"

#include <stdio.h>

#define AT(field) .offset = offsetof(struct rtl_pytorch_options, field)

const struct rtl_option rtl_pytorch_option_rows[] = {
    {.name = "enable-kernel-summary",
     .type = RTL_OPTION_FLAG,
     AT(kernel_summary),
     .help = "add a sheet of kernels by the operator that launched them"},
    {.name = "disable-coll-analysis",
     .type = RTL_OPTION_FLAG,
     AT(no_collectives),
     .help = "leave out coll_analysis, the sheet of collectives"},
    {.name = "include-unlinked-kernels",
     .type = RTL_OPTION_FLAG,
     AT(with_unlinked),
     .help = "count GPU work whose launch is not on record in the timeline"},
    {.name = "micro-idle-thresh-us",
     .type = RTL_OPTION_MICROS,
     AT(micro_idle_ns),
     .help = "split idle time into gaps under this many microseconds, and the rest"},
    {.name = "include-overlap-info",
     .type = RTL_OPTION_FLAG,
     AT(overlap),
     .help = "add sheets whose rows are split by the kernels that overlap them"},
    {.name = "detect-recompute",
     .type = RTL_OPTION_FLAG,
     AT(recompute),
     .help = "split rows by whether activation checkpointing recomputed them"},
    {.name = "group-by-num-kernels",
     .type = RTL_OPTION_FLAG,
     AT(by_kernel_count),
     .help = "split rows by how many kernels a call launched"},
    {.name = "include-first-occurrence-time",
     .type = RTL_OPTION_FLAG,
     AT(first_occurrence),
     .help = "say in ops_unique_args when each row's first call began"},
    {.name = "include-call-stack",
     .type = RTL_OPTION_FLAG,
     AT(call_stack),
     .help = "add Python call stacks to unified_perf_summary"},
    {.name = "enable-pseudo-ops",
     .type = RTL_OPTION_FLAG,
     AT(pseudo_operators),
     .help = "model the parts of fused expert and attention operators one by one"},
    {.name = "topk-ops",
     .type = RTL_OPTION_COUNT,
     AT(most_operators),
     .least = 1,
     .help = "keep only the N longest rows of ops_unique_args"},
    {.name = "topk-roofline-ops",
     .type = RTL_OPTION_COUNT,
     AT(most_roofline_rows),
     .least = 1,
     .help = "keep only the N longest rows of each roofline sheet"},
    {.name = "topk-short-kernels",
     .type = RTL_OPTION_COUNT,
     AT(most_short_kernels),
     .least = 1,
     .help = "keep only the N longest rows of short kernels by operator"},
    {.name = "extension-file",
     .type = RTL_OPTION_TEXT,
     AT(extension_path),
     .value = "FILE",
     .help = "add the operator models in a JSON file"},
    {.name = "enable-origami",
     .type = RTL_OPTION_FLAG,
     AT(simulates),
     .help = "add GEMM and attention times from rtl's own tile-and-wave model"},
    {.name = "comparison-json-path",
     .type = RTL_OPTION_TEXT,
     AT(comparison_path),
     .value = "TRACE",
     .help = "match the call tree with this trace's, and add diff_stats and columns of changes"},
    {.name = "python-path",
     .type = RTL_OPTION_TEXT,
     AT(python_path),
     .value = "PATH",
     .help = "not needed, since the simulation is built in"},
    {.name = "inductor-cache-dir",
     .type = RTL_OPTION_TEXT,
     AT(inductor_cache),
     .value = "FOLDER",
     .help = "not used: a compiled kernel's sizes come from the trace"},
    {0},
};

const struct rtl_option rtl_peak_option_rows[] = {
    {.name = "dtype",
     .type = RTL_OPTION_TEXT,
     AT(assumed_type),
     .value = "TYPE",
     .help = "the tensors' type, such as bf16, where the trace has only their sizes"},
    {.name = "gpu-arch-platform",
     .type = RTL_OPTION_TEXT,
     AT(peaks_name),
     .value = "GPU",
     .help = "take this GPU's built-in peak rates, such as MI300X's (default: the trace's GPU's)"},
    {.name = "gpu-arch-json-path",
     .type = RTL_OPTION_TEXT,
     AT(peaks_path),
     .value = "FILE",
     .help = "take the peak rates from a JSON file"},
    {0},
};

const struct rtl_option rtl_module_option_rows[] = {
    {.name = "group-by-parent-module",
     .type = RTL_OPTION_FLAG,
     AT(by_module),
     .help = "split the operator sheets' rows by the nn.Module that made the call"},
    {0},
};

const struct rtl_option rtl_capture_option_rows[] = {
    {.name = "capture-folder",
     .type = RTL_OPTION_TEXT,
     AT(capture_folder),
     .value = "FOLDER",
     .help =
         "traces of the graphs' capture, which give replayed kernels their operators and shapes"},
    {0},
};

const struct rtl_option rtl_other_capture_option_rows[] = {
    {.name = "comparison-capture-folder",
     .type = RTL_OPTION_TEXT,
     AT(comparison_capture_folder),
     .value = "FOLDER",
     .help = "the same for the trace that it is compared with"},
    {0},
};

bool rtl_check_gpu_name(const char *option, const char *name, struct rtl_error *err)
{
    struct rtl_peaks peaks;
    if (rtl_peaks_named(name, &peaks))
        return true;
    char known[sizeof err->message / 2] = "";
    for (size_t i = 0, size = 0; rtl_peaks_name(i) && size < sizeof known; i++)
        size += (size_t)snprintf(known + size, sizeof known - size, "%s%s", i ? ", " : "",
                                 rtl_peaks_name(i));
    return rtl_fail(err, "%s: '%.80s' is none of %s", option, name, known);
}

bool rtl_pytorch_options_check(const struct rtl_pytorch_options *options, struct rtl_error *err)
{
    if (options->comparison_capture_folder && !options->comparison_path)
        return rtl_fail(err, "--comparison-capture-folder needs --comparison-json-path");
    if (options->peaks_name && options->peaks_path)
        return rtl_fail(
            err, "--gpu-arch-platform and --gpu-arch-json-path both give peak rates; drop one");
    if (options->peaks_name && !rtl_check_gpu_name("--gpu-arch-platform", options->peaks_name, err))
        return false;
    if (options->assumed_type && !rtl_element_type_named(options->assumed_type))
        return rtl_fail(err,
                        "--dtype: '%s' is no type; use one such as fp32, fp16, bf16, fp8 or int8",
                        options->assumed_type);
    return true;
}

bool rtl_pytorch_options_given(const struct rtl_pytorch_options *options)
{
    return options->with_unlinked || options->kernel_summary || options->pseudo_operators ||
           options->by_kernel_count || options->simulates || options->overlap ||
           options->recompute || options->first_occurrence || options->call_stack ||
           options->micro_idle_ns != RTL_UNKNOWN || options->most_short_kernels != RTL_UNKNOWN ||
           options->most_operators != RTL_UNKNOWN || options->most_roofline_rows != RTL_UNKNOWN ||
           options->assumed_type || options->extension_path || options->peaks_path ||
           options->peaks_name || options->python_path || options->inductor_cache ||
           options->comparison_path || options->by_module || options->capture_folder;
}
