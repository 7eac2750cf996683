/*
 * A sheet is its columns, and one function that fills typed rows from a trace. It opens no
 * file, and knows no output format and no report.
 */
#ifndef RTL_SHEETS_SHEET_H
#define RTL_SHEETS_SHEET_H

#include "analysis/groups.h"
#include "analysis/steps/steps.h"
#include "model/coverage.h"
#include "model/recording.h"
#include "model/table.h"
#include "sheets/contents.h"
#include "sheets/options.h"

#include <math.h>

enum rtl_need {
    RTL_NEEDS_GPU_WORK,
    RTL_NEEDS_KERNELS,
    RTL_NEEDS_KERNEL_TOTALS, /* kernels will do too */
    RTL_NEEDS_CALLS,
    RTL_NEEDS_LAUNCHES,
    RTL_NEEDS_COPY_SIZES,
    RTL_NEEDS_GPU_EVENTS, /* GPU work, with advice for users of PyTorch */
    RTL_NEEDS_OPERATORS,  /* and GPU work */
    RTL_NEEDS_NOTHING,    /* for a sheet that is wanted only where it has rows */
    RTL_NEEDS,
};

/* The sheets of a report, and what sets that report apart. */
struct rtl_sheet_list {
    const struct rtl_sheet *const *sheets; /* ends with NULL */
    bool is_exhaustive;      /* has all that the trace allows, unasked, and misses nothing aloud */
    bool may_be_empty;       /* under TraceLens's name, a sheet with no rows is still written */
    bool is_of_call_tree;    /* its sheets use nothing else, so allocations need not be read */
    bool needs_frames;       /* Python's, in that tree, whatever the options */
    bool counts_unlinked;    /* GPU work with no launch on record is in the timeline */
    bool skips_tree_remarks; /* which say what the operator sheets lack */
    bool is_for_inference;   /* TraceLens's inference report has other columns */
    /* Of a database with more, the sheets that do not scan are of a part. 0 is no limit. */
    int64_t most_events;
};

/* A trace, and its call tree once that is built. Whoever gives the trace destroys both. */
struct rtl_subject {
    struct rtl_trace *trace;
    struct rtl_tree *tree;
};

/* All that sheets are filled from. They borrow it. */
struct rtl_sheet_sources {
    struct rtl_subject subjects[2];  /* the second, to compare with, may be zeroed */
    struct rtl_operators *operators; /* NULL for the built-in models */
    const struct rtl_peaks *peaks;   /* NULL for those of the trace's GPU */
};

/* What the sheets of one report share. */
struct rtl_sheet_input {
    struct rtl_trace *trace; /* the first subject's */
    struct rtl_sheet_sources *sources;
    const struct rtl_sheet_list *list;
    const struct rtl_sheet_options *options;
    struct rtl_contents contents;
    struct rtl_coverage coverage;
    struct rtl_book *book;
    struct rtl_map full_names;   /* for rtl_sheet_kernel_name */
    struct rtl_map gpu_numbers;  /* for rtl_sheet_gpu_number */
    struct rtl_map activities;   /* name to enum rtl_activity + 1 */
    struct rtl_map name_numbers; /* a kernel's name to that among `names` */
    struct rtl_strtab names;
    bool has_operators;
    struct rtl_pytorch_view *pytorch; /* once a sheet has asked for it */
    struct rtl_dag *dag;              /* likewise */
    struct rtl_steps steps;
    bool has_found_steps;
};

struct rtl_sheet {
    const char *name;
    const char *name_among_all; /* where two reports use one name */
    enum rtl_need need;
    const struct rtl_column *columns;
    size_t column_count;
    size_t added_columns; /* the last, which TraceLens's names leave out */
    bool omitted_if_empty;
    /* It only scans the trace, which then need not be loaded, or may be a twin on another thread.
     */
    bool scans;
    bool (*wanted)(const struct rtl_sheet_input *input); /* NULL: always */
    /* Running out of memory need only be noted, in the table or the trace. */
    bool (*fill)(struct rtl_sheet_input *input, struct rtl_table *table, struct rtl_error *err);
    /* In place of columns and `fill`, where the trace decides which sheets and columns there are.
     */
    bool (*add)(struct rtl_sheet_input *input, struct rtl_error *err);
};

#define RTL_COLUMNS(array) .columns = (array), .column_count = RTL_COUNT(array)

/* Those that other sheets and charts build on. */
extern const struct rtl_sheet rtl_sheet_steps, rtl_sheet_unified, rtl_sheet_class_timeline_by_gpu;

/* Adds a sheet to the input's book, whatever it needs and whether or not it is wanted. */
bool rtl_sheet_add(struct rtl_sheet_input *input, const struct rtl_sheet *sheet,
                   struct rtl_error *err);

/* Frees the names and numbers that the input has worked out for its sheets. */
void rtl_sheet_free_names(struct rtl_sheet_input *input);

/* Found once. NULL on failure. */
const struct rtl_steps *rtl_sheet_find_steps(struct rtl_sheet_input *input, struct rtl_error *err);

/* For a sheet that scans. Its function notes a lack of memory, and so cannot fail. */
typedef void rtl_op_taker(void *context, const struct rtl_op *op);
bool rtl_sheet_scan_ops(struct rtl_sheet_input *input, unsigned details, rtl_op_taker *take,
                        void *context, struct rtl_error *err);

static inline bool rtl_sheets_need_frames(const struct rtl_sheet_list *list,
                                          const struct rtl_sheet_options *options)
{
    return list->needs_frames || rtl_pytorch_needs_frames(&options->pytorch);
}

/* A kernel's demangled name, with its ".kd" if the file has one. */
rtl_str rtl_sheet_kernel_name(struct rtl_sheet_input *input, const struct rtl_op *op);

/* rocprofv3's truncated name, or else that. */
static inline rtl_str rtl_sheet_brief_name(struct rtl_sheet_input *input, const struct rtl_op *op)
{
    rtl_str name = input->trace->shapes.items[op->shape].short_name;
    return name ? name : rtl_sheet_kernel_name(input, op);
}

/* A GPU's index; or, where the file has only agent numbers, its place by first kernel. */
int64_t rtl_sheet_gpu_number(struct rtl_sheet_input *input, uint32_t gpu);

struct rtl_gpu_list {
    uint32_t *items;
    size_t count, capacity;
};

/* The GPUs that did work, by id. False when out of memory. */
bool rtl_sheet_busy_gpus(const struct rtl_trace *trace, bool kernels_only,
                         struct rtl_gpu_list *gpus);

/* Puts them in the order of their ids. */
void rtl_sheet_sort_gpus(const struct rtl_trace *trace, struct rtl_gpu_list *gpus);

/* Frees groups whose rows are in `table`, and passes on their lack of memory. Returns true. */
bool rtl_sheet_end_groups(struct rtl_table *table, struct rtl_groups *groups);

static inline double rtl_ratio(int64_t part, int64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/* An empty cell if the part is not known. */
static inline double rtl_percent(int64_t part, int64_t whole)
{
    return part == RTL_UNKNOWN ? NAN : 100 * rtl_ratio(part, whole);
}

/* Makes RTL_UNKNOWN no limit. */
static inline size_t rtl_at_most(size_t count, int64_t limit)
{
    return limit == RTL_UNKNOWN ? count : RTL_MIN(count, (size_t)limit);
}

#endif
