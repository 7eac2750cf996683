/* What the sheets of collectives share. The book keeps it. */
#ifndef RTL_SHEETS_COLLECTIVES_VIEW_H
#define RTL_SHEETS_COLLECTIVES_VIEW_H

#include "sheets/collectives/collectives.h"

enum rtl_statistic {
    RTL_MEAN,
    RTL_MEDIAN,
    RTL_LEAST,
    RTL_MOST,
    RTL_DEVIATION,
    RTL_SUM,
    RTL_STATISTICS
};

extern const char *const rtl_statistic_names[RTL_STATISTICS + 1];

struct rtl_world_view {
    struct rtl_world world;
    struct rtl_book *book;
    RTL_ARRAY(int) statistics;
    int64_t *nodes;                            /* by rank; NULL if they are not known */
    const char **spans;                        /* by group; likewise */
    RTL_ARRAY(uint32_t) synchronising, uneven; /* collectives */
    size_t *first_rows;                        /* by rank, in nccl_long */
    bool lists_ranks;                          /* in columns, if a workbook has enough */
};

#define RTL_GROUP_COLUMNS                                            \
    {"Process Group Name", RTL_COL_TEXT, "the group's name"},        \
        {"Process Group Ranks", RTL_COL_TEXT, "its members"},        \
        {"Collective name", RTL_COL_TEXT, "the kind of collective"}, \
        {"Group size", RTL_COL_INTEGER, "how many ranks take part"}, \
    {                                                                \
        "dtype", RTL_COL_TEXT, "the elements' type"                  \
    }

/* The cells of RTL_GROUP_COLUMNS. */
void rtl_add_group_cells(const struct rtl_world *world, struct rtl_table *table,
                         const struct rtl_message *message);
void rtl_add_world_text(const struct rtl_world *world, struct rtl_table *table, rtl_str text);
/* The last columns, and their cells, where nodes are known. */
void rtl_add_node_columns(const struct rtl_world_view *view, struct rtl_table *table, bool of_rank,
                          bool of_group);
void rtl_add_node_cell(const struct rtl_world_view *view, struct rtl_table *table, size_t rank);
void rtl_add_span_cell(const struct rtl_world_view *view, struct rtl_table *table, size_t group);

/* What the sheets say of a synchronising collective. */
struct rtl_sync_figures {
    struct rtl_measures times;
    const struct rtl_message *message;
    double megabytes, algorithm_bandwidth, bus_bandwidth;
};

/* The size and bandwidths of a collective; NAN where they are not known. */
struct rtl_sync_figures rtl_sync_figures_of(const struct rtl_world *world,
                                            const struct rtl_collective *collective);

/* And of an all-to-all with uneven parts. */
struct rtl_uneven_figures {
    struct rtl_measures times;
    const struct rtl_message *message;
    int64_t elements;
    double megabytes, throughput, most_throughput, least_throughput, imbalance;
};

struct rtl_uneven_figures rtl_uneven_figures_of(const struct rtl_world *world,
                                                const struct rtl_collective *collective);

/* Each adds its sheets to the view's book, in which a lack of memory is noted. */
void rtl_add_kernel_summary(const struct rtl_world_view *view, const char *name);
void rtl_add_sync_summary(const struct rtl_world_view *view);
void rtl_add_uneven_summary(const struct rtl_world_view *view);
void rtl_add_stragglers(const struct rtl_world_view *view);
void rtl_add_heat_map(const struct rtl_world_view *view);
void rtl_add_listings(struct rtl_world_view *view);

#endif
