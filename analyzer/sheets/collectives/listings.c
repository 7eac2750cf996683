/* A row for each kernel or collective. There may be many millions, so rows are made as they are
 * read. */
#include "sheets/collectives/view.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define ID_COLUMN                                                                           \
    {                                                                                       \
        "collective_id", RTL_COL_TEXT, "the group's name, and the collective's place in it" \
    }
#define START_SKEW                                                                    \
    {                                                                                 \
        "skew in start time", RTL_COL_US, "from the first rank's start to the last's" \
    }
#define END_SKEW                                                                  \
    {                                                                             \
        "skew in end time", RTL_COL_US, "from the first rank's end to the last's" \
    }
#define ELEMENTS_IN                                       \
    {                                                     \
        "In msg nelems", RTL_COL_INTEGER, "elements sent" \
    }
#define ELEMENTS_OUT                                           \
    {                                                          \
        "Out msg nelems", RTL_COL_INTEGER, "elements received" \
    }
#define SIZE_IN                                                 \
    {                                                           \
        "In msg size (MB)", RTL_COL_REAL, "sent, in 2^20 bytes" \
    }
#define SIZE_OUT                                                     \
    {                                                                \
        "Out msg size (MB)", RTL_COL_REAL, "received, in 2^20 bytes" \
    }
#define SPLITS_IN                                                              \
    {                                                                          \
        "In split size", RTL_COL_TEXT, "how those sent divide among the ranks" \
    }
#define SPLITS_OUT                                              \
    {                                                           \
        "Out split size", RTL_COL_TEXT, "how those received do" \
    }
#define STREAM                                           \
    {                                                    \
        "stream", RTL_COL_INTEGER, "the kernel's stream" \
    }
#define START                                  \
    {                                          \
        "ts", RTL_COL_US, "the kernel's start" \
    }
#define DURATION                          \
    {                                     \
        "dur", RTL_COL_US, "its duration" \
    }

static const struct rtl_column kernel_columns[] = {
    ID_COLUMN,
    {"index_in_group", RTL_COL_INTEGER, "that place, from 0"},
    {"rank", RTL_COL_INTEGER, "the rank"},
    RTL_GROUP_COLUMNS,
    ELEMENTS_IN,
    SIZE_IN,
    ELEMENTS_OUT,
    SIZE_OUT,
    SPLITS_IN,
    SPLITS_OUT,
    STREAM,
    START,
    DURATION,
};

static const struct rtl_column sync_columns[] = {
    ID_COLUMN,
    RTL_GROUP_COLUMNS,
    ELEMENTS_IN,
    ELEMENTS_OUT,
    SIZE_IN,
    SIZE_OUT,
    {"Full msg size (MB)", RTL_COL_REAL, "the whole message"},
    {"comm_latency", RTL_COL_US, "the shortest duration on any rank, which holds no waiting"},
    START_SKEW,
    {"earliest arrival rank", RTL_COL_INTEGER, "the rank that waited longest"},
    {"avg_wait_time", RTL_COL_US, "the ranks' mean wait for the last"},
    END_SKEW,
    {"algo bw (GB/s)", RTL_COL_REAL, "the whole message over the latency, in 2^30 bytes a second"},
    {"bus bw (GB/s)", RTL_COL_REAL, "what each link carried"},
};

static const struct rtl_column uneven_columns[] = {
    ID_COLUMN,
    RTL_GROUP_COLUMNS,
    STREAM,
    {"total data communicated (MB)", RTL_COL_REAL, "sent by all ranks"},
    {"total nelems communicated", RTL_COL_INTEGER, "the same in elements"},
    {"wall_time (us)", RTL_COL_US, "from the first start to the last end"},
    {"max_rank_dur (us)", RTL_COL_US, "the longest duration on a rank"},
    {"min_rank_dur (us)", RTL_COL_US, "the shortest"},
    {"avg_rank_dur (us)", RTL_COL_US, "the mean"},
    {"throughput (GB/s)", RTL_COL_REAL, "the data over the wall time"},
    {"max_rank_throughput (GB/s)", RTL_COL_REAL,
     "the most of a rank's own data over its own duration"},
    {"min_rank_throughput (GB/s)", RTL_COL_REAL, "the least"},
    {"size_imbalance", RTL_COL_REAL, "the most that a rank sent, over the mean"},
    START_SKEW,
    END_SKEW,
};

/* Columns that each rank has, and the cells of a rank that took part. */
struct block {
    const struct rtl_column *columns;
    size_t count;
    void (*fill)(const struct rtl_world *world, struct rtl_table *table,
                 const struct rtl_arrival *arrival, const struct rtl_measures *times);
};

static void fill_times(const struct rtl_world *world, struct rtl_table *table,
                       const struct rtl_arrival *arrival, const struct rtl_measures *times)
{
    (void)world, (void)times;
    rtl_table_integer(table, arrival->start_ns);
    rtl_table_integer(table, arrival->end_ns - arrival->start_ns);
}

static void fill_wait(const struct rtl_world *world, struct rtl_table *table,
                      const struct rtl_arrival *arrival, const struct rtl_measures *times)
{
    (void)world;
    rtl_table_integer(table, times->last_start_ns - arrival->start_ns);
}

static void add_sizes(const struct rtl_world *world, struct rtl_table *table,
                      const struct rtl_message *message)
{
    rtl_table_integer(table, message->elements_in);
    rtl_table_integer(table, message->elements_out);
    rtl_table_real(table, rtl_megabytes(world, message, message->elements_in));
    rtl_table_real(table, rtl_megabytes(world, message, message->elements_out));
}

static void fill_share(const struct rtl_world *world, struct rtl_table *table,
                       const struct rtl_arrival *arrival, const struct rtl_measures *times)
{
    fill_times(world, table, arrival, times);
    add_sizes(world, table, arrival->message);
    rtl_add_world_text(world, table, arrival->message->splits_in);
    rtl_add_world_text(world, table, arrival->message->splits_out);
}

static void fill_skews(const struct rtl_world *world, struct rtl_table *table,
                       const struct rtl_arrival *arrival, const struct rtl_measures *times)
{
    (void)world;
    rtl_table_integer(table, arrival->start_ns - times->first_start_ns);
    rtl_table_integer(table, times->last_end_ns - arrival->end_ns);
}

static const struct rtl_column share_columns[] = {START,   DURATION, ELEMENTS_IN, ELEMENTS_OUT,
                                                  SIZE_IN, SIZE_OUT, SPLITS_IN,   SPLITS_OUT};
static const struct rtl_column wait_column = {"wait_time", RTL_COL_US,
                                              "from its start to the last rank's"};
static const struct rtl_column skew_columns[] = {
    {"skew in start time", RTL_COL_US, "from the first rank's start to its own"},
    {"skew in end time", RTL_COL_US, "from its end to the last rank's"}};

static const struct block sync_blocks[2] = {{share_columns, 2, fill_times},
                                            {&wait_column, 1, fill_wait}};
static const struct block uneven_blocks[2] = {{share_columns, RTL_COUNT(share_columns), fill_share},
                                              {skew_columns, 2, fill_skews}};

static void add_rank_cells(const struct rtl_world_view *view, struct rtl_table *table,
                           const struct block blocks[2], const struct rtl_collective *collective,
                           const struct rtl_measures *times)
{
    const struct rtl_world *world = &view->world;
    for (const struct block *block = blocks; view->lists_ranks && block < blocks + 2; block++) {
        for (size_t rank = 0, part = 0; rank < world->ranks.count; rank++) {
            if (part < collective->part_count &&
                world->parts.items[collective->first_part + part].rank == rank) {
                const struct rtl_arrival arrival = rtl_world_arrival(world, collective, part++);
                block->fill(world, table, &arrival, times);
                continue;
            }
            for (size_t i = 0; i < block->count; i++)
                rtl_table_empty(table);
        }
    }
    rtl_add_span_cell(view, table, collective->group);
}

static void add_id(const struct rtl_world *world, struct rtl_table *table,
                   const struct rtl_collective *collective)
{
    if (world->has_groups)
        rtl_table_format(table, "%s_%" PRIu32,
                         rtl_group_name(world, world->groups.items[collective->group].name),
                         collective->place);
    else
        rtl_table_integer(table, collective->place);
}

static void make_kernel_row(const void *context, size_t row, struct rtl_table *table)
{
    const struct rtl_world_view *view = context;
    const struct rtl_world *world = &view->world;
    size_t index = 0;
    for (size_t end = world->ranks.count; index + 1 < end;) {
        size_t middle = (index + end) / 2;
        *(view->first_rows[middle] <= row ? &index : &end) = middle;
    }
    const struct rtl_rank *rank = &world->ranks.items[index];
    const struct rtl_comm_call *call = &rank->calls.items[row - view->first_rows[index]];
    const struct rtl_collective *collective = &world->collectives.items[call->collective];
    const struct rtl_message *message = rtl_world_message(world, call->message);
    add_id(world, table, collective);
    rtl_table_integer(table, collective->place);
    rtl_table_integer(table, rank->number);
    rtl_add_group_cells(world, table, message);
    for (int out = 0; out < 2; out++) {
        rtl_table_integer(table, out ? message->elements_out : message->elements_in);
        rtl_table_real(table, rtl_megabytes(world, message,
                                            out ? message->elements_out : message->elements_in));
    }
    rtl_add_world_text(world, table, message->splits_in);
    rtl_add_world_text(world, table, message->splits_out);
    rtl_table_integer(table, message->stream);
    rtl_table_integer(table, call->start_ns + rank->shift_ns);
    rtl_table_integer(table, call->end_ns - call->start_ns);
    rtl_add_node_cell(view, table, index);
    rtl_add_span_cell(view, table, collective->group);
}

static void make_sync_row(const void *context, size_t row, struct rtl_table *table)
{
    const struct rtl_world_view *view = context;
    const struct rtl_world *world = &view->world;
    const struct rtl_collective *collective =
        &world->collectives.items[view->synchronising.items[row]];
    const struct rtl_sync_figures figures = rtl_sync_figures_of(world, collective);
    add_id(world, table, collective);
    rtl_add_group_cells(world, table, figures.message);
    add_sizes(world, table, figures.message);
    rtl_table_real(table, figures.megabytes);
    rtl_table_integer(table, figures.times.shortest_ns);
    rtl_table_integer(table, figures.times.last_start_ns - figures.times.first_start_ns);
    rtl_table_integer(table, world->ranks.items[figures.times.first_rank].number);
    rtl_table_real(table, figures.times.mean_wait_ns);
    rtl_table_integer(table, figures.times.last_end_ns - figures.times.first_end_ns);
    rtl_table_real(table, figures.algorithm_bandwidth);
    rtl_table_real(table, figures.bus_bandwidth);
    add_rank_cells(view, table, sync_blocks, collective, &figures.times);
}

static void make_uneven_row(const void *context, size_t row, struct rtl_table *table)
{
    const struct rtl_world_view *view = context;
    const struct rtl_world *world = &view->world;
    const struct rtl_collective *collective = &world->collectives.items[view->uneven.items[row]];
    const struct rtl_uneven_figures figures = rtl_uneven_figures_of(world, collective);
    const struct rtl_measures *times = &figures.times;
    add_id(world, table, collective);
    rtl_add_group_cells(world, table, figures.message);
    rtl_table_integer(table, figures.message->stream);
    rtl_table_real(table, figures.megabytes);
    rtl_table_integer(table, figures.elements);
    rtl_table_integer(table, times->last_end_ns - times->first_start_ns);
    rtl_table_integer(table, times->longest_ns);
    rtl_table_integer(table, times->shortest_ns);
    const double reals[] = {times->mean_ns, figures.throughput, figures.most_throughput,
                            figures.least_throughput, figures.imbalance};
    for (size_t i = 0; i < RTL_COUNT(reals); i++)
        rtl_table_real(table, reals[i]);
    rtl_table_integer(table, times->last_start_ns - times->first_start_ns);
    rtl_table_integer(table, times->last_end_ns - times->first_end_ns);
    add_rank_cells(view, table, uneven_blocks, collective, times);
}

static void add_listing(const struct rtl_world_view *view, const char *name,
                        const struct rtl_column *columns, size_t count, const struct block *blocks,
                        struct rtl_row_maker maker)
{
    struct rtl_table *table = maker.rows ? rtl_book_add(view->book, name, columns, count) : NULL;
    if (!table)
        return;
    for (int block = 0; blocks && view->lists_ranks && block < 2; block++) {
        for (size_t i = 0; i < view->world.ranks.count * blocks[block].count; i++) {
            struct rtl_column column = blocks[block].columns[i % blocks[block].count];
            char title[80];
            snprintf(title, sizeof title, "rank_%" PRId64 "_%s",
                     view->world.ranks.items[i / blocks[block].count].number, column.name);
            column.name = title;
            rtl_table_add_columns(table, &column, 1);
        }
    }
    rtl_add_node_columns(view, table, !blocks, true);
    rtl_table_make_rows(table, maker);
    table->is_detail = true;
}

void rtl_add_listings(struct rtl_world_view *view)
{
    const struct rtl_world *world = &view->world;
    view->first_rows = calloc(world->ranks.count + 1, sizeof *view->first_rows);
    view->book->out_of_memory |= !view->first_rows;
    if (!view->first_rows)
        return;
    for (size_t i = 0; i < world->ranks.count; i++)
        view->first_rows[i + 1] = view->first_rows[i] + world->ranks.items[i].calls.count;
    add_listing(view, "nccl_long", kernel_columns, RTL_COUNT(kernel_columns), NULL,
                (struct rtl_row_maker){world->parts.count, make_kernel_row, view, NULL});
    add_listing(view, "nccl_implicit_sync", sync_columns, RTL_COUNT(sync_columns), sync_blocks,
                (struct rtl_row_maker){view->synchronising.count, make_sync_row, view, NULL});
    add_listing(view, "nccl_all2allv", uneven_columns, RTL_COUNT(uneven_columns), uneven_blocks,
                (struct rtl_row_maker){view->uneven.count, make_uneven_row, view, NULL});
}
