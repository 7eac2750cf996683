/* rtl merge: writes the traces of many ranks as one. */
#include "rewrite/merge.h"
#include "formats.h"
#include "io/draft.h"
#include "output.h"
#include "target.h"

struct merge_args {
    const char *output, *format;
    int alignment;
    bool keeps_frames, json, force;
    struct rtl_rank_options ranks;
};

/* As enum rtl_alignment. */
static const char *const alignments[] = {"none", "wall", "collectives", NULL};

#define AT(name) .offset = offsetof(struct merge_args, name)
static const struct rtl_option options[] = {
    {.name = "output",
     .letter = 'o',
     .type = RTL_OPTION_TEXT,
     AT(output),
     .value = "FILE",
     .help = "where to write (default: beside the traces' folder, as FOLDER_merged)"},
    {.name = "format",
     .letter = 'f',
     .type = RTL_OPTION_TEXT,
     AT(format),
     .value = "FORMAT",
     .help = "one of the formats above (default: by the output's extension, else perfetto)"},
    {.name = "align",
     .type = RTL_OPTION_CHOICE,
     AT(alignment),
     .choices = alignments,
     .fallback = "collectives",
     .help = "leave clocks as they are, go by their dates, or refine that on collectives"},
    {.name = "keep-python",
     .type = RTL_OPTION_FLAG,
     AT(keeps_frames),
     .help = "keep Python frames, which are most of a PyTorch trace's size"},
    {.name = "json", .type = RTL_OPTION_FLAG, AT(json), .help = "print the offsets as JSON"},
    CLI_FORCE_OPTION(offsetof(struct merge_args, force)),
    {0},
};

/* Not inside the folder, where it would be read as one more rank. */
static char *default_output(const struct rtl_rank_traces *ranks,
                            const struct rtl_exporter *exporter)
{
    char ending[64], *folder = rtl_path_among(ranks->paths.items, ranks->paths.count, ".");
    snprintf(ending, sizeof ending, "_merged%s", exporter->extensions[0]);
    char *path = folder ? rtl_path_beside(folder, ending) : NULL;
    free(folder);
    return path;
}

static bool merge(struct rtl_rank_traces *ranks, const struct merge_args *args,
                  const struct rtl_exporter *exporter, struct rtl_error *err)
{
    char path[PATH_MAX];
    cli_say_if_force_is_idle(args->force, args->output);
    bool ok = cli_choose_target(path, args->output, default_output(ranks, exporter),
                                &exporter->kind, args->force, NULL, err);
    for (size_t i = 0; ok && i < ranks->paths.count; i++)
        ok = rtl_check_not_input(path, ranks->paths.items[i], err);
    const struct rtl_merge_options chosen = {exporter, path, args->alignment, args->keeps_frames};
    struct rtl_book book = {0};
    ok = ok && rtl_read_ranks(ranks, &args->ranks, NULL, err) &&
         rtl_merge(ranks, &chosen, &book, err);
    cli_say_warnings(&book);
    ok = ok && rtl_book_write(&book, args->json ? &rtl_format_json : &rtl_format_text,
                              &(struct rtl_destination){"-", NULL, path, true}, err);
    if (ok)
        cli_say_remarks(&book);
    rtl_book_free(&book);
    if (ok)
        cli_say("wrote %s", path);
    return ok;
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct merge_args *args = call->args;
    const struct rtl_exporter *exporter = cli_choose_exporter(args->format, args->output, err);
    if (!exporter)
        return CLI_USAGE;
    if (args->output && strcmp(args->output, "-") == 0) {
        rtl_error_set(err, "-o -: the offsets go to standard output; name a file");
        return CLI_USAGE;
    }
    struct rtl_rank_traces ranks = {0};
    const struct rtl_texts paths = {(const char **)call->operands,
                                    .count = (size_t)call->operand_count};
    const bool ok = rtl_find_ranks(&ranks, &paths, &args->ranks, RTL_UNKNOWN, false, err) &&
                    merge(&ranks, args, exporter, err);
    rtl_rank_traces_free(&ranks);
    return cli_status_of(ok, err);
}

const struct cli_command cli_merge = {
    .name = "merge",
    .operands = "TRACE...",
    .most_operands = CLI_ANY_NUMBER,
    .help = "join the traces of many ranks and hosts into one, on one clock",
    .print_details = cli_print_formats,
    .groups = RTL_GROUPS({options, 0}, {rtl_rank_option_rows, offsetof(struct merge_args, ranks)}),
    .args_size = sizeof(struct merge_args),
    .run = run,
};
