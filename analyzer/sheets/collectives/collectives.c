/* Which sheets a job gets, and which machine each rank is on. */
#include "model/selection.h"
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
    struct rtl_world_view *view = kept;
    rtl_world_free(&view->world);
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
static bool place_ranks(struct rtl_world_view *view, int64_t gpus_per_node)
{
    const struct rtl_world *world = &view->world;
    struct rtl_map hosts = {0};
    for (size_t i = 0; gpus_per_node == RTL_UNKNOWN && i < world->ranks.count; i++)
        if (!world->ranks.items[i].host)
            return true;
    bool ok = (view->nodes = calloc(world->ranks.count + 1, sizeof *view->nodes)) != NULL;
    for (size_t i = 0; ok && i < world->ranks.count; i++) {
        uint64_t *node = rtl_map_at(&hosts, world->ranks.items[i].host);
        if (!(ok = node != NULL))
            break;
        *node = *node ? *node : hosts.count;
        view->nodes[i] = gpus_per_node == RTL_UNKNOWN
                             ? (int64_t)*node - 1
                             : world->ranks.items[i].number / gpus_per_node;
    }
    rtl_map_free(&hosts);
    return ok;
}

static const char *span_of(const struct rtl_world_view *view, const struct rtl_comm_group *group,
                           int64_t gpus_per_node)
{
    const struct rtl_world *world = &view->world;
    const char *members = gpus_per_node == RTL_UNKNOWN ? "" : rtl_world_text(world, group->members);
    int64_t first = rtl_next_listed(&members);
    for (int64_t other; (other = rtl_next_listed(&members)) != RTL_UNKNOWN;)
        if (other / gpus_per_node != first / gpus_per_node)
            return "inter_node";
    if (first != RTL_UNKNOWN)
        return "intra_node";
    if (!group->collectives.count || (world->has_groups && !group->name))
        return "unknown";
    const struct rtl_collective *collective =
        &world->collectives.items[group->collectives.items[0]];
    const struct rtl_arrival lowest = rtl_world_arrival(world, collective, 0);
    for (size_t i = 1; i < collective->part_count; i++)
        if (view->nodes[rtl_world_arrival(world, collective, i).rank] != view->nodes[lowest.rank])
            return "inter_node";
    return lowest.message->group_size > collective->part_count ? "unknown" : "intra_node";
}

static bool fill_view(struct rtl_world_view *view, const struct rtl_collective_options *options)
{
    const struct rtl_world *world = &view->world;
    int64_t gpus_per_node = options->gpus_per_node != RTL_UNKNOWN
                                ? options->gpus_per_node
                                : world->ranks.items->rank_info.gpus_per_node;
    bool ok =
        place_ranks(view, gpus_per_node) &&
        (!view->nodes || (view->spans = calloc(world->groups.count + 1, sizeof *view->spans)));
    for (size_t i = 0; view->nodes && view->spans && i < world->groups.count; i++)
        view->spans[i] = span_of(view, &world->groups.items[i], gpus_per_node);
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
    for (uint32_t i = 0; ok && i < world->collectives.count; i++) {
        if (rtl_is_uneven_all_to_all(world, &world->collectives.items[i]))
            ok = RTL_PUSH(&view->uneven, i);
        else if (rtl_synchronises(world, &world->collectives.items[i]))
            ok = RTL_PUSH(&view->synchronising, i);
    }
    view->lists_ranks = world->ranks.count <= MOST_RANKS_IN_COLUMNS;
    return ok;
}

static void check_clocks(struct rtl_world *world, bool compat)
{
    if (!compat)
        rtl_world_align(world);
    else if (rtl_world_clocks_disagree(world))
        rtl_world_note(
            world,
            "the ranks' clocks disagree, since collectives end on one before they start on "
            "another; "
            "skews and waits are wrong, and `rtl report collectives` would align the clocks");
}

static void add_sheets(struct rtl_world_view *view, const struct rtl_collective_options *options,
                       bool compat)
{
    const struct rtl_world *world = &view->world;
    for (size_t i = 0; i < world->problems.count; i++)
        rtl_book_remark(view->book, "%s", rtl_world_text(world, world->problems.items[i]));
    if (!world->has_groups && view->synchronising.count)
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
    if (!options->details && !compat && world->parts.count > MOST_LISTED_UNASKED) {
        rtl_book_remark(
            view->book,
            "the %zu collective kernels are not listed one by one; --detailed-analysis does that",
            world->parts.count);
        return;
    }
    if (!view->lists_ranks)
        rtl_book_remark(view->book, "with over %d ranks, only nccl_long has each rank's times",
                        MOST_RANKS_IN_COLUMNS);
    rtl_add_listings(view);
}

bool rtl_add_collective_sheets(struct rtl_world *world,
                               const struct rtl_collective_options *options, bool compat,
                               struct rtl_book *book, struct rtl_error *err)
{
    struct rtl_world_view *view = rtl_book_allocate(book, sizeof *view, destroy_view);
    if (!view) {
        rtl_world_free(world);
        return rtl_fail_memory(err);
    }
    *view = (struct rtl_world_view){*world, .book = book};
    *world = (struct rtl_world){0};
    if (!rtl_collective_options_check(options, err) ||
        !rtl_world_match(&view->world, options->world_size, err))
        return false;
    if (!view->world.parts.count)
        return rtl_fail(err, "no trace has a collective kernel, such as one with nccl or rccl in "
                             "its name; rtl trace's default mode times them all");
    check_clocks(&view->world, compat);
    if (view->world.out_of_memory || !fill_view(view, options))
        return rtl_fail_memory(err);
    add_sheets(view, options, compat);
    if (options->charts)
        rtl_add_rank_charts(&view->world, options->origin_ns, book);
    return rtl_book_check(book, err);
}

static bool add_of_one_rank(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct rtl_world_view view = {.book = input->book};
    bool ok = rtl_world_add_trace(&view.world, input->trace, true, err);
    if (ok && view.world.ranks.items->calls.count) {
        view.world.ranks.items->number = 0;
        rtl_add_kernel_summary(&view, "coll_analysis");
    }
    rtl_world_free(&view.world);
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
    const int64_t origin_ns = input->options->charts ? rtl_selection_origin(input->trace) : 0;
    const struct rtl_collective_options defaults = {.origin_ns = &origin_ns,
                                                    .charts = input->options->charts,
                                                    .world_size = RTL_UNKNOWN,
                                                    .gpus_per_node = RTL_UNKNOWN};
    struct rtl_world world = {0};
    bool ok = rtl_world_add_trace(&world, input->trace, false, err);
    if (!ok || world.ranks.count < 2) {
        rtl_world_free(&world);
        return ok;
    }
    rtl_world_number_ranks(&world, &(struct rtl_rank_hint){RTL_UNKNOWN, false});
    return rtl_add_collective_sheets(&world, &defaults, false, input->book, err);
}

const struct rtl_sheet rtl_sheet_ranks = {
    .name = "nccl_summary_implicit_sync",
    .need = RTL_NEEDS_KERNELS,
    .add = add_of_all_ranks,
};
