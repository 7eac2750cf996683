#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/draft.h"
#include "command.h"
#include "document.h"
#include "export/fusion.h"
#include "formats.h"
#include "input.h"
#include "model/join.h"
#include "model/scan.h"
#include "ranks.h"
#include "tables/tables.h"
#include "target.h"

enum alignment { AS_RECORDED, BY_DATE, BY_COLLECTIVES };

struct merge_args {
    const char *output, *format;
    int alignment;
    bool keeps_frames, json, force;
    struct cli_rank_args ranks;
};

static const char *const alignments[] = {"none", "wall", "collectives", NULL};

#define AT(name) .offset = offsetof(struct merge_args, name)
static const struct cli_option options[] = {
    {.name = "output",
     .letter = 'o',
     .type = CLI_TEXT,
     AT(output),
     .value = "FILE",
     .help = "where to write (default: beside the traces' folder, as FOLDER_merged)"},
    {.name = "format",
     .letter = 'f',
     .type = CLI_TEXT,
     AT(format),
     .value = "FORMAT",
     .help = "one of the formats above (default: by the output's extension, else perfetto)"},
    {.name = "align",
     .type = CLI_CHOICE,
     AT(alignment),
     .choices = alignments,
     .fallback = "collectives",
     .help = "leave clocks as they are, go by their dates, or refine that on collectives"},
    {.name = "keep-python",
     .type = CLI_FLAG,
     AT(keeps_frames),
     .help = "keep Python frames, which are most of a PyTorch trace's size"},
    {.name = "json", .type = CLI_FLAG, AT(json), .help = "print the offsets as JSON"},
    CLI_FORCE_OPTION(offsetof(struct merge_args, force)),
};

static bool align(struct rtl_job *job, enum alignment alignment, struct rtl_error *err)
{
    if (!rtl_job_match(job, RTL_UNKNOWN, err))
        return false;
    if (alignment == BY_COLLECTIVES)
        rtl_job_refine_clocks(job);
    for (size_t i = 0; alignment == AS_RECORDED && i < job->ranks.count; i++)
        job->ranks.items[i].shift_ns = 0;
    return !job->out_of_memory || rtl_fail_memory(err);
}

static bool fuse(const struct cli_ranks *ranks, bool keeps_frames, const char *path,
                 struct rtl_error *err)
{
    const struct rtl_job *job = &ranks->job;
    struct rtl_fusion_part *parts = calloc(job->ranks.count, sizeof *parts);
    const char *shortfall = NULL;
    for (size_t i = 0; parts && i < job->ranks.count; i++) {
        const struct rtl_rank *rank = &job->ranks.items[i];
        parts[i] = (struct rtl_fusion_part){ranks->paths.items[rank->source], rank->number,
                                            rank->shift_ns};
        shortfall = rank->is_cut_off ? "a rank's file is cut off" : shortfall;
    }
    bool ok = parts ? rtl_fuse(parts, job->ranks.count, keeps_frames, shortfall, path, err)
                    : rtl_fail_memory(err);
    free(parts);
    return ok;
}

/* Records are copied as they stand if that loses nothing: each file is then one whole rank. */
static bool can_fuse(const struct cli_ranks *ranks, const struct rtl_exporter *exporter)
{
    return ranks->all_are_chrome_json && exporter == rtl_exporters[0] && !ranks->has_shared_traces;
}

static bool join_rank(struct rtl_trace *whole, const struct cli_ranks *ranks,
                      const struct rtl_rank *rank, unsigned unwanted, struct rtl_error *err)
{
    struct rtl_trace *part = NULL;
    bool ok = rtl_run_read(&ranks->list.runs.items[rank->source], unwanted, &part, err) &&
              rtl_trace_load(part, err);
    /* Without a name for its machine, each node's first GPU would become the same one. */
    if (ok && !rtl_trace_property(part, "hostname") &&
        rank->standing.gpus_per_node != RTL_UNKNOWN) {
        char node[32];
        snprintf(node, sizeof node, "node %" PRId64, rank->number / rank->standing.gpus_per_node);
        rtl_trace_set_property(part, "hostname", node);
    }
    if (ok) {
        rtl_trace_claim_rank(part, rank->number);
        if (!rtl_trace_property(whole, "hostname") && rtl_trace_property(part, "hostname"))
            rtl_trace_set_property(whole, "hostname", rtl_trace_property(part, "hostname"));
        ok = rtl_trace_join(whole, part, rank->shift_ns, err);
    }
    rtl_trace_destroy(part);
    return ok;
}

static bool join(const struct cli_ranks *ranks, const struct rtl_exporter *exporter,
                 bool keeps_frames, const char *path, struct rtl_error *err)
{
    const struct rtl_job *job = &ranks->job;
    struct rtl_trace *whole = rtl_trace_create(ranks->paths.items[0]);
    bool *is_joined = calloc(ranks->paths.count, sizeof *is_joined);
    bool ok = (whole && is_joined) || rtl_fail_memory(err);
    for (size_t i = 0; ok && i < job->ranks.count; i++) {
        const struct rtl_rank *rank = &job->ranks.items[i];
        ok = is_joined[rank->source] ||
             join_rank(whole, ranks, rank, keeps_frames ? 0 : RTL_UNWANTED_FRAMES, err);
        is_joined[rank->source] = true;
    }
    if (ok) {
        char world_size[32];
        snprintf(world_size, sizeof world_size, "%" PRId64, job->world_size);
        rtl_trace_set_property(whole, "world_size", world_size);
        whole->format = "merged";
        ok = rtl_export(exporter, whole, &(struct rtl_export_options){.path = path}, err);
    }
    for (size_t i = 0; ok && i < whole->warnings.count; i++)
        cli_say("warning: %s", rtl_trace_text(whole, whole->warnings.items[i]));
    free(is_joined);
    rtl_trace_destroy(whole);
    return ok;
}

static bool print_offsets(const struct cli_ranks *ranks, bool as_json, const char *path,
                          struct rtl_error *err)
{
    static const struct rtl_column columns[] = {
        {"rank", RTL_COL_INTEGER, "the rank"},
        {"offset_ns", RTL_COL_INTEGER, "what was added to its times"},
        {"wall_clock_ns", RTL_COL_INTEGER, "the part that its date gave"},
        {"refined_ns", RTL_COL_INTEGER, "the part that collectives gave"},
        {"collectives", RTL_COL_INTEGER, "how many of them it shares with the ranks before"},
        {"host", RTL_COL_TEXT, "its machine"},
        {"trace", RTL_COL_TEXT, "its file"},
    };
    struct rtl_book book = {0};
    struct rtl_table *table = rtl_book_add(&book, "offsets", columns, RTL_COUNT(columns));
    for (size_t i = 0; table && i < ranks->job.ranks.count; i++) {
        const struct rtl_rank *rank = &ranks->job.ranks.items[i];
        const int64_t numbers[] = {rank->number, rank->shift_ns, rank->shift_ns - rank->refined_ns,
                                   rank->refined_ns, (int64_t)rank->refined_on};
        for (size_t at = 0; at < RTL_COUNT(numbers); at++)
            rtl_table_integer(table, numbers[at]);
        rtl_table_text(table, rtl_job_text(&ranks->job, rank->host));
        rtl_table_text(table, ranks->paths.items[rank->source]);
    }
    const struct rtl_destination to = {"-", NULL, path, true};
    bool ok =
        rtl_book_check(&book, err) && (as_json ? rtl_write_json : rtl_write_text)(&book, &to, err);
    rtl_book_free(&book);
    return ok;
}

/* Not inside the folder, where it would be read as one more rank. */
static char *default_output(const struct cli_ranks *ranks, const struct rtl_exporter *exporter)
{
    char ending[64], *folder = cli_path_among_ranks(ranks, ".");
    snprintf(ending, sizeof ending, "_merged%s", exporter->extensions[0]);
    char *path = folder ? cli_path_beside(folder, ending) : NULL;
    free(folder);
    return path;
}

static bool merge(struct cli_ranks *ranks, const struct merge_args *args,
                  const struct rtl_exporter *exporter, struct rtl_error *err)
{
    char path[PATH_MAX];
    cli_say_if_force_is_idle(args->force, args->output);
    bool ok = cli_choose_target(path, args->output, default_output(ranks, exporter),
                                rtl_kind_of_export(exporter), args->force, NULL, err);
    for (size_t i = 0; ok && i < ranks->paths.count; i++)
        ok = rtl_check_not_input(path, ranks->paths.items[i], err);
    ok = ok && cli_read_ranks(ranks, &args->ranks, NULL, err) &&
         align(&ranks->job, args->alignment, err) &&
         (can_fuse(ranks, exporter) ? fuse(ranks, args->keeps_frames, path, err)
                                    : join(ranks, exporter, args->keeps_frames, path, err)) &&
         print_offsets(ranks, args->json, path, err);
    fflush(stdout);
    for (size_t i = 0; ok && i < ranks->job.problems.count; i++)
        cli_say("%s", rtl_job_text(&ranks->job, ranks->job.problems.items[i]));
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
    struct cli_ranks ranks = {0};
    int status = cli_find_ranks(&ranks, call, &args->ranks, RTL_UNKNOWN, err);
    if (status == CLI_DONE && !merge(&ranks, args, exporter, err))
        status = CLI_FAILED;
    cli_ranks_free(&ranks);
    return status;
}

const struct cli_command cli_merge = {
    .name = "merge",
    .operands = "TRACE...",
    .most_operands = CLI_ANY_NUMBER,
    .help = "join the traces of many ranks and hosts into one, on one clock",
    .print_details = cli_print_formats,
    .groups = {CLI_GROUP(options, 0),
               CLI_GROUP(cli_rank_options, offsetof(struct merge_args, ranks))},
    .args_size = sizeof(struct merge_args),
    .run = run,
};
