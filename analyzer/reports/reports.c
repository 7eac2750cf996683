/* Every report. */
#include "reports/report.h"

RTL_LIST(struct rtl_report, rtl_reports, rtl_report_all, rtl_report_kernels, rtl_report_activity,
         rtl_report_launches, rtl_report_copies, rtl_report_events, rtl_report_pytorch,
         rtl_report_inference, rtl_report_jax, rtl_report_collectives, rtl_report_compare,
         rtl_report_diff, rtl_report_replay, rtl_report_summary, rtl_report_explain,
         rtl_report_critical, rtl_report_memory, rtl_report_counters, rtl_report_whatif,
         rtl_report_info, rtl_report_query, rtl_report_convert, rtl_report_merge, rtl_report_split);

const struct rtl_report *rtl_report_named(const char *name)
{
    const struct rtl_report *const *each = rtl_reports;
    while (*each && strcmp((*each)->name, name) != 0)
        each++;
    return *each;
}
