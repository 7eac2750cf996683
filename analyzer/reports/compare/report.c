/* rtl compare: its options, and the reading of its runs. gate.c judges them. */
#include "reports/report.h"
#include "analysis/tree/tree.h"
#include "base/parallel.h"
#include "inputs/trace.h"
#include "model/links.h"
#include "model/scan.h"
#include "reports/compare/compare.h"
#include "sheets/page/page.h"
#include "tables/reading.h"
#include "targets/target.h"
#include "text/shorten.h"

enum { WIDTH_OF_FIGURES = 84, MARKDOWN_NAME_WIDTH = 100, MOST_AT_ONCE = 4 };

struct compare_request {
    struct rtl_request common;
    struct rtl_texts names, groups;
    double limit_percent, least_share;
    int64_t rows;
    bool has_group[RTL_SHEET_GROUPS + 1]; /* those that were named, and then "all" */
};

#define FIELD(name) offsetof(struct compare_request, name)

static const struct rtl_option options[] = {
    {.name = "names",
     .type = RTL_OPTION_WORDS,
     .offset = FIELD(names),
     .value = "NAME...",
     .help = "what to call each run (default: its file's name)"},
    {.name = "sheets",
     .type = RTL_OPTION_WORDS,
     .offset = FIELD(groups),
     .value = "GROUP...",
     .help = "the sheets to set side by side: gpu_timeline, ops_summary, kernel_summary, ops_all, "
             "roofline or all"},
    {.name = "fail-over",
     .type = RTL_OPTION_REAL,
     .offset = FIELD(limit_percent),
     .value = "PERCENT",
     .help = "exit with 3 if a step, its GPU time or a kernel is slower by more than this and its "
             "own noise"},
    {.name = "min-share",
     .type = RTL_OPTION_REAL,
     .offset = FIELD(least_share),
     .value = "PERCENT",
     .fallback = "2",
     .help = "the share of the GPU time from which a kernel can fail that gate"},
    {.name = "limit",
     .letter = 'n',
     .type = RTL_OPTION_COUNT,
     .offset = FIELD(rows),
     .fallback = "10",
     .help = "rows to print of each list; 0 is all"},
    {0},
};

struct comparison {
    const struct compare_request *request;
    size_t count;
    struct rtl_run *runs;
    struct rtl_book *book;
    struct rtl_flames flames; /* of the first two runs, for a page */
    size_t flamed_runs;
};

static bool check(struct rtl_request *common, struct rtl_error *err)
{
    static const struct rtl_option group = {.type = RTL_OPTION_CHOICE,
                                            .choices = rtl_sheet_group_names};
    struct compare_request *request = (struct compare_request *)common;
    request->has_group[RTL_SHEET_GROUPS] = !request->groups.count;
    for (size_t i = 0; i < request->groups.count; i++) {
        int index;
        if (!rtl_option_set(&group, &index, request->groups.items[i], err))
            return rtl_error_prefix(err, "--sheets");
        request->has_group[index] = true;
    }
    return !request->names.count || request->names.count == common->paths.count ||
           rtl_fail(
               err,
               "--names: %zu names for %zu runs; give the runs first, and then a name for each",
               request->names.count, common->paths.count);
}

static const char *tag_of(struct rtl_arena *arena, const char *path, bool with_folders)
{
    char *stem = rtl_path_beside(path, "");
    char *tag = stem ? rtl_arena_format(arena, "%s", with_folders ? path : basename(stem)) : NULL;
    for (char *slash = tag; slash && (slash = strchr(slash, '/'));)
        *slash = '_';
    free(stem);
    return tag;
}

/* The first run whose tag an earlier one has, or 0. */
static size_t repeated_tag(const struct comparison *comparison)
{
    for (size_t i = 1; i < comparison->count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(comparison->runs[i].tag, comparison->runs[earlier].tag) == 0)
                return i;
    return 0;
}

static bool name_runs(struct comparison *comparison, struct rtl_error *err)
{
    const struct rtl_texts *names = &comparison->request->names;
    struct rtl_arena *arena = &comparison->book->arena;
    struct rtl_run *runs = comparison->runs;
    for (int attempt = 0;
         attempt == 0 || (attempt < 3 && !names->count && repeated_tag(comparison)); attempt++) {
        for (size_t i = 0; i < comparison->count; i++) {
            runs[i].tag = names->count ? names->items[i]
                                       : tag_of(arena, comparison->request->common.paths.items[i],
                                                attempt == 1);
            if (runs[i].tag && attempt == 2)
                runs[i].tag = rtl_arena_format(arena, "%s_%zu", runs[i].tag, i + 1);
            if (!runs[i].tag)
                return rtl_fail_memory(err);
            if (!*runs[i].tag || strchr(runs[i].tag, '/'))
                return rtl_fail(err, "--names: '%s' cannot be part of a sheet's name", runs[i].tag);
        }
    }
    size_t repeated = repeated_tag(comparison);
    return !repeated || rtl_fail(err, "--names: two runs are called '%s'", runs[repeated].tag);
}

static struct rtl_trace *open_trace(const struct rtl_request *request, size_t index)
{
    return index < RTL_COUNT(request->open) ? request->open[index] : NULL;
}

static bool add_to_flames(struct comparison *comparison, size_t index, struct rtl_trace *trace,
                          struct rtl_error *err)
{
    struct rtl_steps steps = {0};
    const bool ok =
        (!trace->ops.count || rtl_find_steps(trace, &steps, err)) && rtl_link_ranges(trace, err) &&
        rtl_flames_add(&comparison->flames,
                       &(struct rtl_flame_run){trace, index, &steps, .ignores_lines = true}, err);
    comparison->flamed_runs++;
    free(steps.list.items);
    return ok;
}

/* Traces are read a few at a time, each on its own processors. */
struct reading {
    struct comparison *comparison;
    int by_operator; /* -1 until it is known */
    bool with_copies;
    size_t count;
    struct part {
        size_t index;
        struct rtl_trace *trace;
        struct rtl_error err;
        bool ok;
    } parts[MOST_AT_ONCE];
};

static bool has_flame(const struct comparison *comparison, size_t index)
{
    return comparison->request->common.sheets.charts && index < 2;
}

static void load_part(void *context, size_t place)
{
    struct reading *reading = context;
    const struct rtl_request *request = &reading->comparison->request->common;
    struct part *part = &reading->parts[place];
    const unsigned unwanted =
        (has_flame(reading->comparison, part->index) ? 0 : RTL_UNWANTED_FRAMES) |
        RTL_UNWANTED_ALLOCATIONS;
    part->ok = ((part->trace = open_trace(request, part->index)) ||
                rtl_open_selected(request->paths.items[part->index], unwanted, &request->selection,
                                  &part->trace, &part->err)) &&
               rtl_trace_load(part->trace, &part->err);
}

static void measure_part(void *context, size_t place)
{
    struct reading *reading = context;
    struct part *part = &reading->parts[place];
    part->ok = part->ok &&
               rtl_run_of_trace(&reading->comparison->runs[part->index], part->trace,
                                reading->by_operator > 0 && part->trace->ops.count, &part->err);
}

/* Traces get the kind of report that the finished ones are, or else that the first trace suits. */
static bool read_parts(struct reading *reading, struct rtl_error *err)
{
    struct comparison *comparison = reading->comparison;
    rtl_parallel_for(reading->count, reading->count, load_part, reading);
    if (reading->by_operator < 0 && reading->parts->ok)
        reading->by_operator = rtl_trace_has_operators(reading->parts->trace);
    rtl_parallel_for(reading->count, reading->count, measure_part, reading);
    bool ok = true;
    for (struct part *part = reading->parts; part < reading->parts + reading->count; part++) {
        if (ok)
            rtl_pass_on_warnings(part->trace, comparison->book);
        if (ok && !(ok = part->ok))
            *err = part->err;
        if (ok && reading->with_copies && rtl_trace_omits(part->trace, RTL_RECORDS_COPIES)) {
            reading->with_copies = false;
            rtl_book_remark(comparison->book,
                            "%s: its copies were not recorded, so none is compared",
                            comparison->runs[part->index].tag);
        }
        ok = ok && (!has_flame(comparison, part->index) ||
                    add_to_flames(comparison, part->index, part->trace, err));
        if (ok)
            rtl_pass_on_flaws(part->trace, comparison->book);
        if (!open_trace(&comparison->request->common, part->index))
            rtl_trace_destroy(part->trace);
    }
    reading->count = 0;
    return ok;
}

static bool read_runs(struct comparison *comparison, struct rtl_error *err)
{
    const char *const *paths = comparison->request->common.paths.items;
    int by_operator = -1;
    for (size_t i = 0; i < comparison->count; i++) {
        struct rtl_run *run = &comparison->runs[i];
        if (open_trace(&comparison->request->common, i) ||
            !rtl_is_book(paths[i], rtl_compared_sheets))
            continue;
        if (rtl_selection_is_given(&comparison->request->common.selection))
            return rtl_fail(
                err, "%s: is a report, and only a trace can be cut down; give the trace", paths[i]);
        if (!rtl_run_of_book(run, paths[i], err))
            return false;
        if (by_operator < 0)
            by_operator = rtl_run_has_operators(run);
    }
    /* Reports do not time copies by name. A program may give one trace twice. */
    struct reading reading = {comparison, by_operator, .with_copies = by_operator < 0};
    const size_t at_once = open_trace(&comparison->request->common, 0)
                               ? 1
                               : RTL_MIN(rtl_processor_count(), (size_t)MOST_AT_ONCE);
    for (size_t i = 0; i < comparison->count; i++) {
        if (!comparison->runs[i].report.tables.count)
            reading.parts[reading.count++] = (struct part){.index = i};
        if ((reading.count == at_once || (reading.count && i + 1 == comparison->count)) &&
            !read_parts(&reading, err))
            return false;
    }
    rtl_runs_choose_times(comparison->runs, comparison->count);
    for (size_t i = 0; reading.with_copies && i < comparison->count; i++)
        if (!rtl_run_add_copies(&comparison->runs[i]))
            return rtl_fail_memory(err);
    rtl_runs_complete(comparison->runs, comparison->count);
    return true;
}

static bool add_joined_sheets(struct comparison *comparison, struct rtl_error *err)
{
    struct rtl_book *book = comparison->book;
    size_t first = book->tables.count;
    for (enum rtl_sheet_group group = 0; group < RTL_SHEET_GROUPS; group++)
        if ((comparison->request->has_group[group] ||
             comparison->request->has_group[RTL_SHEET_GROUPS]) &&
            !rtl_join_reports(comparison->runs, comparison->count, group, book) &&
            comparison->request->has_group[group])
            return rtl_fail(err, "--sheets: the runs have no %s sheet in common",
                            rtl_sheet_group_names[group]);
    for (size_t i = first; i < book->tables.count; i++)
        book->tables.items[i]->is_detail = first && !comparison->request->groups.count;
    return book->tables.count ||
           rtl_fail(err, "the runs have no sheet in common; make their reports with one command");
}

/* A run that lacks work looks faster than it was. */
static bool check_whole(struct comparison *comparison, bool gated, struct rtl_error *err)
{
    for (size_t i = 0; i < comparison->count; i++) {
        const struct rtl_run *run = &comparison->runs[i];
        if (run->lack && gated)
            return rtl_fail(err,
                            "%s: --fail-over judges only whole runs; record this one again. %s",
                            comparison->request->common.paths.items[i], run->lack);
        if (run->lack)
            rtl_book_headline(comparison->book, "%s: %s", run->tag, run->lack);
    }
    return true;
}

/* Files that programs read keep names whole. */
static size_t name_width(const struct rtl_request *request)
{
    if (request->audience != RTL_FOR_TERMINAL)
        return request->audience == RTL_FOR_DOCUMENT ? MARKDOWN_NAME_WIDTH : 0;
    return RTL_MAX(request->line_width, (size_t)WIDTH_OF_FIGURES + RTL_NARROWEST_NAME + 16) -
           WIDTH_OF_FIGURES;
}

static bool compare(struct comparison *comparison, bool *is_over_limit, struct rtl_error *err)
{
    const struct compare_request *request = comparison->request;
    const bool gated = !isnan(request->limit_percent);
    if (!name_runs(comparison, err))
        return rtl_blame_usage(err);
    if (!read_runs(comparison, err) || !check_whole(comparison, gated, err))
        return false;
    if (gated && !comparison->runs->timed)
        return rtl_fail(
            err, "--fail-over: the runs have neither kernel_summary nor ops_summary in common");
    const struct rtl_digest_options digest = {request->limit_percent, request->least_share,
                                              (size_t)request->rows, name_width(&request->common)};
    if (comparison->runs->timed && (gated || !request->common.sheets.compat))
        *is_over_limit =
            !rtl_digest_runs(comparison->runs, comparison->count, &digest, comparison->book);
    if (!add_joined_sheets(comparison, err))
        return false;
    if (comparison->flamed_runs == 2) {
        const struct rtl_run *runs = comparison->runs;
        rtl_page_add_inputs(comparison->book, request->common.paths.items, 2);
        rtl_page_add_flames(
            comparison->book, &comparison->flames,
            (struct rtl_flame_runs){{runs[0].tag, runs[1].tag},
                                    {runs[0].times.kernels.steps, runs[1].times.kernels.steps}});
    }
    return true;
}

static bool fill(struct rtl_request *request, struct rtl_result *result, struct rtl_error *err)
{
    struct comparison comparison = {(struct compare_request *)request, request->paths.count,
                                    calloc(request->paths.count, sizeof(struct rtl_run)),
                                    .book = &result->book};
    if (!comparison.runs)
        return rtl_fail_memory(err);
    const bool ok = compare(&comparison, &result->is_over_limit, err);
    for (size_t i = 0; i < comparison.count; i++)
        rtl_run_free(&comparison.runs[i]);
    free(comparison.runs);
    rtl_flames_free(&comparison.flames);
    return ok;
}

const struct rtl_report rtl_report_compare = {
    .name = "compare",
    .command = "compare",
    .compat_name = "TraceLens_compare_perf_reports_pytorch",
    .help = "say what got faster or slower between traces or reports",
    .details = "Each run is a trace of any format, a workbook or a folder of CSV files.",
    .title = "GPU time compared",
    .inputs = RTL_RUNS,
    .options = RTL_GROUPS({options, 0}, {rtl_against_option_rows, 0}, RTL_SELECTION_OPTIONS),
    .request_size = sizeof(struct compare_request),
    .check = check,
    .fill = fill,
    .compat_workbook = "comparison.xlsx",
};
