/* Collectives of a kind, summed up. */
#include "analysis/groups.h"
#include "analysis/statistics.h"
#include "sheets/collectives/view.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const char *const rtl_statistic_names[RTL_STATISTICS + 1] = {"mean", "median", "min", "max",
                                                             "std",  "sum",    NULL};

enum { MOST_MEASURES = 8 };

/* A figure of each collective, which has a column for each statistic that was asked for. */
struct measure {
    struct rtl_column column;
    bool is_minor; /* so has only its mean and its most */
};

/* Collectives under keys, ranked by a time. */
struct summary {
    const struct rtl_world_view *view;
    const struct measure *measures;
    size_t measure_count;
    /* Sets the measures of a collective, and returns the time to rank by. */
    int64_t (*measure)(const struct rtl_world *world, const struct rtl_collective *collective,
                       double *values);
    struct rtl_groups groups; /* whose series are collectives */
    struct rtl_table *table;
};

static const int *statistics_of(const struct summary *summary, size_t measure, size_t *count)
{
    static const int few[] = {RTL_MEAN, RTL_MOST};
    bool is_minor = summary->measures[measure].is_minor;
    *count = is_minor ? RTL_COUNT(few) : summary->view->statistics.count;
    return is_minor ? few : summary->view->statistics.items;
}

static void add_measure_columns(const struct summary *summary, size_t first, size_t end)
{
    for (size_t measure = first, count; measure < end; measure++) {
        const int *statistics = statistics_of(summary, measure, &count);
        for (size_t i = 0; i < count; i++) {
            struct rtl_column column = summary->measures[measure].column;
            char name[80];
            snprintf(name, sizeof name, "%s_%s", column.name, rtl_statistic_names[statistics[i]]);
            column.name = name;
            rtl_table_add_columns(summary->table, &column, 1);
        }
    }
}

static void add_measure_cells(const struct summary *summary,
                              const struct rtl_statistics *by_measure, size_t first, size_t end)
{
    for (size_t measure = first, count; measure < end; measure++) {
        const int *shown = statistics_of(summary, measure, &count);
        const struct rtl_statistics *statistics = &by_measure[measure];
        const double values[RTL_STATISTICS] = {
            statistics->mean, statistics->median,           statistics->min,
            statistics->max,  statistics->sample_deviation, statistics->sum};
        for (size_t i = 0; i < count; i++)
            rtl_table_real(summary->table, values[shown[i]]);
    }
}

static void statistics_group(const struct summary *summary, const struct rtl_group *group,
                             struct rtl_statistics *by_measure)
{
    const struct rtl_world *world = &summary->view->world;
    size_t count = group->series.count, known[MOST_MEASURES] = {0};
    double *values = malloc(count * summary->measure_count * sizeof *values);
    summary->table->out_of_memory |= !values;
    for (size_t i = 0; values && i < count; i++) {
        double each[MOST_MEASURES];
        summary->measure(world, &world->collectives.items[group->series.items[i]], each);
        for (size_t measure = 0; measure < summary->measure_count; measure++)
            if (!isnan(each[measure]))
                values[measure * count + known[measure]++] = each[measure];
    }
    for (size_t measure = 0; measure < summary->measure_count; measure++)
        by_measure[measure] =
            rtl_statistics_of(values ? values + measure * count : NULL, known[measure]);
    free(values);
}

static int longest_first(const void *left, const void *right)
{
    const struct rtl_group *a = left, *b = right;
    return a->stats.sum != b->stats.sum ? RTL_ORDER(b->stats.sum, a->stats.sum)
                                        : RTL_ORDER(a->series.items[0], b->series.items[0]);
}

static void rank_groups(struct summary *summary)
{
    const struct rtl_world *world = &summary->view->world;
    summary->table->out_of_memory |= summary->groups.out_of_memory;
    for (size_t i = 0; i < summary->groups.all.count; i++) {
        struct rtl_group *group = &summary->groups.all.items[i];
        double unused[MOST_MEASURES];
        group->stats.sum = 0;
        for (size_t at = 0; at < group->series.count; at++)
            group->stats.sum = rtl_add_capped(
                group->stats.sum,
                summary->measure(world, &world->collectives.items[group->series.items[at]],
                                 unused));
    }
    if (!summary->table->out_of_memory)
        RTL_SORT(&summary->groups.all, longest_first);
}

static int64_t measure_sync(const struct rtl_world *world, const struct rtl_collective *collective,
                            double *values)
{
    const struct rtl_sync_figures figures = rtl_sync_figures_of(world, collective);
    const double all[] = {(double)figures.times.shortest_ns,
                          (double)(figures.times.last_start_ns - figures.times.first_start_ns),
                          (double)(figures.times.last_end_ns - figures.times.first_end_ns),
                          figures.algorithm_bandwidth, figures.bus_bandwidth};
    memcpy(values, all, sizeof all);
    return figures.times.shortest_ns;
}

void rtl_add_sync_summary(const struct rtl_world_view *view)
{
    static const struct rtl_column keys[] =
        {
            {"Collective name", RTL_COL_TEXT, "the kind of collective, or else its kernel"},
            {"dtype", RTL_COL_TEXT, "the elements' type"},
            {"In msg nelems", RTL_COL_INTEGER, "elements sent"},
            {"Process Group Name", RTL_COL_TEXT, "the first one's group"},
            {"Group size", RTL_COL_INTEGER, "how many ranks take part"},
            {"Full msg size (MB)", RTL_COL_REAL, "the whole message, in 2^20 bytes"},
        },
                                   totals[] = {
                                       {"count", RTL_COL_INTEGER, "collectives"},
                                       {"Total comm latency (ms)", RTL_COL_MS,
                                        "their summed latency"},
                                   };
    static const struct measure measures[] = {
        {{"comm_latency", RTL_COL_US, "the shortest duration on any rank"}, false},
        {{"skew in start time", RTL_COL_US, "from the first rank's start to the last's"}, false},
        {{"skew in end time", RTL_COL_US, "from the first rank's end to the last's"}, false},
        {{"algo bw (GB/s)", RTL_COL_REAL, "the whole message over the latency"}, false},
        {{"bus bw (GB/s)", RTL_COL_REAL, "what each link carried"}, false},
    };
    const struct rtl_world *world = &view->world;
    struct summary summary = {
        view, measures, RTL_COUNT(measures), measure_sync,
        .table = rtl_book_add(view->book, "nccl_summary_implicit_sync", keys, RTL_COUNT(keys))};
    struct rtl_table *table = summary.table;
    if (!table)
        return;
    add_measure_columns(&summary, 0, RTL_COUNT(measures));
    rtl_table_add_columns(table, totals, RTL_COUNT(totals));
    for (size_t i = 0; i < view->synchronising.count; i++) {
        const struct rtl_message *message =
            rtl_world_arrival(world, &world->collectives.items[view->synchronising.items[i]], 0)
                .message;
        const int64_t key[] = {message->kind, message->kernel, message->type, message->elements_in,
                               message->group_size};
        rtl_groups_add(&summary.groups, key, sizeof key, view->synchronising.items[i]);
    }
    rank_groups(&summary);
    for (size_t i = 0; !table->out_of_memory && i < summary.groups.all.count; i++) {
        const struct rtl_group *group = &summary.groups.all.items[i];
        const struct rtl_sync_figures first =
            rtl_sync_figures_of(world, &world->collectives.items[group->series.items[0]]);
        struct rtl_statistics by_measure[MOST_MEASURES];
        statistics_group(&summary, group, by_measure);
        rtl_add_world_text(world, table,
                           first.message->kind ? first.message->kind : first.message->kernel);
        rtl_add_world_text(world, table, first.message->type);
        rtl_table_integer(table, first.message->elements_in);
        rtl_table_text(table, rtl_group_name(world, first.message->group));
        rtl_table_integer(table, first.message->group_size);
        rtl_table_real(table, first.megabytes);
        add_measure_cells(&summary, by_measure, 0, RTL_COUNT(measures));
        rtl_table_integer(table, (int64_t)group->series.count);
        rtl_table_integer(table, group->stats.sum);
    }
    rtl_groups_free(&summary.groups);
}

static int64_t measure_uneven(const struct rtl_world *world,
                              const struct rtl_collective *collective, double *values)
{
    const struct rtl_uneven_figures figures = rtl_uneven_figures_of(world, collective);
    const struct rtl_measures *times = &figures.times;
    const double all[] = {figures.megabytes,
                          (double)(times->last_end_ns - times->first_start_ns),
                          figures.throughput,
                          figures.imbalance,
                          (double)times->longest_ns,
                          (double)(times->last_start_ns - times->first_start_ns),
                          (double)(times->last_end_ns - times->first_end_ns)};
    memcpy(values, all, sizeof all);
    return times->last_end_ns - times->first_start_ns;
}

void rtl_add_uneven_summary(const struct rtl_world_view *view)
{
    enum { UP_TO_WALL_TIME = 2 };
    static const struct rtl_column keys[] =
        {
            {"Process Group Name", RTL_COL_TEXT, "the group's name"},
            {"dtype", RTL_COL_TEXT, "the elements' type"},
        },
                                   wall_time = {"Total wall_time (us)", RTL_COL_US,
                                                "the summed wall time"},
                                   rest[] = {
                                       {"count", RTL_COL_INTEGER, "collectives"},
                                       {"Process Group Ranks", RTL_COL_TEXT, "the group's members"},
                                       {"Collective name", RTL_COL_TEXT, "the kind of collective"},
                                       {"Group size", RTL_COL_INTEGER, "how many ranks take part"},
                                       {"Total wall_time (ms)", RTL_COL_MS, "the summed wall time"},
                                   };
    static const struct measure measures[] = {
        {{"total data communicated (MB)", RTL_COL_REAL, "sent by all ranks"}, false},
        {{"wall_time (us)", RTL_COL_US, "from the first start to the last end"}, false},
        {{"throughput (GB/s)", RTL_COL_REAL, "the data over the wall time"}, false},
        {{"size_imbalance", RTL_COL_REAL, "the most that a rank sent, over the mean"}, true},
        {{"max_rank_dur (us)", RTL_COL_US, "the longest duration on a rank"}, true},
        {{"skew in start time", RTL_COL_US, "from the first rank's start to the last's"}, true},
        {{"skew in end time", RTL_COL_US, "from the first rank's end to the last's"}, true},
    };
    const struct rtl_world *world = &view->world;
    struct rtl_table *table = view->uneven.count ? rtl_book_add(view->book, "nccl_summary_all2allv",
                                                                keys, RTL_COUNT(keys))
                                                 : NULL;
    struct summary summary = {view, measures, RTL_COUNT(measures), measure_uneven, .table = table};
    if (!table)
        return;
    add_measure_columns(&summary, 0, UP_TO_WALL_TIME);
    rtl_table_add_columns(table, &wall_time, 1);
    add_measure_columns(&summary, UP_TO_WALL_TIME, RTL_COUNT(measures));
    rtl_table_add_columns(table, rest, RTL_COUNT(rest));
    rtl_add_node_columns(view, table, false, true);
    for (size_t i = 0; i < view->uneven.count; i++) {
        const struct rtl_collective *collective = &world->collectives.items[view->uneven.items[i]];
        const uint32_t key[] = {collective->group,
                                rtl_world_arrival(world, collective, 0).message->type};
        rtl_groups_add(&summary.groups, key, sizeof key, view->uneven.items[i]);
    }
    rank_groups(&summary);
    for (size_t i = 0; !table->out_of_memory && i < summary.groups.all.count; i++) {
        const struct rtl_group *group = &summary.groups.all.items[i];
        const struct rtl_collective *first = &world->collectives.items[group->series.items[0]];
        const struct rtl_message *message = rtl_world_arrival(world, first, 0).message;
        struct rtl_statistics by_measure[MOST_MEASURES];
        statistics_group(&summary, group, by_measure);
        rtl_table_text(table, rtl_group_name(world, message->group));
        rtl_add_world_text(world, table, message->type);
        add_measure_cells(&summary, by_measure, 0, UP_TO_WALL_TIME);
        rtl_table_integer(table, group->stats.sum);
        add_measure_cells(&summary, by_measure, UP_TO_WALL_TIME, RTL_COUNT(measures));
        rtl_table_integer(table, (int64_t)group->series.count);
        rtl_add_world_text(world, table, message->members);
        rtl_add_world_text(world, table, message->kind);
        rtl_table_integer(table, message->group_size);
        rtl_table_integer(table, group->stats.sum);
        rtl_add_span_cell(view, table, first->group);
    }
    rtl_groups_free(&summary.groups);
}
