/* The tables of rocprofv3's --summary and its kin. */
#ifndef RTL_EXPORT_ROCPROFV3_SUMMARY_H
#define RTL_EXPORT_ROCPROFV3_SUMMARY_H

#include "model/trace.h"

#include <stdio.h>

struct v3_summary_request {
    bool whole, per_domain;
    const char *const *groups; /* patterns for the names of domains */
    size_t group_count;
    const char *unit; /* "nsec" */
    int64_t unit_ns;
};

/* Fails for one that is no regular expression. */
bool v3_summary_check_group(const char *pattern, struct rtl_error *err);

/* Scans the trace, and prints the tables asked for. It fails if the trace cannot be read on. */
bool v3_summary_print(struct rtl_trace *trace, const struct v3_summary_request *request, FILE *file,
                      struct rtl_error *err);

#endif
