/* The page's box for SQL. */
#include "view/internal.h"

#include "query/limits.h"
#include "reports/query.h"

#include <strings.h>

enum { MOST_ROWS = 20000, MOST_SECONDS = 30 };

/* The query's way to ask for a sheet has no context. */
static _Thread_local struct {
    const struct rtl_view *view;
    struct view_analysis *analysis;
} asked;

static bool add_sheet(struct rtl_trace *trace, const char *wanted, struct rtl_book *book,
                      struct rtl_error *err)
{
    (void)trace;
    const struct rtl_book *report = &asked.analysis->result.book;
    if (!view_report(asked.view, asked.analysis, rtl_report_named("all"), err))
        return false;
    for (size_t i = 0; i < report->tables.count; i++)
        if (!report->tables.items[i]->is_for_charts &&
            strcasecmp(report->tables.items[i]->name, wanted) == 0)
            rtl_book_copy(book, report->tables.items[i]);
    return rtl_book_check(book, err);
}

bool view_answer_sql(struct view_asking *asking, struct rtl_error *err)
{
    struct view_run *run;
    struct view_analysis *analysis =
        view_run_of(asking, &run, err) ? view_analysis_of(asking, run, err) : NULL;
    if (!analysis)
        return false;
    if (!analysis->sql && !rtl_sql_open(&(struct rtl_sql_sources){&analysis->trace, 1, add_sheet},
                                        &analysis->sql, err)) {
        rtl_sql_close(analysis->sql);
        analysis->sql = NULL;
        return false;
    }
    asked.view = asking->view;
    asked.analysis = analysis;
    return rtl_sql_run_within(analysis->sql, view_text(asking, "sql"), MOST_ROWS, MOST_SECONDS,
                              &asking->book, err);
}

bool view_answer_schema(struct view_asking *asking, struct rtl_error *err)
{
    (void)err;
    rtl_add_schema(&asking->book);
    return true;
}
