/* Which sheets a job gets, and which machine each rank is on. */
#include "sheets/collectives/view.h"
#include "sheets/sheet.h"

#include <stdlib.h>

/* A workbook has 16,384 columns, and a rank takes up to ten. */
enum { MOST_RANKS_IN_COLUMNS = 1600, MOST_LISTED_UNASKED = 1000000 };

#define AT(field) .offset = offsetof(struct rtl_collective_options, field)

const struct rtl_option rtl_collective_option_rows[] = {
    {.name = "world-size",
     .type = RTL_OPTION_COUNT,
     AT(world_size),
     .least = 1,
     .most = RTL_MOST_RANKS,
     .help = "how many ranks the job has (default: as the traces say)"},
    {.name = "gpus-per-node",
     .type = RTL_OPTION_COUNT,
     AT(gpus_per_node),
     .least = 1,
     .help =
         "tells groups within a machine from those across several (default: as the traces say)"},
    {.name = "agg-metrics",
     .type = RTL_OPTION_WORDS,
     AT(statistics),
     .value = "NAME...",
     .help = "the summaries' statistics, from mean, median, min, max, std and sum (default: the "
             "first four)"},
    {.name = "all2allv-heatmap",
     .type = RTL_OPTION_FLAG,
     AT(heat_map),
     .help = "add what each rank sent to each other in uneven all-to-alls"},
    {.name = "detailed-analysis",
     .type = RTL_OPTION_FLAG,
     AT(details),
     .help = "list every kernel and collective, even if there are over a million"},
    {.name = "summaries-only", .type = RTL_OPTION_FLAG, AT(no_details), .help = "list none"},
    {0},
};

static const struct rtl_option statistic_choice = {.type = RTL_OPTION_CHOICE,
                                                   .choices = rtl_statistic_names};

bool rtl_collective_options_check(const struct rtl_collective_options *options,
                                  struct rtl_error *err)
{
    for (size_t i = 0; i < options->statistics.count; i++)
        if (!rtl_option_set(&statistic_choice, &(int){0}, options->statistics.items[i], err))
            return rtl_error_prefix(err, "--agg-metrics");
    return !options->details || !options->no_details ||
           rtl_fail(err, "--detailed-analysis and --summaries-only contradict each other");
}

static void destroy_view(void *kept)
{
    struct rtl_job_view *view = kept;
    rtl_job_free(&view->job);
    void *lists[] = {view->statistics.items,
                     view->nodes,
                     (void *)view->spans,
                     view->synchronising.items,
                     view->uneven.items,
                     view->first_rows,
                     view};
    for (size_t i = 0; i < RTL_COUNT(lists); i++)
        free(lists[i]);
}

/* By count where that is known, else by the hosts' names. */
static bool place_ranks(struct rtl_job_view *view, int64_t gpus_per_node)
{
    const struct rtl_job *job = &view->job;
    struct rtl_map hosts = {0};
    for (size_t i = 0; gpus_per_node == RTL_UNKNOWN && i < job->ranks.count; i++)
        if (!job->ranks.items[i].host)
            return true;
    bool ok = (view->nodes = calloc(job->ranks.count + 1, sizeof *view->nodes)) != NULL;
    for (size_t i = 0; ok && i < job->ranks.count; i++) {
        uint64_t *node = rtl_map_at(&hosts, job->ranks.items[i].host);
        if (!(ok = node != NULL))
            break;
        *node = *node ? *node : hosts.count;
        view->nodes[i] = gpus_per_node == RTL_UNKNOWN ? (int64_t)*node - 1
                                                      : job->ranks.items[i].number / gpus_per_node;
    }
    rtl_map_free(&hosts);
    return ok;
}

static const char *span_of(const struct rtl_job_view *view, const struct rtl_comm_group *group,
                           int64_t gpus_per_node)
{
    const struct rtl_job *job = &view->job;
    const char *members = gpus_per_node == RTL_UNKNOWN ? "" : rtl_job_text(job, group->members);
    int64_t first = rtl_next_listed(&members);
    for (int64_t other; (other = rtl_next_listed(&members)) != RTL_UNKNOWN;)
        if (other / gpus_per_node != first / gpus_per_node)
            return "inter_node";
    if (first != RTL_UNKNOWN)
        return "intra_node";
    if (!group->collectives.count || (job->has_groups && !group->name))
        return "unknown";
    const struct rtl_collective *collective = &job->collectives.items[group->collectives.items[0]];
    const struct rtl_arrival lowest = rtl_job_arrival(job, collective, 0);
    for (size_t i = 1; i < collective->part_count; i++)
        if (view->nodes[rtl_job_arrival(job, collective, i).rank] != view->nodes[lowest.rank])
            return "inter_node";
    return lowest.message->group_size > collective->part_count ? "unknown" : "intra_node";
}

static bool fill_view(struct rtl_job_view *view, const struct rtl_collective_options *options)
{
    const struct rtl_job *job = &view->job;
    int64_t gpus_per_node = options->gpus_per_node != RTL_UNKNOWN
                                ? options->gpus_per_node
                                : job->ranks.items->standing.gpus_per_node;
    bool ok = place_ranks(view, gpus_per_node) &&
              (!view->nodes || (view->spans = calloc(job->groups.count + 1, sizeof *view->spans)));
    for (size_t i = 0; view->nodes && view->spans && i < job->groups.count; i++)
        view->spans[i] = span_of(view, &job->groups.items[i], gpus_per_node);
    for (int i = 0;
         ok && i < (options->statistics.count ? (int)options->statistics.count : RTL_DEVIATION);
         i++) {
        struct rtl_error checked_before;
        int statistic = i;
        if (options->statistics.count)
            rtl_option_set(&statistic_choice, &statistic, options->statistics.items[i],
                           &checked_before);
        ok = RTL_PUSH(&view->statistics, statistic);
    }
    for (uint32_t i = 0; ok && i < job->collectives.count; i++) {
        if (rtl_is_uneven_all_to_all(job, &job->collectives.items[i]))
            ok = RTL_PUSH(&view->uneven, i);
        else if (rtl_synchronises(job, &job->collectives.items[i]))
            ok = RTL_PUSH(&view->synchronising, i);
    }
    view->lists_ranks = job->ranks.count <= MOST_RANKS_IN_COLUMNS;
    return ok;
}

static void check_clocks(struct rtl_job *job, bool compat)
{
    if (!rtl_job_clocks_disagree(job))
        return;
    if (!compat)
        rtl_job_refine_clocks(job);
    rtl_job_note(
        job,
        "the ranks' clocks disagree, since collectives end on one before they start on another; %s",
        compat ? "skews and waits are wrong, and `rtl report collectives` would align the clocks"
               : "they were aligned on the collectives' ends");
}

static void add_sheets(struct rtl_job_view *view, const struct rtl_collective_options *options,
                       bool compat)
{
    const struct rtl_job *job = &view->job;
    for (size_t i = 0; i < job->problems.count; i++)
        rtl_book_remark(view->book, "%s", rtl_job_text(job, job->problems.items[i]));
    if (!job->has_groups && view->synchronising.count)
        rtl_book_remark(view->book,
                        "the traces have no groups or sizes, so kernels are matched in order and "
                        "there is no bandwidth; rtl trace's default mode records them");
    rtl_add_sync_summary(view);
    rtl_add_kernel_summary(view, "nccl_summary_long");
    rtl_add_uneven_summary(view);
    if (options->heat_map)
        rtl_add_heat_map(view);
    rtl_add_stragglers(view);
    if (options->no_details)
        return;
    if (!options->details && !compat && job->parts.count > MOST_LISTED_UNASKED) {
        rtl_book_remark(
            view->book,
            "the %zu collective kernels are not listed one by one; --detailed-analysis does that",
            job->parts.count);
        return;
    }
    if (!view->lists_ranks)
        rtl_book_remark(view->book, "with over %d ranks, only nccl_long has each rank's times",
                        MOST_RANKS_IN_COLUMNS);
    rtl_add_listings(view);
}

bool rtl_add_collective_sheets(struct rtl_job *job, const struct rtl_collective_options *options,
                               bool compat, struct rtl_book *book, struct rtl_error *err)
{
    struct rtl_job_view *view = rtl_book_allocate(book, sizeof *view, destroy_view);
    if (!view) {
        rtl_job_free(job);
        return rtl_fail_memory(err);
    }
    *view = (struct rtl_job_view){*job, .book = book};
    *job = (struct rtl_job){0};
    if (!rtl_collective_options_check(options, err) ||
        !rtl_job_match(&view->job, options->world_size, err))
        return false;
    if (!view->job.parts.count)
        return rtl_fail(err, "no trace has a collective kernel, which is one with nccl or rccl in "
                             "its name; rtl trace's default mode times them all");
    check_clocks(&view->job, compat);
    if (view->job.out_of_memory || !fill_view(view, options))
        return rtl_fail_memory(err);
    add_sheets(view, options, compat);
    if (options->charts)
        rtl_add_lateness_chart(&view->job, book);
    return rtl_book_check(book, err);
}

static bool add_of_one_rank(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct rtl_job_view view = {.book = input->book};
    bool ok = rtl_job_add_trace(&view.job, input->trace, true, err);
    if (ok && view.job.ranks.items->calls.count) {
        view.job.ranks.items->number = 0;
        rtl_add_kernel_summary(&view, "coll_analysis");
    }
    rtl_job_free(&view.job);
    return ok;
}

static bool wants_one_rank(const struct rtl_sheet_input *input)
{
    return input->has_operators && !input->options->pytorch.no_collectives;
}

const struct rtl_sheet rtl_sheet_collectives = {
    .name = "coll_analysis",
    .need = RTL_NEEDS_GPU_EVENTS,
    .wanted = wants_one_rank,
    .add = add_of_one_rank,
};

static bool add_of_all_ranks(struct rtl_sheet_input *input, struct rtl_error *err)
{
    const struct rtl_collective_options defaults = {
        .charts = input->options->charts, .world_size = RTL_UNKNOWN, .gpus_per_node = RTL_UNKNOWN};
    struct rtl_job job = {0};
    bool ok = rtl_job_add_trace(&job, input->trace, false, err);
    if (!ok || job.ranks.count < 2) {
        rtl_job_free(&job);
        return ok;
    }
    rtl_job_number_ranks(&job, &(struct rtl_rank_hint){RTL_UNKNOWN, false});
    return rtl_add_collective_sheets(&job, &defaults, false, input->book, err);
}

const struct rtl_sheet rtl_sheet_ranks = {
    .name = "nccl_summary_implicit_sync",
    .need = RTL_NEEDS_KERNELS,
    .add = add_of_all_ranks,
};
