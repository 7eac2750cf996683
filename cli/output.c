/* Writes a report's result where the user wants it, and says what goes with it. */
#include "output.h"

#include "io/draft.h"
#include "io/progress.h"
#include "target.h"
#include "text/escape.h"

#define FIELD(name) offsetof(struct cli_output_args, name)

const struct rtl_option cli_output_option_rows[] = {
    {.name = "output",
     .letter = 'o',
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(output),
     .value = "FILE",
     .help = "write an .xlsx, .html, .md or .json file; - prints the sheets"},
    {.name = "output-xlsx-path",
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(xlsx_path),
     .value = "FILE",
     .help = "write a workbook"},
    {.name = "output-csvs-dir",
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(csv_folder),
     .value = "FOLDER",
     .help = "write one CSV file for each sheet"},
    {.name = "output-md-path",
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(markdown_path),
     .value = "FILE",
     .help = "write Markdown as well"},
    {.name = "write-md",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(write_markdown),
     .help = "write Markdown as well, beside the input"},
    {.name = "markdown",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(markdown),
     .help = "print Markdown, as for a comment on a pull request"},
    {.name = "json", .type = RTL_OPTION_FLAG, .offset = FIELD(json), .help = "print JSON"},
    RTL_FORCE_OPTION(FIELD(force)),
    {0},
};

struct output {
    const struct rtl_table_format *format;
    const char *path;
};

struct outputs {
    struct output items[RTL_COUNT(cli_output_option_rows)];
    size_t count;
};

static bool is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

static bool refuse_extension(const char *path, struct rtl_error *err)
{
    char known[256] = "";
    for (const struct rtl_table_format *const *each = rtl_table_formats; *each; each++)
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s",
                 !*known   ? ""
                 : each[1] ? ", "
                           : " or ",
                 (*each)->extensions[0]);
    return rtl_fail(err, "--output: '%s' does not end in %s; for CSV, use --output-csvs-dir", path,
                    known);
}

bool cli_output_args_check(struct cli_output_args *args, struct rtl_error *err)
{
    if (args->markdown && (args->markdown_path || args->json))
        return rtl_fail(err, "--markdown goes with neither --json nor --output-md-path");
    if (args->markdown)
        args->markdown_path = "-";
    if (args->output && !rtl_table_format_for(args->output))
        return refuse_extension(args->output, err);
    if (args->json && is_standard_output(args->output))
        return rtl_fail(err, "--json and -o - both need standard output; drop one");
    if (is_standard_output(args->markdown_path) && (args->json || is_standard_output(args->output)))
        return rtl_fail(err, "--output-md-path - needs standard output for itself");
    return true;
}

void cli_tell_outputs(const struct cli_output_args *args, struct rtl_request *request)
{
    const struct rtl_table_format *format =
        args->output ? rtl_table_format_for(args->output) : NULL;
    request->sheets.charts = format && format->has_charts;
    request->line_width = cli_width_of(stdout);
    if (args->json || args->xlsx_path || args->csv_folder ||
        (format && format != &rtl_format_text && format != &rtl_format_markdown))
        request->audience = RTL_FOR_PROGRAMS;
    else
        request->audience = args->markdown_path || format ? RTL_FOR_DOCUMENT : RTL_FOR_TERMINAL;
}

static void add_output(struct outputs *outputs, const struct rtl_table_format *format,
                       const char *path)
{
    if (path)
        outputs->items[outputs->count++] = (struct output){format, path};
}

/* Either default may be NULL. */
static struct outputs list_outputs(const struct cli_output_args *args, const char *default_workbook,
                                   const char *default_markdown)
{
    struct outputs outputs = {0};
    if (args->output)
        add_output(&outputs, rtl_table_format_for(args->output), args->output);
    add_output(&outputs, &rtl_format_xlsx, args->xlsx_path ? args->xlsx_path : default_workbook);
    add_output(&outputs, &rtl_format_csv_folder, args->csv_folder);
    add_output(&outputs, &rtl_format_json, args->json ? "-" : NULL);
    if (!outputs.count && !is_standard_output(args->markdown_path))
        add_output(&outputs, &rtl_format_text, "-");
    add_output(&outputs, &rtl_format_markdown,
               args->markdown_path ? args->markdown_path : default_markdown);
    return outputs;
}

bool cli_check_outputs(const struct cli_output_args *args, const char *input, struct rtl_error *err)
{
    const struct outputs outputs = list_outputs(args, NULL, NULL);
    cli_say_if_force_is_idle(args->force, args->output || args->xlsx_path || args->csv_folder ||
                                              args->markdown_path);
    for (const struct output *each = outputs.items; each < outputs.items + outputs.count; each++) {
        if (each->format->kind.classify &&
            !rtl_check_target(each->path, &each->format->kind,
                              rtl_naming_of(each->path, args->force), input, err))
            return false;
        for (const struct output *earlier = outputs.items; earlier < each; earlier++)
            if (strcmp(earlier->path, each->path) == 0 && earlier->format != each->format &&
                !is_standard_output(each->path))
                return rtl_fail(err, "%s: is named for two outputs; give each its own", each->path);
    }
    return true;
}

/* Which sheets there are is known only after the work. */
static bool check_csv_folder(const struct rtl_book *book, const struct cli_output_args *args,
                             struct rtl_error *err)
{
    for (size_t i = 0; args->csv_folder && i < book->tables.count; i++) {
        const struct rtl_table *table = book->tables.items[i];
        const struct rtl_file_kind kind = rtl_kind_of_sheet(table);
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s.csv", args->csv_folder, table->name);
        if (!table->is_for_charts &&
            !rtl_check_target(path, &kind, rtl_naming_of(path, args->force), NULL, err))
            return false;
    }
    return true;
}

/* The caller frees it; NULL when out of memory. */
static char *name_beside_input(const struct rtl_request *request)
{
    const struct rtl_report *report = request->report;
    const char *input = request->paths.items[0];
    char *path;
    if (!report->workbook)
        return strdup(report->compat_workbook);
    if (report->inputs == RTL_RANKS)
        return rtl_path_among(request->paths.items, request->paths.count, report->workbook);
    if (!report->input_ending || !rtl_has_suffix(input, report->input_ending))
        return rtl_path_beside(input, report->workbook);
    const int stem = (int)(strlen(input) - strlen(report->input_ending));
    return asprintf(&path, "%.*s%s", stem, input, report->workbook) < 0 ? NULL : path;
}

/* In the working folder, since the input's may be shared or read-only. TraceLens's names write
 * there. */
static char *name_workbook(const struct rtl_request *request)
{
    char *path = name_beside_input(request);
    const char *name = path && !request->sheets.compat ? basename(path) : path;
    return name == path ? path : memmove(path, name, strlen(name) + 1);
}

static bool wants_default_workbook(const struct rtl_request *request,
                                   const struct cli_output_args *args)
{
    if (args->output || args->xlsx_path)
        return false;
    return request->report->workbook ? !args->csv_folder && !args->json && !args->markdown
                                     : request->sheets.compat && request->report->compat_workbook;
}

static bool write_output(const struct rtl_request *request, const struct rtl_result *result,
                         const struct cli_output_args *args, struct output output,
                         struct rtl_error *err)
{
    const struct rtl_report *report = request->report;
    const char *input = request->paths.items[0];
    rtl_result_printer *print = output.format == &rtl_format_json ? report->print_json
                                : output.format == &rtl_format_text && !args->output ? report->print
                                                                                     : NULL;
    if (print && is_standard_output(output.path)) {
        rtl_progress_stop();
        return print(request, result, stdout, err);
    }
    const struct rtl_destination to = {
        output.path, input, report->title ? report->title : basename(input), !report->workbook};
    return rtl_book_write(&result->book, output.format, &to, err);
}

bool cli_write_result(const struct rtl_request *request, const struct rtl_result *result,
                      const struct cli_output_args *args, struct rtl_error *err)
{
    const struct rtl_book *book = &result->book;
    const char *input = request->paths.items[0];
    const bool adds_workbook = wants_default_workbook(request, args),
               adds_markdown = args->write_markdown && !args->markdown_path;
    char workbook[PATH_MAX], markdown[PATH_MAX];
    if (!check_csv_folder(book, args, err) ||
        (adds_workbook && !cli_choose_target(workbook, NULL, name_workbook(request),
                                             &rtl_format_xlsx.kind, false, input, err)) ||
        (adds_markdown && !cli_choose_target(markdown, NULL, rtl_path_beside(input, "_report.md"),
                                             &rtl_format_markdown.kind, false, input, err)))
        return false;
    const struct outputs outputs =
        list_outputs(args, adds_workbook ? workbook : NULL, adds_markdown ? markdown : NULL);
    bool shows_headlines = false;
    for (size_t i = 0; i < outputs.count; i++)
        for (size_t at = 1; at < request->paths.count; at++)
            if (!rtl_check_not_input(outputs.items[i].path, request->paths.items[at], err))
                return false;
    for (size_t i = 0; i < outputs.count; i++) {
        if (!write_output(request, result, args, outputs.items[i], err))
            return false;
        shows_headlines |= is_standard_output(outputs.items[i].path);
    }
    /* Only now, so that a failure is one line. */
    for (size_t i = 0; !shows_headlines && i < book->headlines.count; i++)
        cli_say("%s", book->headlines.items[i]);
    cli_say_remarks(book);
    for (size_t i = 0; i < outputs.count; i++)
        if (!is_standard_output(outputs.items[i].path))
            cli_say("wrote %s", outputs.items[i].path);
    return true;
}
