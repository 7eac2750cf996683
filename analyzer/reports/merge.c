/* rtl merge: writes the traces of many ranks as one. */
#include "rewrite/merge.h"
#include "export/options.h"
#include "io/draft.h"
#include "reports/report.h"
#include "targets/target.h"

struct merge_request {
    struct rtl_request common;
    const char *output, *format;
    int alignment;
    bool keeps_frames, force;
    const struct rtl_exporter *exporter;
};

/* As enum rtl_alignment. */
static const char *const alignments[] = {"none", "wall", "collectives", NULL};

#define AT(name) .offset = offsetof(struct merge_request, name)
static const struct rtl_option options[] = {
    {.name = "output",
     .letter = 'o',
     .type = RTL_OPTION_TEXT,
     AT(output),
     .value = "FILE",
     .help = "where to write (default: beside the traces' folder, as FOLDER_merged)"},
    RTL_FORMAT_OPTION(offsetof(struct merge_request, format)),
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
    RTL_FORCE_OPTION(offsetof(struct merge_request, force)),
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

static bool check(struct rtl_request *common, struct rtl_error *err)
{
    struct merge_request *request = (struct merge_request *)common;
    if (common->open[0])
        return rtl_fail(err, "merge reads its traces one by one; give their paths");
    if (request->output && strcmp(request->output, "-") == 0)
        return rtl_fail(err, "-o -: the offsets go to standard output; name a file");
    return (request->exporter = rtl_choose_exporter(request->format, request->output, err)) != NULL;
}

static bool fill(struct rtl_request *common, struct rtl_result *result, struct rtl_error *err)
{
    const struct merge_request *request = (struct merge_request *)common;
    struct rtl_rank_traces *ranks = &common->rank_traces;
    char path[PATH_MAX];
    rtl_warn_if_force_is_idle(&result->book, request->force, request->output);
    bool ok = rtl_choose_target(path, request->output, default_output(ranks, request->exporter),
                                &request->exporter->kind, request->force, NULL, &result->book, err);
    for (size_t i = 0; ok && i < ranks->paths.count; i++)
        ok = rtl_check_not_input(path, ranks->paths.items[i], err);
    const struct rtl_merge_options chosen = {request->exporter, path, request->alignment,
                                             request->keeps_frames};
    if ((ok = ok && rtl_read_ranks(ranks, &common->ranks, NULL, err) &&
              rtl_merge(ranks, &chosen, &result->book, err)))
        rtl_book_aside(&result->book, "wrote %s", path);
    return ok;
}

const struct rtl_report rtl_report_merge = {
    .name = "merge",
    .inputs = RTL_RANKS,
    .options =
        RTL_GROUPS({options, 0}, {rtl_rank_option_rows, offsetof(struct rtl_request, ranks)}),
    .request_size = sizeof(struct merge_request),
    .check = check,
    .fill = fill,
};
