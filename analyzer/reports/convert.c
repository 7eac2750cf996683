/* rtl convert: writes a trace in another format. */
#include "export/options.h"
#include "inputs/trace.h"
#include "io/draft.h"
#include "reports/document.h"
#include "reports/report.h"
#include "rewrite/marks.h"
#include "targets/target.h"

struct convert_request {
    struct rtl_request common;
    const char *output, *format;
    bool no_launches, marks_path, force;
    struct rtl_timeline_options timeline;
    const struct rtl_exporter *exporter;
};

#define FIELD(name) offsetof(struct convert_request, name)

static const struct rtl_option options[] = {
    {.name = "output",
     .letter = 'o',
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(output),
     .value = "FILE",
     .help = "where to write, gzipped if it ends in .gz; - is standard output (default: beside the "
             "input)"},
    RTL_FORMAT_OPTION(FIELD(format)),
    {.name = "no-launches",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(no_launches),
     .help = "leave out arrows and launch ticks, for a smaller timeline"},
    {.name = "critical-path",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(marks_path),
     .help = "add a track with each step's critical path, and mark the work that is on it"},
    RTL_FORCE_OPTION(FIELD(force)),
    {0},
};

static bool check(struct rtl_request *common, struct rtl_error *err)
{
    struct convert_request *request = (struct convert_request *)common;
    const struct rtl_exporter *exporter = request->exporter =
        rtl_choose_exporter(request->format, request->output, err);
    if (!exporter || !rtl_timeline_options_check(&request->timeline, exporter, err))
        return false;
    if (common->paths.count != 1)
        return rtl_fail(err, "name one trace; usage: rtl convert [options] TRACE");
    if (common->audience == RTL_FOR_PROGRAMS && request->output &&
        strcmp(request->output, "-") == 0)
        return rtl_fail(err, "--json and -o - both need standard output; drop one");
    if (request->no_launches && exporter->has_no_arrows)
        return rtl_fail(err, "--no-launches: the format %s has no arrows to leave out",
                        exporter->name);
    if (request->marks_path && common->open[0])
        return rtl_fail(err, "--critical-path would change an open trace; give its path");
    return !request->marks_path || exporter->has_tracks ||
           rtl_fail(err, "--critical-path: the format %s has no tracks to show it on",
                    exporter->name);
}

/* A default name is never the input's, nor the one that the input would unpack to. */
static char *default_output(const char *input, const struct rtl_exporter *exporter)
{
    char *path = rtl_path_beside(input, exporter->extensions[0]);
    if (!path || strncmp(path, input, strlen(path)) != 0)
        return path;
    free(path);
    char ending[64];
    snprintf(ending, sizeof ending, ".%s%s", exporter->name, exporter->extensions[0]);
    return rtl_path_beside(input, ending);
}

/* The result gets its memory first, so that no lack of it fails a run whose file is in place. */
static bool make_room(struct rtl_book *book, struct rtl_table *files, const char *path)
{
    enum { LINES = 64 };
    rtl_str name;
    return files && !files->out_of_memory && !book->out_of_memory &&
           RTL_RESERVE(&files->cells, LINES) &&
           rtl_strtab_intern(&files->strings, path, strlen(path), &name) &&
           RTL_RESERVE(&book->asides, book->asides.count + LINES) &&
           rtl_arena_alloc(&book->arena, 1);
}

static bool convert(struct rtl_trace *trace, const struct convert_request *request, char *path,
                    struct rtl_book *book, struct rtl_error *err)
{
    static const struct rtl_column column = {"file", RTL_COL_TEXT, "that was written"};
    if (trace->totals.count && !trace->ops.count && !trace->slices.count)
        return rtl_fail(err,
                        "%s: holds totals and no events, so there is nothing to convert; name the "
                        "run's trace file",
                        trace->path);
    struct rtl_paths files = {0};
    const struct rtl_export_options export = {.path = path,
                                              .no_launches = request->no_launches,
                                              .files = &files,
                                              .timeline = request->timeline};
    struct rtl_table *table = rtl_book_add(book, "files", &column, 1);
    const bool ok = (make_room(book, table, path) || rtl_fail_memory(err)) &&
                    rtl_check_not_input(path, trace->path, err) &&
                    (!request->marks_path || rtl_mark_critical_path(trace, err)) &&
                    rtl_export(request->exporter, trace, &export, err);
    if (ok)
        rtl_pass_on_flaws(trace, book);
    for (size_t i = 0; ok && i < RTL_MAX(files.count, (size_t)1); i++) {
        const char *file = files.count ? files.items[i] : path;
        rtl_table_text(table, file);
        if (strcmp(file, "-") != 0)
            rtl_book_aside(book, "wrote %s", file);
    }
    for (size_t i = 0; i < files.count; i++)
        free(files.items[i]);
    free(files.items);
    return ok;
}

static bool fill(struct rtl_request *common, struct rtl_result *result, struct rtl_error *err)
{
    const struct convert_request *request = (struct convert_request *)common;
    const char *input = *common->paths.items;
    struct rtl_trace **trace = &result->sources.subjects[0].trace;
    char path[PATH_MAX];
    rtl_warn_if_force_is_idle(&result->book, request->force, request->output);
    *trace = common->open[0];
    const bool ok =
        rtl_choose_target(path, request->output, default_output(input, request->exporter),
                          &request->exporter->kind, request->force, input, &result->book, err) &&
        (*trace || rtl_open_selected(input, 0, &common->selection, trace, err));
    rtl_pass_on_warnings(*trace, &result->book);
    return ok && convert(*trace, request, path, &result->book, err);
}

static bool print_json(const struct rtl_request *common, const struct rtl_result *result,
                       FILE *file, struct rtl_error *err)
{
    const struct rtl_table *files = rtl_book_table(&result->book, "files");
    cJSON *document = rtl_document_create();
    rtl_document_add_text(document, "output", rtl_table_text_at(files, 0, "file"));
    cJSON *list = rtl_document_add_array(document, "files");
    for (size_t i = 0; i < rtl_table_rows(files); i++)
        rtl_document_add_text(list, NULL, rtl_table_text_at(files, i, "file"));
    rtl_document_add_text(document, "format",
                          ((const struct convert_request *)common)->exporter->name);
    rtl_document_add_coverage(document, result->sources.subjects[0].trace);
    return rtl_document_print(document, file, err);
}

const struct rtl_report rtl_report_convert = {
    .name = "convert",
    .inputs = RTL_ANY_TRACES,
    .options = RTL_GROUPS({options, 0}, {rtl_timeline_option_rows, FIELD(timeline)},
                          RTL_SELECTION_OPTIONS),
    .request_size = sizeof(struct convert_request),
    .check = check,
    .fill = fill,
    .print_json = print_json,
};
