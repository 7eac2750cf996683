/* The parts of `rtl info`. */
#ifndef RTL_REPORTS_INFO_INFO_H
#define RTL_REPORTS_INFO_INFO_H

#include "analysis/counts.h"
#include "reports/report.h"

/* The state of its result. Counts of what was not recorded are RTL_UNKNOWN. */
struct rtl_info {
    struct rtl_trace *trace;
    int64_t size_bytes; /* RTL_UNKNOWN unless it is one file */
    struct rtl_event_counts counts;
    struct rtl_coverage coverage;
};

rtl_result_printer rtl_info_print;

#endif
