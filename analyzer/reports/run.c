/* Opens all that a report's sheets are filled from, and runs the report. */
#include "analysis/tree/tree.h"
#include "inputs/captures.h"
#include "inputs/settings.h"
#include "inputs/trace.h"
#include "reports/report.h"
#include "sheets/fill.h"

static bool open_traces(const struct rtl_request *request, struct rtl_result *result,
                        struct rtl_error *err)
{
    const unsigned unwanted = rtl_sheets_unwanted(&request->report->sheets, &request->sheets);
    bool ok = true;
    for (size_t i = 0; ok && i < request->paths.count; i++) {
        struct rtl_trace **trace = &result->sources.subjects[i].trace;
        *trace = request->open[i];
        ok = *trace ||
             rtl_open_selected(request->paths.items[i], unwanted, &request->selection, trace, err);
        rtl_pass_on_warnings(*trace, &result->book);
    }
    return ok;
}

/* Any other tree is built when a sheet first needs it. */
static bool restore_graphs(const struct rtl_request *request, struct rtl_result *result,
                           struct rtl_error *err)
{
    const char *const folders[] = {request->sheets.pytorch.capture_folder,
                                   request->sheets.pytorch.comparison_capture_folder};
    const struct rtl_tree_options wanted = {
        .python_frames = rtl_sheets_need_frames(&request->report->sheets, &request->sheets)};
    for (size_t i = 0; i < RTL_COUNT(folders); i++) {
        struct rtl_subject *subject = &result->sources.subjects[i];
        if (folders[i] && !(rtl_tree_build(subject->trace, &wanted, &subject->tree, err) &&
                            rtl_restore_graphs(subject->tree, folders[i], &result->book, err)))
            return false;
    }
    return true;
}

static bool read_settings(const struct rtl_pytorch_options *options,
                          struct rtl_sheet_sources *sources, struct rtl_peaks *peaks,
                          struct rtl_error *err)
{
    if (options->extension_path && !sources->operators &&
        !(sources->operators = rtl_operators_create()))
        return rtl_fail_memory(err);
    if (options->extension_path &&
        !rtl_extension_read(options->extension_path, sources->operators, err))
        return false;
    if (!options->peaks_path && !options->peaks_name)
        return true;
    sources->peaks = peaks;
    return options->peaks_path ? rtl_peaks_read(options->peaks_path, peaks, err)
                               : rtl_peaks_named(options->peaks_name, peaks);
}

static bool run_on_traces(struct rtl_request *request, struct rtl_result *result,
                          struct rtl_error *err)
{
    const struct rtl_report *report = request->report;
    struct rtl_sheet_sources *sources = &result->sources;
    struct rtl_peaks peaks;
    const size_t callers_models = request->operators ? rtl_operators_added(request->operators) : 0;
    sources->operators = request->operators;
    const bool ok = read_settings(&request->sheets.pytorch, sources, &peaks, err) &&
                    open_traces(request, result, err) && restore_graphs(request, result, err) &&
                    (report->fill ? report->fill(request, result, err)
                                  : rtl_fill_sheets(&report->sheets, sources, &request->sheets,
                                                    &result->book, err));
    /* An extension file must not stay in the caller's set. */
    if (request->operators)
        rtl_operators_keep(request->operators, callers_models);
    else
        rtl_operators_destroy(sources->operators);
    sources->operators = NULL;
    sources->peaks = NULL;
    for (size_t i = 0; ok && !report->shows_flaws && i < request->paths.count; i++)
        rtl_pass_on_flaws(sources->subjects[i].trace, &result->book);
    return ok;
}

bool rtl_report_run(struct rtl_request *request, struct rtl_result *result, struct rtl_error *err)
{
    const struct rtl_report *report = request->report;
    const bool opens_own_inputs = report->inputs >= RTL_RANKS;
    return (opens_own_inputs ? report->fill : run_on_traces)(request, result, err) &&
           rtl_book_check(&result->book, err);
}

void rtl_result_close_inputs(const struct rtl_request *request, struct rtl_result *result)
{
    for (size_t i = 0; i < RTL_COUNT(result->sources.subjects); i++) {
        struct rtl_subject *subject = &result->sources.subjects[i];
        rtl_tree_destroy(subject->tree);
        if (subject->trace && subject->trace != request->open[i])
            rtl_trace_destroy(subject->trace);
        *subject = (struct rtl_subject){0};
    }
    result->state = NULL;
}

void rtl_result_free(const struct rtl_request *request, struct rtl_result *result)
{
    rtl_result_close_inputs(request, result);
    rtl_book_free(&result->book);
}
