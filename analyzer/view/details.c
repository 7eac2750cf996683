/* The details of one op, from the whole run's report or else from the events around it. */
#include "view/internal.h"

#include "sheets/page/page.h"

enum { EVENTS_AROUND = 2000 };

static const struct rtl_sheet *const no_sheets[] = {NULL};

static const struct rtl_report only_charts = {
    .name = "details",
    .options = RTL_GROUPS(RTL_PYTORCH_OPTIONS),
    .sheets = {.sheets = no_sheets},
};

/* The earliest launch of the ops that start at this time. */
static bool find_launch(const struct rtl_view *view, const struct view_run *run, int64_t start_ns,
                        int64_t *launch_ns, struct rtl_error *err)
{
    struct rtl_trace *trace;
    const bool ok = view_load(view, run, (struct view_window){start_ns, start_ns + 1}, &trace, err);
    *launch_ns = start_ns;
    for (size_t i = 0; ok && i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        if (op->flags & RTL_OP_HAS_LAUNCH && op->start_ns - run->origin_ns == start_ns)
            *launch_ns = RTL_MIN(*launch_ns, RTL_MAX(op->launch_ns - run->origin_ns, 0));
    }
    rtl_trace_destroy(trace);
    return ok;
}

/* What held it up lies after its launch. More before that shows how long launches usually take. */
static bool analyse_around(const struct rtl_view *view, const struct view_run *run,
                           int64_t start_ns, int64_t duration_ns, struct view_analysis *analysis,
                           struct rtl_error *err)
{
    const int64_t margin_ns =
        (view->overview.end_ns / RTL_MAX(run->events, EVENTS_AROUND) + 1) * EVENTS_AROUND;
    int64_t launch_ns;
    if (!find_launch(view, run, start_ns, &launch_ns, err))
        return false;
    const struct view_window window = {RTL_MAX(launch_ns - margin_ns, 0),
                                       start_ns + duration_ns + 1};
    return view_load(view, run, view_fit(view, run, window, start_ns), &analysis->trace, err) &&
           view_report(view, analysis, &only_charts, err);
}

bool view_answer_details(struct view_asking *asking, struct rtl_error *err)
{
    const struct rtl_view *view = asking->view;
    struct view_analysis around = {0};
    struct view_run *run;
    int64_t start_ns = 0, duration_ns = 0;
    const bool ok =
        view_run_of(asking, &run, err) &&
        view_number(asking, "start", 0, view->overview.end_ns, &start_ns, err) &&
        view_number(asking, "duration", 0, view->overview.end_ns - start_ns, &duration_ns, err) &&
        (run->whole.trace ? view_report(view, &run->whole, rtl_report_named("all"), err)
                          : analyse_around(view, run, start_ns, duration_ns, &around, err));
    if (ok)
        rtl_page_copy_details(run->whole.trace ? &run->whole.result.book : &around.result.book,
                              view_text(asking, "track"), start_ns, duration_ns, &asking->book);
    view_free_analysis(&around);
    return ok;
}
