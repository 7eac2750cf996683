#include "book.h"

#include "base/draft.h"
#include "base/progress.h"
#include "base/text.h"
#include "input.h"
#include "tables/tables.h"
#include "target.h"

#define FIELD(name) offsetof(struct cli_book_args, name)

const struct cli_option cli_book_options[7] = {
    {.name = "output",
     .letter = 'o',
     .type = CLI_TEXT,
     .offset = FIELD(output),
     .value = "FILE",
     .help = "write an .xlsx, .html, .md or .json file; - prints the sheets"},
    {.name = "output-xlsx-path",
     .type = CLI_TEXT,
     .offset = FIELD(xlsx_path),
     .value = "FILE",
     .help = "write a workbook"},
    {.name = "output-csvs-dir",
     .type = CLI_TEXT,
     .offset = FIELD(csv_folder),
     .value = "FOLDER",
     .help = "write one CSV file for each sheet"},
    {.name = "output-md-path",
     .type = CLI_TEXT,
     .offset = FIELD(markdown_path),
     .value = "FILE",
     .help = "write Markdown as well"},
    {.name = "write-md",
     .type = CLI_FLAG,
     .offset = FIELD(write_markdown),
     .help = "write Markdown as well, beside the input"},
    {.name = "json", .type = CLI_FLAG, .offset = FIELD(json), .help = "print the sheets as JSON"},
    CLI_FORCE_OPTION(FIELD(force)),
};

struct output {
    rtl_book_writer *write;
    const char *path;
};

struct plan {
    struct output outputs[RTL_COUNT(cli_book_options)];
    size_t count;
};

static rtl_book_writer *writer_for(const char *path)
{
    static const struct output forms[] = {{rtl_write_xlsx, ".xlsx"}, {rtl_write_html, ".html"},
                                          {rtl_write_html, ".htm"},  {rtl_write_markdown, ".md"},
                                          {rtl_write_json, ".json"}, {rtl_write_json, ".json.gz"}};
    for (size_t i = 0; i < RTL_COUNT(forms); i++)
        if (rtl_has_suffix(path, forms[i].path))
            return forms[i].write;
    return strcmp(path, "-") == 0 ? rtl_write_text : NULL;
}

static bool is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

bool cli_book_args_check(const struct cli_book_args *args, struct rtl_error *err)
{
    if (args->output && !writer_for(args->output))
        return rtl_fail(err,
                        "--output: '%s' does not end in .xlsx, .html, .md or .json; for CSV, use "
                        "--output-csvs-dir",
                        args->output);
    if (args->json && is_standard_output(args->output))
        return rtl_fail(err, "--json and -o - both need standard output; drop one");
    if (is_standard_output(args->markdown_path) && (args->json || is_standard_output(args->output)))
        return rtl_fail(err, "--output-md-path - needs standard output for itself");
    return true;
}

bool cli_book_wants_charts(const struct cli_book_args *args)
{
    return args->output && writer_for(args->output) == rtl_write_html;
}

bool cli_book_has_output(const struct cli_book_args *args)
{
    return args->output || args->xlsx_path || args->csv_folder || args->markdown_path ||
           args->write_markdown || args->json;
}

/* All forms but the page get the book without the tables that are only for its charts. */
static bool write_form(const struct rtl_book *book, rtl_book_writer *write,
                       const struct rtl_destination *to, struct rtl_error *err)
{
    struct rtl_book sheets = *book;
    sheets.tables.count = 0;
    if (!(sheets.tables.items = calloc(book->tables.count + 1, sizeof(void *))))
        return rtl_fail_memory(err);
    for (size_t i = 0; i < book->tables.count; i++)
        if (write == rtl_write_html || !book->tables.items[i]->is_for_charts)
            sheets.tables.items[sheets.tables.count++] = book->tables.items[i];
    if (is_standard_output(to->path))
        rtl_progress_stop();
    rtl_progress_enter("writing");
    const bool ok = write(&sheets, to, err);
    rtl_progress_leave();
    free((void *)sheets.tables.items);
    return ok;
}

static void add_output(struct plan *plan, rtl_book_writer *write, const char *path)
{
    if (path)
        plan->outputs[plan->count++] = (struct output){write, path};
}

static struct plan plan_outputs(const struct cli_book_args *args, const char *default_workbook,
                                const char *default_markdown)
{
    struct plan plan = {0};
    if (args->output)
        add_output(&plan, writer_for(args->output), args->output);
    add_output(&plan, rtl_write_xlsx, args->xlsx_path);
    add_output(&plan, rtl_write_csv_folder, args->csv_folder);
    add_output(&plan, rtl_write_json, args->json ? "-" : NULL);
    if (!plan.count && default_workbook)
        add_output(&plan, rtl_write_xlsx, default_workbook);
    if (!plan.count && !is_standard_output(args->markdown_path))
        add_output(&plan, rtl_write_text, "-");
    if (args->markdown_path || args->write_markdown)
        add_output(&plan, rtl_write_markdown,
                   args->markdown_path ? args->markdown_path : default_markdown);
    return plan;
}

/* NULL for standard output, and for a folder. */
static const struct rtl_kind *kind_written_by(rtl_book_writer *write)
{
    return write == rtl_write_xlsx       ? &rtl_kind_workbook
           : write == rtl_write_html     ? &rtl_kind_page
           : write == rtl_write_markdown ? &rtl_kind_markdown
           : write == rtl_write_json     ? &rtl_kind_sheets
                                         : NULL;
}

bool cli_book_check_targets(const struct cli_book_args *args, const char *input,
                            struct rtl_error *err)
{
    const struct plan plan = plan_outputs(args, NULL, NULL);
    cli_say_if_force_is_idle(args->force, args->output || args->xlsx_path || args->csv_folder ||
                                              args->markdown_path);
    for (const struct output *each = plan.outputs; each < plan.outputs + plan.count; each++) {
        const struct rtl_kind *kind = kind_written_by(each->write);
        if (kind &&
            !cli_check_target(each->path, kind, cli_naming_of(each->path, args->force), input, err))
            return false;
        for (const struct output *earlier = plan.outputs; earlier < each; earlier++)
            if (strcmp(earlier->path, each->path) == 0 && earlier->write != each->write &&
                !is_standard_output(each->path))
                return rtl_fail(err, "%s: is named for two outputs; give each its own", each->path);
    }
    return true;
}

/* Which sheets there are is known only after the work. */
static bool check_csv_folder(const struct rtl_book *book, const struct cli_book_args *args,
                             struct rtl_error *err)
{
    for (size_t i = 0; args->csv_folder && i < book->tables.count; i++) {
        const struct rtl_table *table = book->tables.items[i];
        const struct rtl_kind kind = rtl_kind_of_sheet(table);
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s.csv", args->csv_folder, table->name);
        if (!table->is_for_charts &&
            !cli_check_target(path, &kind, cli_naming_of(path, args->force), NULL, err))
            return false;
    }
    return true;
}

bool cli_write_book(const struct rtl_book *book, const struct cli_book_args *args,
                    const struct cli_book_source *source, struct rtl_error *err)
{
    char *default_markdown = cli_path_beside(source->inputs[0], "_report.md");
    struct plan plan = plan_outputs(args, source->default_workbook, default_markdown);
    char chosen[RTL_COUNT(plan.outputs)][PATH_MAX];
    bool ok = (default_markdown || rtl_fail_memory(err)) && check_csv_folder(book, args, err),
         shows_headlines = false;
    for (size_t i = 0; ok && i < plan.count; i++) {
        struct output *output = &plan.outputs[i];
        if (output->path != source->default_workbook && output->path != default_markdown)
            continue;
        snprintf(chosen[i], PATH_MAX, "%s", output->path);
        cli_step_aside(chosen[i], kind_written_by(output->write), CLI_CHOSEN, source->inputs[0]);
        output->path = chosen[i];
    }
    for (size_t i = 0; i < plan.count; i++)
        for (size_t at = 1; ok && at < source->input_count; at++)
            ok = rtl_check_not_input(plan.outputs[i].path, source->inputs[at], err);
    for (size_t i = 0; ok && i < plan.count; i++) {
        const struct rtl_destination to = {plan.outputs[i].path, source->inputs[0], source->title,
                                           !source->default_workbook};
        ok = write_form(book, plan.outputs[i].write, &to, err) && rtl_book_check(book, err);
        shows_headlines |= is_standard_output(to.path);
    }
    /* Only now, so that a failure is one line. */
    fflush(stdout);
    for (size_t i = 0; ok && !shows_headlines && i < book->headlines.count; i++)
        cli_say("%s", book->headlines.items[i]);
    for (size_t i = 0; ok && i < book->remarks.count; i++)
        cli_say("%s", book->remarks.items[i]);
    if (ok && source->trace)
        cli_warn_of_flaws(source->trace);
    for (size_t i = 0; ok && i < plan.count; i++)
        if (!is_standard_output(plan.outputs[i].path))
            cli_say("wrote %s", plan.outputs[i].path);
    free(default_markdown);
    return ok;
}
