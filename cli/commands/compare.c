#include "sheets/compare/compare.h"
#include "analysis/tree/tree.h"
#include "base/shorten.h"
#include "base/text.h"
#include "book.h"
#include "input.h"
#include "model/recording.h"
#include "model/scan.h"
#include "outputs.h"
#include "tables/reading.h"
#include "target.h"

#include <math.h>

enum { WIDTH_OF_FIGURES = 84, MARKDOWN_NAME_WIDTH = 100 };

struct compare_args {
    struct cli_book_args outputs;
    struct cli_selection selection;
    struct cli_texts names, groups;
    double limit_percent, least_share;
    int64_t rows;
    bool markdown;
};

#define FIELD(name) offsetof(struct compare_args, name)

static const struct cli_option options[] = {
    {.name = "names",
     .type = CLI_WORDS,
     .offset = FIELD(names),
     .value = "NAME...",
     .help = "what to call each run (default: its file's name)"},
    {.name = "sheets",
     .type = CLI_WORDS,
     .offset = FIELD(groups),
     .value = "GROUP...",
     .help = "the sheets to set side by side: gpu_timeline, ops_summary, kernel_summary, ops_all, "
             "roofline or all"},
    {.name = "fail-over",
     .type = CLI_REAL,
     .offset = FIELD(limit_percent),
     .value = "PERCENT",
     .help =
         "exit with 3 if the GPU time, or a kernel, is slower by more than this and its own noise"},
    {.name = "min-share",
     .type = CLI_REAL,
     .offset = FIELD(least_share),
     .value = "PERCENT",
     .fallback = "2",
     .help = "the share of the GPU time from which a kernel can fail that gate"},
    {.name = "markdown",
     .type = CLI_FLAG,
     .offset = FIELD(markdown),
     .help = "print Markdown, as for a comment on a pull request"},
    {.name = "limit",
     .letter = 'n',
     .type = CLI_COUNT,
     .offset = FIELD(rows),
     .fallback = "10",
     .help = "rows to print of each list; 0 is all"},
};

struct comparison {
    const struct cli_call *call;
    const struct compare_args *args;
    size_t count;
    struct rtl_run *runs;
    bool groups[RTL_SHEET_GROUPS + 1]; /* those that were named, and then "all" */
    struct rtl_book book;
};

static const char *tag_of(struct rtl_arena *arena, const char *path, bool with_folders)
{
    char *stem = cli_path_beside(path, "");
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
    const struct cli_texts *names = &comparison->args->names;
    struct rtl_arena *arena = &comparison->book.arena;
    struct rtl_run *runs = comparison->runs;
    if (names->count && names->count != comparison->count)
        return rtl_fail(
            err, "--names: %zu names for %zu runs; give the runs first, and then a name for each",
            names->count, comparison->count);
    for (int attempt = 0;
         attempt == 0 || (attempt < 3 && !names->count && repeated_tag(comparison)); attempt++) {
        for (size_t i = 0; i < comparison->count; i++) {
            runs[i].tag = names->count ? names->items[i]
                                       : tag_of(arena, comparison->call->operands[i], attempt == 1);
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

static bool check_usage(struct comparison *comparison, struct rtl_error *err)
{
    static const struct cli_option group = {.type = CLI_CHOICE, .choices = rtl_sheet_group_names};
    const struct compare_args *args = comparison->args;
    comparison->groups[RTL_SHEET_GROUPS] = !args->groups.count;
    for (size_t i = 0; i < args->groups.count; i++) {
        int index;
        if (!cli_set_value(&group, &index, args->groups.items[i], err))
            return rtl_error_prefix(err, "--sheets");
        comparison->groups[index] = true;
    }
    if (args->markdown && (args->outputs.markdown_path || args->outputs.json))
        return rtl_fail(err, "--markdown goes with neither --json nor --output-md-path");
    return cli_book_args_check(&args->outputs, err) && cli_selection_check(&args->selection, err) &&
           name_runs(comparison, err);
}

/* Traces get the kind of report that the finished ones are, or else that the first trace suits. */
static bool read_trace(struct comparison *comparison, size_t index, int *by_operator,
                       bool *with_copies, struct rtl_error *err)
{
    struct rtl_trace *trace = NULL;
    struct rtl_run *run = &comparison->runs[index];
    bool ok = cli_open_trace_without(comparison->call->operands[index],
                                     RTL_UNWANTED_FRAMES | RTL_UNWANTED_ALLOCATIONS,
                                     &comparison->args->selection, &trace, err) == CLI_DONE &&
              rtl_trace_load(trace, err);
    if (ok && *by_operator < 0)
        *by_operator = rtl_trace_has_operators(trace);
    if (ok && *with_copies && rtl_trace_omits(trace, RTL_RECORDS_COPIES)) {
        *with_copies = false;
        rtl_book_remark(&comparison->book, "%s: its copies were not recorded, so none is compared",
                        run->tag);
    }
    ok = ok && rtl_run_of_trace(run, trace, *by_operator && trace->ops.count, err);
    if (ok)
        cli_warn_of_flaws(trace);
    rtl_trace_destroy(trace);
    return ok;
}

static bool read_runs(struct comparison *comparison, struct rtl_error *err)
{
    char *const *paths = comparison->call->operands;
    int by_operator = -1;
    for (size_t i = 0; i < comparison->count; i++) {
        struct rtl_run *run = &comparison->runs[i];
        if (!rtl_is_book(paths[i], rtl_compared_sheets))
            continue;
        if (cli_selection_given(&comparison->args->selection))
            return rtl_fail(
                err, "%s: is a report, and only a trace can be cut down; give the trace", paths[i]);
        if (!rtl_run_of_book(run, paths[i], err))
            return false;
        if (by_operator < 0)
            by_operator = rtl_run_has_operators(run);
    }
    bool with_copies = by_operator < 0; /* reports do not time them by name */
    for (size_t i = 0; i < comparison->count; i++)
        if (!comparison->runs[i].report.tables.count &&
            !read_trace(comparison, i, &by_operator, &with_copies, err))
            return false;
    for (size_t i = 0; with_copies && i < comparison->count; i++)
        if (!rtl_run_add_copies(&comparison->runs[i]))
            return rtl_fail_memory(err);
    rtl_runs_complete(comparison->runs, comparison->count);
    return true;
}

static bool add_joined_sheets(struct comparison *comparison, struct rtl_error *err)
{
    struct rtl_book *book = &comparison->book;
    size_t first = book->tables.count;
    for (enum rtl_sheet_group group = 0; group < RTL_SHEET_GROUPS; group++)
        if ((comparison->groups[group] || comparison->groups[RTL_SHEET_GROUPS]) &&
            !rtl_join_reports(comparison->runs, comparison->count, group, book) &&
            comparison->groups[group])
            return rtl_fail(err, "--sheets: the runs have no %s sheet in common",
                            rtl_sheet_group_names[group]);
    for (size_t i = first; i < book->tables.count; i++)
        book->tables.items[i]->is_detail = first && !comparison->args->groups.count;
    return book->tables.count ||
           rtl_fail(err, "the runs have no sheet in common; make their reports with one command");
}

/* Files that programs read keep names whole. */
static size_t name_width(const struct cli_book_args *outputs)
{
    if (outputs->json || outputs->xlsx_path || outputs->csv_folder ||
        (outputs->output && strcmp(outputs->output, "-") != 0 &&
         !rtl_has_suffix(outputs->output, ".md")))
        return 0;
    if (outputs->markdown_path || outputs->output)
        return MARKDOWN_NAME_WIDTH;
    return RTL_MAX(cli_width_of(stdout), (size_t)WIDTH_OF_FIGURES + RTL_NARROWEST_NAME + 16) -
           WIDTH_OF_FIGURES;
}

/* A run that lacks work looks faster than it was. */
static bool check_whole(struct comparison *comparison, bool gated, struct rtl_error *err)
{
    for (size_t i = 0; i < comparison->count; i++) {
        const struct rtl_run *run = &comparison->runs[i];
        if (run->lack && gated)
            return rtl_fail(err,
                            "%s: --fail-over judges only whole runs; record this one again. %s",
                            comparison->call->operands[i], run->lack);
        if (run->lack)
            rtl_book_headline(&comparison->book, "%s: %s", run->tag, run->lack);
    }
    return true;
}

static int compare(struct comparison *comparison, struct rtl_error *err)
{
    const struct compare_args *args = comparison->args;
    struct cli_book_args outputs = args->outputs;
    bool gated = !isnan(args->limit_percent), holds = true;
    if (args->markdown)
        outputs.markdown_path = "-";
    if (!cli_book_check_targets(&outputs, comparison->call->operands[0], err) ||
        !read_runs(comparison, err) || !check_whole(comparison, gated, err))
        return CLI_FAILED;
    char workbook[PATH_MAX] = "comparison.xlsx";
    if (comparison->call->compat && !outputs.output && !outputs.xlsx_path) {
        cli_step_aside(workbook, &rtl_kind_workbook, CLI_CHOSEN, NULL);
        outputs.output = workbook;
    }
    if (gated && !comparison->runs->timed) {
        rtl_error_set(
            err, "--fail-over: the runs have neither kernel_summary nor ops_summary in common");
        return CLI_FAILED;
    }
    const struct rtl_digest_options digest = {args->limit_percent, args->least_share,
                                              (size_t)args->rows, name_width(&outputs)};
    if (comparison->runs->timed && (gated || !comparison->call->compat))
        holds = rtl_digest_runs(comparison->runs, comparison->count, &digest, &comparison->book);
    const struct cli_book_source source = {(const char *const *)comparison->call->operands,
                                           comparison->count, .title = "GPU time compared"};
    if (!add_joined_sheets(comparison, err) || !rtl_book_check(&comparison->book, err) ||
        !cli_write_book(&comparison->book, &outputs, &source, err))
        return CLI_FAILED;
    return holds ? CLI_DONE : CLI_OVER_LIMIT;
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    struct comparison comparison = {
        call, call->args, (size_t)call->operand_count,
        .runs = calloc((size_t)call->operand_count, sizeof(struct rtl_run))};
    if (!comparison.runs) {
        (void)rtl_fail_memory(err);
        return CLI_FAILED;
    }
    int status = check_usage(&comparison, err) ? compare(&comparison, err) : CLI_USAGE;
    for (size_t i = 0; i < comparison.count; i++)
        rtl_run_free(&comparison.runs[i]);
    free(comparison.runs);
    rtl_book_free(&comparison.book);
    return status;
}

const struct cli_command cli_compare = {
    .name = "compare",
    .compat_name = "TraceLens_compare_perf_reports_pytorch",
    .operands = "BASELINE RUN...",
    .least_operands = 2,
    .most_operands = CLI_ANY_NUMBER,
    .help = "say what got faster or slower between traces or reports",
    .details = "Each run is a trace of any format, a workbook or a folder of CSV files.",
    .groups = {CLI_GROUP(options, 0), CLI_GROUP(cli_book_options, FIELD(outputs)),
               CLI_GROUP(cli_selection_options, FIELD(selection))},
    .args_size = sizeof(struct compare_args),
    .run = run,
};
