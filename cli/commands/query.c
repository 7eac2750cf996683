/* rtl query: one question in SQL, or a prompt for many. */
#include "reports/query.h"
#include "inputs/json_file.h"
#include "io/draft.h"
#include "io/progress.h"
#include "output.h"
#include "query/query.h"
#include "target.h"
#include "text/escape.h"

#include <unistd.h>

struct query_args {
    const char *output;
    bool json, csv, markdown, force;
};

#define AT(name) .offset = offsetof(struct query_args, name)
static const struct rtl_option options[] = {
    {.name = "output",
     .letter = 'o',
     .type = RTL_OPTION_TEXT,
     AT(output),
     .value = "FILE",
     .help = "write a .csv, .json, .md, .xlsx or .html file"},
    {.name = "json",
     .type = RTL_OPTION_FLAG,
     AT(json),
     .help = "print {\"columns\": [...], \"rows\": [[...]]}"},
    {.name = "csv", .type = RTL_OPTION_FLAG, AT(csv), .help = "print CSV"},
    {.name = "markdown", .type = RTL_OPTION_FLAG, AT(markdown), .help = "print Markdown"},
    RTL_FORCE_OPTION(offsetof(struct query_args, force)),
    {0},
};

static const struct rtl_table_format *format_of(const struct query_args *args)
{
    const char *path = args->output ? args->output : "-";
    const struct rtl_table_format *format = rtl_table_format_for(path);
    if (args->json || format == &rtl_format_json)
        return &rtl_format_json_rows;
    if (args->csv || rtl_has_suffix(path, ".csv") || rtl_has_suffix(path, ".csv.gz"))
        return &rtl_format_csv_file;
    return args->markdown ? &rtl_format_markdown : format;
}

/* Only a terminal gets names that are cut to fit. */
static bool show(const struct query_args *args, const struct rtl_book *book, struct rtl_error *err)
{
    const struct rtl_table_format *format = format_of(args);
    rtl_progress_stop();
    if (format != &rtl_format_text)
        return rtl_book_write(
            book, format,
            &(struct rtl_destination){args->output ? args->output : "-", .title = "Query"}, err);
    return rtl_print_fitted(*book->tables.items, isatty(STDOUT_FILENO) ? cli_width_of(stdout) : 0,
                            stdout) ||
           rtl_fail_memory(err);
}

static void answer(const struct query_args *args, const struct rtl_result *result, const char *text)
{
    struct rtl_book book = {0};
    struct rtl_error err;
    if (*text == '.')
        rtl_add_schema(&book);
    if (!((*text == '.' ? rtl_book_check(&book, &err)
                        : rtl_query_again(result, text, &book, &err)) &&
          show(args, &book, &err)))
        cli_say("%s", err.message);
    cli_say_remarks(&book);
    rtl_book_free(&book);
}

static bool prompt(const struct query_args *args, const struct rtl_result *result,
                   struct rtl_error *err)
{
    char *line = NULL, *text = NULL;
    size_t room;
    bool ok = true;
    rtl_progress_stop();
    fputs("End a query with a semicolon. .schema lists the tables, and .quit or Ctrl-D ends.\n",
          stderr);
    while (ok && fputs(text ? "...> " : "rtl> ", stderr) >= 0 && getline(&line, &room, stdin) > 0) {
        const char *start = line + strspn(line, " \t\r\n");
        char *longer = NULL;
        if (!text && (strncmp(start, ".q", 2) == 0 || strncmp(start, ".e", 2) == 0))
            break;
        if (!text && !*start)
            continue;
        ok = asprintf(&longer, "%s%s", text ? text : "", text ? line : start) >= 0 ||
             rtl_fail_memory(err);
        free(text);
        text = ok ? longer : NULL;
        if (ok && (*text == '.' || rtl_sql_is_complete(text))) {
            answer(args, result, text);
            free(text);
            text = NULL;
        }
    }
    free(text);
    free(line);
    return ok;
}

/* The query is the last operand unless that is a file, and else it is on standard input. */
static bool find_query(struct rtl_query_request *request, char **piped, struct rtl_error *err)
{
    struct rtl_texts *paths = &request->common.paths;
    const char *last = paths->count ? paths->items[paths->count - 1] : "-";
    if (request->sql || request->lists_schema)
        return true;
    if (paths->count > 1 && strcmp(last, "-") != 0 && access(last, F_OK) != 0 &&
        strpbrk(last, " \t\n(")) {
        request->sql = paths->items[--paths->count];
        return true;
    }
    for (size_t i = 0; i < paths->count; i++)
        if (strcmp(paths->items[i], "-") == 0)
            return rtl_fail(err,
                            "standard input has the trace, so give the query as the last operand");
    if (!paths->count || isatty(STDIN_FILENO))
        return true;
    request->sql = *piped = rtl_read_small_text("-", err);
    /* SQLite ends a comment only at a line feed. */
    for (char *at = *piped; at && (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? '\r' : '\n';
    return *piped || rtl_error_prefix(err, "standard input");
}

static bool check_args(const struct query_args *args, const struct rtl_query_request *request,
                       struct rtl_error *err)
{
    if (args->json + args->csv + args->markdown > 1)
        return rtl_fail(err, "choose one of --json, --csv and --markdown");
    if (!format_of(args))
        return rtl_fail(err, "--output: '%s' does not end in .csv, .json, .md, .xlsx or .html",
                        args->output);
    return !args->output || request->sql || request->lists_schema ||
           rtl_fail(err, "--output needs a query");
}

/* Whether a CSV file is an earlier answer shows only in the columns. */
static bool check_output(const struct query_args *args, const struct rtl_request *request,
                         const struct rtl_book *book, struct rtl_error *err)
{
    const struct rtl_file_kind kind = format_of(args) == &rtl_format_csv_file
                                          ? rtl_kind_of_sheet(*book->tables.items)
                                          : format_of(args)->kind;
    bool ok =
        !args->output || !kind.classify ||
        rtl_check_target(args->output, &kind, rtl_naming_of(args->output, args->force), NULL, err);
    for (size_t i = 0; ok && args->output && i < request->paths.count; i++)
        ok = rtl_check_not_input(args->output, request->paths.items[i], err);
    return ok;
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct query_args *args = call->args;
    struct rtl_query_request *request = (struct rtl_query_request *)call->request;
    struct rtl_result result = {0};
    char *piped = NULL;
    cli_say_if_force_is_idle(args->force, args->output);
    bool ok = ((find_query(request, &piped, err) && check_args(args, request, err)) ||
               rtl_blame_usage(err)) &&
              rtl_request_check(call->request, call->program, err) &&
              rtl_report_run(call->request, &result, err);
    const bool is_answered = result.book.tables.count;
    cli_say_warnings(&result.book);
    ok = ok && (!is_answered || (check_output(args, call->request, &result.book, err) &&
                                 show(args, &result.book, err)));
    if (ok)
        cli_say_remarks(&result.book);
    if (ok && args->output && strcmp(args->output, "-") != 0)
        cli_say("wrote %s", args->output);
    ok = ok && (is_answered || prompt(args, &result, err));
    rtl_result_free(call->request, &result);
    free(piped);
    return cli_status_of(ok, err);
}

const struct cli_command cli_query = {
    .name = "query",
    .operands = "TRACE... [SQL]",
    .most_operands = CLI_ANY_NUMBER,
    .help = "ask anything of one trace or many, in SQL",
    .details = "With no SQL it reads the query from standard input, or on a terminal is a prompt.",
    .groups = RTL_GROUPS({options, 0}),
    .report = &rtl_report_query,
    .args_size = sizeof(struct query_args),
    .run = run,
};
