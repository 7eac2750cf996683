/* The report of a run or of a window, and the comparison of two runs. Each is made once. */
#include "view/internal.h"

#include "query/query.h"
#include "sheets/page/columns.h"
#include "tables/page_data.h"

static void free_report(struct view_analysis *analysis)
{
    if (analysis->request)
        rtl_result_free(analysis->request, &analysis->result);
    rtl_request_destroy(analysis->request);
    analysis->request = NULL;
    analysis->result = (struct rtl_result){0};
}

void view_free_analysis(struct view_analysis *analysis)
{
    rtl_sql_close(analysis->sql);
    free_report(analysis);
    rtl_trace_destroy(analysis->trace);
    *analysis = (struct view_analysis){0};
}

static bool are_equal(struct view_window a, struct view_window b)
{
    return a.start_ns == b.start_ns && a.end_ns == b.end_ns;
}

struct view_analysis *view_analysis_of(const struct view_asking *asking, struct view_run *run,
                                       struct rtl_error *err)
{
    struct view_window window = run->usual;
    if (!view_window_of(asking, &window, err))
        return NULL;
    if (run->whole.trace && are_equal(window, run->usual))
        return &run->whole;
    window = view_fit(asking->view, run, window,
                      window.start_ns + (window.end_ns - window.start_ns) / 2);
    if (run->latest.trace && are_equal(window, run->latest.window))
        return &run->latest;
    view_free_analysis(&run->latest);
    run->latest.window = window;
    if (view_load(asking->view, run, window, &run->latest.trace, err))
        return &run->latest;
    view_free_analysis(&run->latest);
    return NULL;
}

bool view_request(const struct rtl_view *view, const struct rtl_report *report,
                  struct rtl_trace *trace, struct rtl_request **request, struct rtl_error *err)
{
    const struct rtl_pytorch_options *given = &view->request->common.sheets.pytorch;
    if (!rtl_request_create(report, request, err))
        return false;
    struct rtl_pytorch_options *options = &(*request)->sheets.pytorch;
    options->assumed_type = given->assumed_type;
    options->peaks_name = given->peaks_name;
    options->peaks_path = given->peaks_path;
    options->capture_folder = given->capture_folder;
    (*request)->open[0] = trace;
    return true;
}

static bool run_report(struct view_analysis *analysis, struct rtl_error *err)
{
    analysis->request->sheets.charts = analysis->request->sheets.is_served = true;
    return rtl_request_check(analysis->request, "rtl view", err) &&
           rtl_report_run(analysis->request, &analysis->result, err);
}

/* `analysed` has a row for each run of which only a part was. */
static void add_windows(struct rtl_book *book, const struct view_analysis *const *analyses,
                        size_t count)
{
    static const struct rtl_column columns[] = {NUMBER("from"), NUMBER("to")};
    struct rtl_table *table = RTL_PAGE_TABLE(book, "analysed", columns);
    for (size_t i = 0; table && i < count; i++) {
        if (!analyses[i]->window.end_ns)
            continue;
        rtl_table_integer(table, analyses[i]->window.start_ns);
        rtl_table_integer(table, analyses[i]->window.end_ns);
    }
}

bool view_report(const struct rtl_view *view, struct view_analysis *analysis,
                 const struct rtl_report *report, struct rtl_error *err)
{
    if (analysis->request)
        return true;
    if (view_request(view, report, analysis->trace, &analysis->request, err) &&
        run_report(analysis, err)) {
        add_windows(&analysis->result.book, (const struct view_analysis *[]){analysis}, 1);
        return true;
    }
    free_report(analysis);
    return false;
}

static bool compare(const struct view_asking *asking, struct rtl_error *err)
{
    struct rtl_view *view = asking->view;
    struct view_analysis *comparison = &view->comparison;
    struct view_window window = {0, INT64_MAX};
    if (!view_window_of(asking, &window, err))
        return false;
    if (comparison->request && are_equal(window, comparison->window))
        return true;
    free_report(comparison);
    comparison->window = window;
    const struct view_analysis *runs[2] = {view_analysis_of(asking, &view->runs[0], err)};
    bool ok =
        runs[0] && (runs[1] = view_analysis_of(asking, &view->runs[1], err)) &&
        view_request(view, rtl_report_named("compare"), runs[0]->trace, &comparison->request, err);
    if (ok)
        comparison->request->open[1] = runs[1]->trace;
    if ((ok = ok && run_report(comparison, err)))
        add_windows(&comparison->result.book, runs, RTL_COUNT(runs));
    else
        free_report(comparison);
    return ok;
}

/* Of two runs, their comparison unless the question names one. */
static const struct rtl_book *book_of(const struct view_asking *asking, struct rtl_error *err)
{
    struct rtl_view *view = asking->view;
    if (view->run_count > 1 && !*view_text(asking, "run"))
        return compare(asking, err) ? &view->comparison.result.book : NULL;
    struct view_run *run;
    struct view_analysis *analysis =
        view_run_of(asking, &run, err) ? view_analysis_of(asking, run, err) : NULL;
    return analysis && view_report(view, analysis, rtl_report_named("all"), err)
               ? &analysis->result.book
               : NULL;
}

bool view_answer_report(struct view_asking *asking, struct rtl_error *err)
{
    const struct rtl_book *book = book_of(asking, err);
    if (book)
        rtl_put_page_contents(asking->file, book, asking->view->title);
    return book != NULL;
}

bool view_answer_rows(struct view_asking *asking, struct rtl_error *err)
{
    const struct rtl_book *book = book_of(asking, err);
    int64_t index = 0;
    return book && view_number(asking, "table", 0, (int64_t)book->tables.count - 1, &index, err) &&
           (rtl_put_page_rows(asking->file, book->tables.items[index], SIZE_MAX) ||
            rtl_fail_memory(err));
}
