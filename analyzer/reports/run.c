/* Opens all that a report's sheets are filled from, and runs the report. */
#include "analysis/tree/tree.h"
#include "base/parallel.h"
#include "inputs/captures.h"
#include "inputs/settings.h"
#include "inputs/trace.h"
#include "reports/report.h"
#include "sheets/fill.h"

struct opening {
    const struct rtl_request *request;
    struct rtl_subject *subjects;
    struct rtl_error errors[2];
    bool ok[2];
};

static const char *capture_folder(const struct rtl_request *request, size_t index)
{
    const struct rtl_pytorch_options *options = &request->sheets.pytorch;
    return index ? options->comparison_capture_folder : options->capture_folder;
}

/* A tree that is not built here is built when a sheet first needs it. */
static void open_subject(void *context, size_t index)
{
    struct opening *opening = context;
    const struct rtl_request *request = opening->request;
    const struct rtl_sheet_list *list = &request->report->sheets;
    const struct rtl_tree_options wanted = {rtl_sheets_need_frames(list, &request->sheets)};
    const bool needs_tree =
        capture_folder(request, index) || (request->paths.count > 1 && list->is_of_call_tree);
    struct rtl_subject *subject = &opening->subjects[index];
    struct rtl_error *err = &opening->errors[index];
    subject->trace = request->open[index];
    opening->ok[index] =
        (subject->trace ||
         rtl_open_selected(request->paths.items[index], rtl_sheets_unwanted(list, &request->sheets),
                           &request->selection, &subject->trace, err)) &&
        (!needs_tree || rtl_tree_build(subject->trace, &wanted, &subject->tree, err));
}

static bool open_subjects(const struct rtl_request *request, struct rtl_result *result,
                          struct rtl_error *err)
{
    struct opening opening = {.request = request, .subjects = result->sources.subjects};
    /* A program may give one trace twice. */
    rtl_parallel_for(request->paths.count, request->open[0] ? 1 : rtl_processor_count(),
                     open_subject, &opening);
    for (size_t i = 0; i < request->paths.count; i++) {
        const char *folder = capture_folder(request, i);
        rtl_pass_on_warnings(opening.subjects[i].trace, &result->book);
        if (!opening.ok[i])
            *err = opening.errors[i];
        if (!opening.ok[i] ||
            (folder && !rtl_restore_graphs(opening.subjects[i].tree, folder, &result->book, err)))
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
                    open_subjects(request, result, err) &&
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
