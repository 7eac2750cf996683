/* The page's heat map: how late each rank came, over the course of the job. */
#include "base/sort.h"
#include "sheets/collectives/collectives.h"

#include <stdlib.h>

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

void rtl_add_lateness_chart(const struct rtl_world *world, struct rtl_book *book)
{
    static const struct rtl_column columns[] = {{"rank", RTL_COL_INTEGER, NULL},
                                                {"collective", RTL_COL_INTEGER, NULL},
                                                {"mean delay", RTL_COL_DURATION, NULL}};
    struct cell {
        double sum_ns;
        int64_t count;
    };
    const size_t ranks = world->ranks.count,
                 width =
                     RTL_MAX(RTL_MIN(MOST_CELLS / RTL_MAX(ranks, (size_t)1), (size_t)MOST_COLUMNS),
                             (size_t)1);
    size_t count = 0;
    struct rtl_keyed *order = in_time_order(world, &count);
    const size_t each = count / width + 1;
    struct cell *cells = ranks > 1 && order ? calloc(ranks * width, sizeof *cells) : NULL;
    struct rtl_table *table =
        cells ? rtl_book_add(book, "lateness", columns, RTL_COUNT(columns)) : NULL;
    for (size_t i = 0; table && i < count; i++) {
        const struct rtl_collective *collective = &world->collectives.items[order[i].index];
        const int64_t first_ns = order[i].key;
        for (size_t part = 0; part < collective->part_count; part++) {
            const struct rtl_arrival arrival = rtl_world_arrival(world, collective, part);
            cells[arrival.rank * width + i / each].sum_ns += (double)(arrival.start_ns - first_ns);
            cells[arrival.rank * width + i / each].count++;
        }
    }
    for (size_t i = 0; table && i < ranks * width; i++) {
        if (!cells[i].count)
            continue;
        rtl_table_integer(table, world->ranks.items[i / width].number);
        rtl_table_integer(table, (int64_t)(i % width * each));
        rtl_table_integer(table, (int64_t)(cells[i].sum_ns / (double)cells[i].count));
    }
    if (table)
        table->is_for_charts = true;
    book->out_of_memory |= ranks > 1 && !table;
    rtl_book_chart(book,
                   (struct rtl_chart){"heat",
                                      "How long after the first each rank reaches a collective",
                                      table,
                                      {"rank", "collective", "mean delay"}});
    free(cells);
    free(order);
}
