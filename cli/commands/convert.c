/* rtl convert: writes a trace in another format. */
#include "export/export.h"
#include "export/options.h"
#include "formats.h"
#include "input.h"
#include "io/draft.h"
#include "reports/document.h"
#include "rewrite/marks.h"
#include "target.h"

struct convert_args {
    const char *output, *format;
    bool no_launches, marks_path, json, force;
    struct rtl_timeline_options timeline;
    struct rtl_selection_options selection;
};

#define FIELD(name) offsetof(struct convert_args, name)

static const struct rtl_option options[] = {
    {.name = "output",
     .letter = 'o',
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(output),
     .value = "FILE",
     .help = "where to write, gzipped if it ends in .gz; - is standard output (default: beside the "
             "input)"},
    {.name = "format",
     .letter = 'f',
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(format),
     .value = "FORMAT",
     .help = "one of the formats above (default: by the output's extension, else perfetto)"},
    {.name = "no-launches",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(no_launches),
     .help = "leave out arrows and launch ticks, for a smaller timeline"},
    {.name = "critical-path",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(marks_path),
     .help = "add a track with each step's critical path, and mark the work that is on it"},
    {.name = "json",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(json),
     .help = "print what was written as JSON"},
    CLI_FORCE_OPTION(FIELD(force)),
    {0},
};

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

static bool announce(const struct rtl_trace *trace, const struct rtl_exporter *exporter,
                     const struct rtl_paths *files, bool as_json, struct rtl_error *err)
{
    if (as_json) {
        cJSON *document = rtl_document_create();
        rtl_document_add_text(document, "output", files->items[0]);
        cJSON *list = rtl_document_add_array(document, "files");
        for (size_t i = 0; i < files->count; i++)
            rtl_document_add_text(list, NULL, files->items[i]);
        rtl_document_add_text(document, "format", exporter->name);
        rtl_document_add_coverage(document, trace);
        return rtl_document_print(document, stdout, err);
    }
    cli_warn_of_flaws(trace);
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(files->items[i], "-") != 0)
            cli_say("wrote %s", files->items[i]);
    return true;
}

static bool convert(struct rtl_trace *trace, const struct rtl_exporter *exporter,
                    const struct convert_args *args, char *path, struct rtl_error *err)
{
    if (trace->totals.count && !trace->ops.count && !trace->slices.count)
        return rtl_fail(err,
                        "%s: holds totals and no events, so there is nothing to convert; name "
                        "the run's trace file",
                        trace->path);
    struct rtl_paths files = {0}, alone = {&path, .count = 1};
    const struct rtl_export_options export = {.path = path,
                                              .no_launches = args->no_launches,
                                              .files = &files,
                                              .timeline = args->timeline};
    bool ok = rtl_check_not_input(path, trace->path, err) &&
              rtl_export(exporter, trace, &export, err) &&
              announce(trace, exporter, files.count ? &files : &alone, args->json, err);
    for (size_t i = 0; i < files.count; i++)
        free(files.items[i]);
    free(files.items);
    return ok;
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct convert_args *args = call->args;
    const struct rtl_exporter *exporter = cli_choose_exporter(args->format, args->output, err);
    if (!exporter || !rtl_timeline_options_check(&args->timeline, exporter, err))
        return CLI_USAGE;
    if (args->json && args->output && strcmp(args->output, "-") == 0) {
        rtl_error_set(err, "--json and -o - both need standard output; drop one");
        return CLI_USAGE;
    }
    if (args->no_launches && exporter->has_no_arrows) {
        rtl_error_set(err, "--no-launches: the format %s has no arrows to leave out",
                      exporter->name);
        return CLI_USAGE;
    }
    if (args->marks_path && !exporter->has_tracks) {
        rtl_error_set(err, "--critical-path: the format %s has no tracks to show it on",
                      exporter->name);
        return CLI_USAGE;
    }
    const char *input = call->operands[0];
    char path[PATH_MAX];
    cli_say_if_force_is_idle(args->force, args->output);
    if (!cli_choose_target(path, args->output, default_output(input, exporter), &exporter->kind,
                           args->force, input, err))
        return CLI_FAILED;
    struct rtl_trace *trace;
    const bool ok = cli_open_trace(input, &args->selection, &trace, err) &&
                    (!args->marks_path || rtl_mark_critical_path(trace, err)) &&
                    convert(trace, exporter, args, path, err);
    rtl_trace_destroy(trace);
    return cli_status_of(ok, err);
}

const struct cli_command cli_convert = {
    .name = "convert",
    .operands = "TRACE",
    .least_operands = 1,
    .most_operands = 1,
    .help = "write a trace in another format, by default a timeline for Perfetto",
    .print_details = cli_print_formats,
    .groups = RTL_GROUPS({options, 0}, {rtl_timeline_option_rows, FIELD(timeline)},
                         {rtl_selection_option_rows, FIELD(selection)}),
    .args_size = sizeof(struct convert_args),
    .run = run,
};
