/* What the sheets of the PyTorch report can be asked for. */
#ifndef RTL_SHEETS_PYTORCH_OPTIONS_H
#define RTL_SHEETS_PYTORCH_OPTIONS_H

#include "options/options.h"

/* A number that is RTL_UNKNOWN, and a text that is NULL, was not given. */
struct rtl_pytorch_options {
    bool with_unlinked, no_collectives, kernel_summary, pseudo_operators, by_kernel_count;
    bool simulates, overlap, recompute, first_occurrence, call_stack;
    int64_t micro_idle_ns, most_short_kernels, most_operators, most_roofline_rows;
    const char *assumed_type, *extension_path, *peaks_path, *peaks_name;
    const char *python_path, *inductor_cache;
    bool by_module;
    const char *capture_folder, *comparison_path, *comparison_capture_folder;
    bool diff_tree;
    int64_t diff_rows;
};

extern const struct rtl_option rtl_pytorch_option_rows[], rtl_peak_option_rows[],
    rtl_module_option_rows[], rtl_capture_option_rows[], rtl_other_capture_option_rows[];

static inline bool rtl_pytorch_needs_frames(const struct rtl_pytorch_options *options)
{
    return options->recompute || options->call_stack || options->by_module ||
           options->capture_folder;
}

/* Fails, with a list of them, unless it is one of the built-in GPUs. */
bool rtl_check_gpu_name(const char *option, const char *name, struct rtl_error *err);
/* Fails for those that are wrong whatever the trace. It opens no file. */
bool rtl_pytorch_options_check(const struct rtl_pytorch_options *options, struct rtl_error *err);
/* Whether any asks for something, which a report of everything must then give or explain. */
bool rtl_pytorch_options_given(const struct rtl_pytorch_options *options);

#endif
