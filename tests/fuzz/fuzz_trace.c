/* Any trace: read, summarised, reported and exported. */
#include "targets.h"

#include "analysis/summary.h"
#include "export/export.h"
#include "read/read.h"
#include "reports/report.h"

extern const struct rtl_report rtl_report_all, rtl_report_inference, rtl_report_jax,
    rtl_report_memory;

static void report(struct rtl_trace *trace, const struct rtl_report *which)
{
    struct rtl_request *request;
    struct rtl_result result = {0};
    struct rtl_error err;
    if (rtl_request_create(which, &request, &err)) {
        request->open[0] = trace;
        request->sheets.charts = true;
        if (rtl_request_check(request, "", &err))
            rtl_report_run(request, &result, &err);
        rtl_result_free(request, &result);
    }
    rtl_request_destroy(request);
}

void fuzz_trace_file(const char *path, size_t choice)
{
    static const char *const formats[] = {"perfetto", "pftrace", "rocprofv3"};
    const struct rtl_report *const reports[] = {&rtl_report_all, &rtl_report_inference,
                                                &rtl_report_all, &rtl_report_jax};
    struct rtl_trace *trace;
    struct rtl_summary summary;
    struct rtl_error err;
    if (!rtl_trace_read(path, &trace, &err))
        return;
    rtl_summarise(trace, (struct rtl_summary_options){.by = RTL_BY_RANGE}, &summary, &err);
    rtl_summary_free(&summary);
    report(trace, &rtl_report_memory);
    report(trace, reports[choice % RTL_COUNT(reports)]);
    rtl_export(rtl_exporter_named(formats[choice % RTL_COUNT(formats)]), trace,
               &(struct rtl_export_options){.path = "/dev/null"}, &err);
    rtl_trace_destroy(trace);
}

void fuzz_trace(struct rtl_span bytes)
{
    fuzz_trace_file(fuzz_file("trace", bytes), bytes.size);
}
