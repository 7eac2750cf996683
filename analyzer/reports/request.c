/* Makes a request, and checks it before any input is read. */
#include "reports/report.h"

#define FIELD(name) offsetof(struct rtl_request, name)

const struct rtl_option rtl_trace_path_option_rows[] = {
    {.name = "trace-path",
     .alias = "profile-json-path",
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(trace_path),
     .value = "TRACE",
     .help = "the input, in place of the operand"},
    {.name = "traceconv",
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(traceconv),
     .value = "PATH",
     .help = "not needed, since rtl reads .pftrace files itself"},
    {0},
};

const struct rtl_option rtl_against_option_rows[] = {
    {.name = "against",
     .type = RTL_OPTION_TEXTS,
     .offset = FIELD(against),
     .value = "TRACE",
     .help = "what the first is compared with, in place of a further operand"},
    {0},
};

static struct rtl_options options_of(struct rtl_request *request)
{
    return (struct rtl_options){.parts = {{request->report->options, request}}};
}

bool rtl_request_create(const struct rtl_report *report, struct rtl_request **request,
                        struct rtl_error *err)
{
    if (!(*request = calloc(1, RTL_MAX(report->request_size, sizeof **request))))
        return rtl_fail_memory(err);
    (*request)->report = report;
    (*request)->selection.start_ns = (*request)->selection.end_ns = (*request)->world_size =
        RTL_UNKNOWN;
    const struct rtl_options options = options_of(*request);
    return rtl_options_set_defaults(&options, err);
}

void rtl_request_destroy(struct rtl_request *request)
{
    if (!request)
        return;
    const struct rtl_options options = options_of(request);
    rtl_options_release(&options);
    rtl_rank_traces_free(&request->rank_traces);
    free(request->paths.items);
    free(request);
}

static bool insert_path(struct rtl_texts *paths, size_t at, const char *path)
{
    if (!RTL_PUSH(paths, path))
        return false;
    at = RTL_MIN(at, paths->count - 1);
    memmove((void *)(paths->items + at + 1), (const void *)(paths->items + at),
            (paths->count - 1 - at) * sizeof path);
    paths->items[at] = path;
    return true;
}

static bool gather_paths(struct rtl_request *request)
{
    struct rtl_texts *paths = &request->paths;
    bool ok = !request->trace_path || RTL_PUSH(paths, request->trace_path);
    for (size_t i = 0; ok && i < request->against.count; i++)
        ok = RTL_PUSH(paths, request->against.items[i]);
    for (size_t i = 0; ok && i < RTL_COUNT(request->open); i++)
        ok = !request->open[i] || insert_path(paths, i, request->open[i]->path);
    return ok;
}

static bool check_count(const struct rtl_request *request, const char *program,
                        struct rtl_error *err)
{
    const size_t count = request->paths.count;
    switch (request->report->inputs) {
    case RTL_ONE_TRACE:
        return (count == 1 && !request->open[1]) ||
               rtl_fail(err, "name one trace; usage: %s [options] TRACE", program);
    case RTL_TRACE_PAIR:
        return count == 2 ||
               rtl_fail(err, "name two traces; usage: %s [options] BASELINE OTHER", program);
    case RTL_RUNS:
        return count >= 2 ||
               rtl_fail(err, "name two runs or more; usage: %s [options] BASELINE RUN...", program);
    case RTL_ANY_TRACES:
        return true;
    default:
        return (!request->open[1] && (!request->open[0] || count == 1)) ||
               rtl_fail(err,
                        "an open trace must be the only one; give several ranks by their paths");
    }
}

static bool check_selection(const struct rtl_request *request, struct rtl_error *err)
{
    if ((request->open[0] || request->open[1]) && rtl_selection_is_given(&request->selection))
        return rtl_fail(
            err,
            "--start, --end, --steps, --range, --gpu and --kernel cut a trace down as it is read; "
            "give them when you open it, or give the report its path");
    return rtl_selection_options_check(&request->selection, err);
}

static bool find_ranks(struct rtl_request *request, struct rtl_error *err)
{
    struct rtl_rank_traces *found = &request->rank_traces;
    if (!rtl_find_ranks(found, &request->paths, &request->ranks, request->world_size,
                        request->sheets.compat, err))
        return false;
    request->paths.count = 0;
    for (size_t i = 0; i < found->paths.count; i++)
        if (!RTL_PUSH(&request->paths, found->paths.items[i]))
            return rtl_fail_memory(err);
    return true;
}

bool rtl_request_check(struct rtl_request *request, const char *program, struct rtl_error *err)
{
    const struct rtl_report *report = request->report;
    const char **other = &request->sheets.pytorch.comparison_path;
    if (!gather_paths(request))
        return rtl_fail_memory(err);
    if (!check_count(request, program, err))
        return rtl_blame_usage(err);
    if (report->inputs == RTL_TRACE_PAIR)
        *other = request->paths.items[1];
    else if (*other && !RTL_PUSH(&request->paths, *other))
        return rtl_fail_memory(err);
    request->sheets.charts &= !report->has_no_charts;
    if (!check_selection(request, err) || !rtl_sheet_options_check(&request->sheets, err) ||
        (report->check && !report->check(request, err)))
        return rtl_blame_usage(err);
    return report->inputs != RTL_RANKS || request->open[0] || find_ranks(request, err);
}
