/* Sheets that several reports have. A new sheet goes here, or in the list of its one report. */
#ifndef RTL_REPORTS_SHEET_GROUPS_H
#define RTL_REPORTS_SHEET_GROUPS_H

#define RTL_KERNEL_SHEETS                                                               \
    rtl_sheet_gpu_timeline, rtl_sheet_gpu_timeline_by_gpu, rtl_sheet_kernel_summary,    \
        rtl_sheet_kernel_categories, rtl_sheet_kernel_details, rtl_sheet_short_kernels, \
        rtl_sheet_short_histogram, rtl_sheet_counters, rtl_sheet_instructions, rtl_sheet_memory

#define RTL_ACTIVITY_SHEETS \
    rtl_sheet_activity_categories, rtl_sheet_xla_top, rtl_sheet_kernel_configs, rtl_sheet_calls

#define RTL_OPERATOR_SHEETS                                                         \
    rtl_sheet_class_timeline, rtl_sheet_class_timeline_by_gpu, rtl_sheet_launchers, \
        rtl_sheet_unified, rtl_sheet_families, rtl_sheet_kernels_by_operator, rtl_sheet_diff_stats

#define RTL_PYTORCH_SHEETS                                                               \
    RTL_OPERATOR_SHEETS, rtl_sheet_short_histogram, rtl_sheet_short_kernels_by_operator, \
        rtl_sheet_collectives

#endif
