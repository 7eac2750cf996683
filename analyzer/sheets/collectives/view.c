/* What the sheets of collectives share. */
#include "sheets/collectives/view.h"

#include <math.h>

void rtl_add_world_text(const struct rtl_world *world, struct rtl_table *table, rtl_str text)
{
    if (text)
        rtl_table_text(table, rtl_world_text(world, text));
    else
        rtl_table_empty(table);
}

void rtl_add_group_cells(const struct rtl_world *world, struct rtl_table *table,
                         const struct rtl_message *message)
{
    rtl_table_text(table, rtl_group_name(world, message->group));
    rtl_add_world_text(world, table, message->members);
    rtl_add_world_text(world, table, message->kind);
    rtl_table_integer(table, message->group_size);
    rtl_add_world_text(world, table, message->type);
}

void rtl_add_node_columns(const struct rtl_world_view *view, struct rtl_table *table, bool of_rank,
                          bool of_group)
{
    static const struct rtl_column node = {"node_id", RTL_COL_INTEGER, "the rank's machine"};
    static const struct rtl_column span = {"node_span", RTL_COL_TEXT,
                                           "whether the group is within one machine"};
    rtl_table_add_columns(table, &node, view->nodes && of_rank);
    rtl_table_add_columns(table, &span, view->spans && of_group);
}

void rtl_add_node_cell(const struct rtl_world_view *view, struct rtl_table *table, size_t rank)
{
    if (view->nodes)
        rtl_table_integer(table, view->nodes[rank]);
}

void rtl_add_span_cell(const struct rtl_world_view *view, struct rtl_table *table, size_t group)
{
    if (view->spans)
        rtl_table_text(table, view->spans[group]);
}

struct rtl_sync_figures rtl_sync_figures_of(const struct rtl_world *world,
                                            const struct rtl_collective *collective)
{
    const struct rtl_message *message = rtl_world_arrival(world, collective, 0).message;
    const struct rtl_collective_kind *kind = rtl_collective_kind_of(world, message);
    struct rtl_sync_figures figures = {rtl_measure(world, collective), message, NAN, NAN, NAN};
    if (!kind)
        return figures;
    double ranks = message->group_size > 0 ? (double)message->group_size : collective->part_count;
    figures.megabytes = rtl_megabytes(
        world, message, kind->is_sized_by_output ? message->elements_out : message->elements_in);
    figures.algorithm_bandwidth = rtl_bandwidth(figures.megabytes, figures.times.shortest_ns);
    figures.bus_bandwidth = figures.algorithm_bandwidth * kind->passes * (ranks - 1) / ranks;
    return figures;
}

struct rtl_uneven_figures rtl_uneven_figures_of(const struct rtl_world *world,
                                                const struct rtl_collective *collective)
{
    struct rtl_uneven_figures figures = {rtl_measure(world, collective),
                                         rtl_world_arrival(world, collective, 0).message,
                                         .most_throughput = NAN, .least_throughput = NAN};
    double largest = 0;
    for (size_t i = 0; i < collective->part_count; i++) {
        const struct rtl_arrival each = rtl_world_arrival(world, collective, i);
        double megabytes = rtl_megabytes(world, each.message, each.message->elements_in);
        double throughput = rtl_bandwidth(megabytes, each.end_ns - each.start_ns);
        figures.elements = rtl_add_capped(figures.elements, RTL_MAX(each.message->elements_in, 0));
        figures.megabytes += megabytes;
        figures.most_throughput = fmax(figures.most_throughput, throughput);
        figures.least_throughput = fmin(figures.least_throughput, throughput);
        largest = fmax(largest, megabytes);
    }
    figures.throughput =
        rtl_bandwidth(figures.megabytes, figures.times.last_end_ns - figures.times.first_start_ns);
    figures.imbalance =
        figures.megabytes > 0 ? largest * collective->part_count / figures.megabytes : NAN;
    return figures;
}
