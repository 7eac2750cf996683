/*
 * The operator sheets are all made one way. Attributions with the same key form a row,
 * and each column is a field of that key, a statistic of a measure, or a summary of the row's
 * kernels.
 */
#ifndef RTL_SHEETS_PYTORCH_GROUPING_H
#define RTL_SHEETS_PYTORCH_GROUPING_H

#include "analysis/statistics.h"
#include "sheets/pytorch/view.h"

/* A number that each attribution may have. The first four are nanoseconds. */
enum rtl_measure {
    RTL_MEASURE_BUSY,
    RTL_MEASURE_SUBTREE,
    RTL_MEASURE_HOST,
    RTL_MEASURE_UNNESTED,
    RTL_MEASURE_GFLOPS,
    RTL_MEASURE_MEGABYTES,
    RTL_MEASURE_INTENSITY,
    RTL_MEASURE_BANDWIDTH,
    RTL_MEASURE_RATE,
    RTL_MEASURE_ROOFLINE,
    RTL_MEASURE_OF_ROOFLINE,
    RTL_MEASURE_SIMULATED,
    RTL_MEASURE_SIMULATED_RATE,
    RTL_MEASURE_SIMULATED_BANDWIDTH,
    RTL_MEASURE_OF_SIMULATED,
    RTL_MEASURE_OVERLAP,
    RTL_MEASURE_ROUNDED_OVERLAP, /* its statistics are rounded too */
    RTL_MEASURES,
};

enum rtl_field {
    /* Of a measure, skipping the attributions that lack it. */
    RTL_FIELD_FIRST,
    RTL_FIELD_MEAN,
    RTL_FIELD_MEDIAN,
    RTL_FIELD_DEVIATION,
    RTL_FIELD_MIN,
    RTL_FIELD_MAX,
    RTL_FIELD_SUM,
    /* Of the row's first attribution. */
    RTL_FIELD_NAME,
    RTL_FIELD_CATEGORY,
    RTL_FIELD_PROCESS_NAME,
    RTL_FIELD_PROCESS_LABEL,
    RTL_FIELD_THREAD_NAME,
    RTL_FIELD_DIMS,
    RTL_FIELD_TYPES,
    RTL_FIELD_STRIDES,
    RTL_FIELD_VALUES,
    RTL_FIELD_UID,
    RTL_FIELD_KERNEL_COUNT,
    RTL_FIELD_RECOMPUTED,
    RTL_FIELD_HAS_MODEL,
    RTL_FIELD_OVERLAP_NAMES,
    RTL_FIELD_MODULE,
    RTL_FIELD_MODULE_STACK,
    RTL_FIELD_CALL_STACK,
    RTL_FIELD_ENTRY_POINT,
    /* Of its first estimate. */
    RTL_FIELD_EACH_PARAMETER, /* stands for a column for each, named with this one's as a prefix */
    RTL_FIELD_PARAMETERS,
    RTL_FIELD_COMPUTE_SPEC,
    RTL_FIELD_BOUND,
    RTL_FIELD_SIMULATOR,
    /* Of the whole row. */
    RTL_FIELD_CALLS,
    RTL_FIELD_CATEGORIES,
    RTL_FIELD_FIRST_START,
    RTL_FIELD_SHARE,
    RTL_FIELD_RUNNING_SHARE,
    RTL_FIELD_KERNELS,
    RTL_FIELD_KERNELS_IN_BRIEF,
    RTL_FIELD_OTHER_KERNELS,
    RTL_FIELD_OVERLAPPERS,
    RTL_FIELD_OVERLAPPERS_IN_BRIEF,
    /* Against a second trace. */
    RTL_FIELD_SPEEDUP,
    RTL_FIELD_DELTA,
    RTL_FIELD_MEETINGS_IN_BOTH,
    RTL_FIELD_MEETING_NUMBERS,
    RTL_FIELD_MEETING_NAMES,
    RTL_FIELD_BASELINE_TIME,
    RTL_FIELD_VARIANT_TIME,
};

/* What tells rows apart, and what a sheet may have; a column can depend on either. */
enum rtl_trait {
    RTL_BY_NAME = 1 << 0,
    RTL_BY_CATEGORY = 1 << 1,
    RTL_BY_CALL = 1 << 2, /* where it ran, and its inputs */
    RTL_BY_PARAMETERS = 1 << 3,
    RTL_BY_KERNEL_COUNT = 1 << 4,
    RTL_BY_RECOMPUTED = 1 << 5,
    RTL_BY_OVERLAP = 1 << 6,
    RTL_WITH_FIRST_START = 1 << 7,
    RTL_WITH_CALL_STACK = 1 << 8,
    RTL_WITH_ROOFLINE = 1 << 9,            /* set if any attribution has one */
    RTL_WITH_SIMULATION = 1 << 10,         /* likewise */
    RTL_KEEPS_OVERLAPS_TOGETHER = 1 << 11, /* rows that differ only in what overlaps them */
    RTL_BY_MODULE = 1 << 12,
    RTL_WITH_COMPARISON = 1 << 13,
    RTL_FOR_INFERENCE = 1 << 14,
};

struct rtl_attribution_column {
    struct rtl_column column;
    enum rtl_field field;
    enum rtl_measure measure;
    unsigned only_with; /* enum rtl_trait */
};

struct rtl_attribution_layout {
    const struct rtl_attribution_column *columns;
    size_t column_count;
    unsigned traits;          /* enum rtl_trait: those that it always has */
    unsigned optional_traits; /* and those that it has if the options say so */
};

/* Adds columns and rows, the longest first, to a table that has neither. */
void rtl_tabulate_attributions(struct rtl_pytorch_view *view,
                               const struct rtl_attributions *attributions,
                               const struct rtl_attribution_layout *layout, bool by_overlap,
                               int64_t most_rows, struct rtl_table *table);

/* For the files that fill cells. Running out of memory sets the table's `out_of_memory`. */

struct rtl_member {
    const struct rtl_attribution *attribution;
    const struct rtl_overlap *overlap; /* if the rows are by overlap */
};

/* What one kernel, or one position among an operator's kernels, took over a row's calls. */
struct rtl_kernel_line {
    const char *name;
    rtl_node_id node; /* the first such kernel, unless it is one that overlaps */
    int64_t stream;
    double overlap_share; /* or NAN */
    size_t count, place;
    struct rtl_statistics us;
};

struct rtl_kernel_lines {
    RTL_ARRAY(struct rtl_kernel_line) list; /* the least time first */
    bool known;
};

/* Where the row's kernels meet those of a second trace. */
struct rtl_row_meetings {
    RTL_ARRAY(uint32_t) list;
    int64_t busy_ns[2], in_both;
    bool known;
};

struct rtl_row {
    struct rtl_pytorch_view *view;
    struct rtl_table *table;
    const struct rtl_member *members;
    size_t count;
    double *values; /* room for one for each member */
    int64_t busy_ns, running_ns, sheet_ns, sheet_start_ns;
    bool arguments_as_lists, stacks_in_details;

    struct rtl_statistics by_measure[RTL_MEASURES];
    uint32_t known_statistics;
    struct rtl_kernel_lines kernels, overlappers;
    struct rtl_row_meetings meetings;
    struct rtl_arena arena; /* for texts that the table will copy */
};

/* Adds the row's value for one column to its table. */
void rtl_row_add_cell(struct rtl_row *row, const struct rtl_attribution_column *column);
void rtl_row_add_parameter(struct rtl_row *row, const char *name);
/* A Python literal, whose text is NULL when memory ran out. */
void rtl_row_add_literal(struct rtl_row *row, const char *text);

/* The kernels of a typical call of the row, or those that overlap it. The row keeps them. */
const struct rtl_kernel_lines *rtl_row_kernels(struct rtl_row *row, bool overlappers);
/* The kernels of the calls that are not typical, by name. False when out of memory. */
bool rtl_row_other_kernels(const struct rtl_row *row, struct rtl_kernel_lines *lines);
void rtl_row_add_details(struct rtl_row *row, enum rtl_field field);
/* The frames down to one of the row's kernels, as a list in the row's arena. */
struct rtl_value rtl_row_frames_above(struct rtl_row *row, rtl_node_id kernel);
void rtl_row_add_comparison(struct rtl_row *row, enum rtl_field field);
void rtl_row_add_stack(struct rtl_row *row, enum rtl_field field);

struct rtl_where {
    rtl_str process, label, thread;
};

/* The names of a node's process and thread. */
struct rtl_where rtl_where_of(const struct rtl_tree *tree, rtl_node_id id);

#endif
