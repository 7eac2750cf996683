/* What a page shows of ranks: how late each came over the course of the job, and a timeline. */
#include "base/sort.h"
#include "sheets/collectives/collectives.h"
#include "sheets/page/columns.h"

#include <inttypes.h>

enum { MOST_COLUMNS = 100, MOST_CELLS = 40000 };

/* Those that synchronise, by their first start. NULL when out of memory. */
static struct rtl_keyed *in_time_order(const struct rtl_world *world, size_t *count)
{
    struct rtl_keyed *order = calloc(world->collectives.count + 1, sizeof *order);
    for (uint32_t i = 0; order && i < world->collectives.count; i++)
        if (rtl_synchronises(world, &world->collectives.items[i]))
            order[(*count)++] = (struct rtl_keyed){
                rtl_measure(world, &world->collectives.items[i]).first_start_ns, i};
    if (order && rtl_sort_keyed(order, *count))
        return order;
    free(order);
    return NULL;
}

/* Some collectives in a row, on one rank. */
struct cell {
    double sum_ns;
    int64_t count, worst_ns;
    struct rtl_arrival worst;
};

static void add_cells(struct rtl_table *table, const struct rtl_world *world,
                      const struct cell *cells, size_t width, size_t each, int64_t origin_ns,
                      bool is_on_own_clocks)
{
    for (size_t i = 0; i < world->ranks.count * width; i++) {
        const struct rtl_rank *rank = &world->ranks.items[i / width];
        if (!cells[i].count)
            continue;
        rtl_table_integer(table, rank->number);
        rtl_table_integer(table, (int64_t)(i % width * each));
        rtl_table_integer(table, cells[i].count);
        rtl_table_integer(table, (int64_t)(cells[i].sum_ns / (double)cells[i].count));
        rtl_table_integer(table, cells[i].worst.start_ns - origin_ns -
                                     (is_on_own_clocks ? rank->shift_ns : 0));
        rtl_table_integer(table, cells[i].worst.end_ns - cells[i].worst.start_ns);
    }
}

static void add_heat_map(const struct rtl_world *world, int64_t origin_ns, bool is_on_own_clocks,
                         struct rtl_book *book)
{
    static const struct rtl_column columns[] = {NUMBER("rank"),  NUMBER("collective"),
                                                NUMBER("count"), NUMBER("delay"),
                                                NUMBER("start"), NUMBER("duration")};
    const size_t ranks = world->ranks.count,
                 width = RTL_MAX(RTL_MIN(MOST_CELLS / ranks, (size_t)MOST_COLUMNS), (size_t)1);
    size_t count = 0;
    struct rtl_keyed *order = in_time_order(world, &count);
    const size_t each = count / width + 1;
    struct cell *cells = order ? calloc(ranks * width, sizeof *cells) : NULL;
    struct rtl_table *table = cells ? RTL_PAGE_TABLE(book, "lateness", columns) : NULL;
    for (size_t i = 0; table && i < count; i++) {
        const struct rtl_collective *collective = &world->collectives.items[order[i].index];
        for (size_t part = 0; part < collective->part_count; part++) {
            const struct rtl_arrival arrival = rtl_world_arrival(world, collective, part);
            const int64_t delay_ns = arrival.start_ns - order[i].key;
            struct cell *cell = &cells[arrival.rank * width + i / each];
            if (!cell->count++ || delay_ns > cell->worst_ns) {
                cell->worst = arrival;
                cell->worst_ns = delay_ns;
            }
            cell->sum_ns += (double)delay_ns;
        }
    }
    if (table)
        add_cells(table, world, cells, width, each, origin_ns, is_on_own_clocks);
    book->out_of_memory |= !table;
    rtl_book_chart(
        book, (struct rtl_chart){"heat", "How long after the first each rank reaches a collective",
                                 .table = table});
    free(cells);
    free(order);
}

static bool add_rank(struct rtl_overview *overview, const struct rtl_world *world,
                     const struct rtl_rank *rank, int64_t *origin_ns)
{
    const char *group = rtl_arena_format(&overview->arena, "Rank %" PRId64, rank->number);
    const struct rtl_place place = {group,
                                    group,
                                    "Collectives",
                                    .kind = RTL_TRACK_STREAM,
                                    .rank = rank->number,
                                    .owner = RTL_UNKNOWN};
    uint32_t track;
    bool ok = rtl_overview_track(overview, &place, &track);
    for (size_t i = 0; ok && i < rank->calls.count; i++) {
        const struct rtl_comm_call *call = &rank->calls.items[i];
        const struct rtl_message *message = rtl_world_message(world, call->message);
        const struct rtl_label label = {
            .name = rtl_world_text(world, message->kind ? message->kind : message->kernel),
            .category = "COMM",
            .kernels = 1,
            .is_busy = true};
        struct rtl_stroke stroke = {call->start_ns + rank->shift_ns, call->end_ns + rank->shift_ns,
                                    0};
        *origin_ns = RTL_MIN(*origin_ns, stroke.start_ns);
        ok = rtl_overview_label(overview, label, &stroke.label) &&
             rtl_overview_add(overview, track, stroke, false);
    }
    return ok;
}

/* Returns the time from which it counts. */
static int64_t add_timeline(const struct rtl_world *world, struct rtl_book *book)
{
    struct rtl_overview overview = {0};
    int64_t origin_ns = RTL_TIME_LIMIT;
    bool ok = true;
    for (size_t i = 0; ok && i < world->ranks.count; i++)
        ok = add_rank(&overview, world, &world->ranks.items[i], &origin_ns);
    if (ok && rtl_overview_end_run(&overview, origin_ns) && rtl_overview_finish(&overview))
        (void)rtl_page_add_timeline(book, &overview);
    else
        book->out_of_memory = true;
    rtl_overview_free(&overview);
    return origin_ns;
}

void rtl_add_rank_charts(const struct rtl_world *world, const int64_t *origin_ns,
                         struct rtl_book *book)
{
    const int64_t first_ns = origin_ns ? *origin_ns : add_timeline(world, book);
    if (world->ranks.count > 1)
        add_heat_map(world, first_ns, origin_ns != NULL, book);
}
