/* sheet: columns as data, and one function that fills typed rows. It knows no output format. */
#ifndef RTL_SHEETS_SHEET_H
#define RTL_SHEETS_SHEET_H

#include "analysis/coverage.h"
#include "analysis/groups.h"
#include "model/recording.h"
#include "sheets/report.h"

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

/* What the sheets of one report share. The trace is loaded. */
struct rtl_sheet_input {
    struct rtl_trace *trace;
    const struct rtl_report *report;
    const struct rtl_report_options *options;
    struct rtl_coverage coverage;
    struct rtl_book *book;
    bool everything;            /* the report is rtl_report_all */
    struct rtl_map full_names;  /* for rtl_sheet_kernel_name */
    struct rtl_map gpu_numbers; /* for rtl_sheet_gpu_number */
    struct rtl_map activities;  /* name to enum rtl_activity + 1 */
    struct rtl_map merged_names;
    bool has_operators;
    struct rtl_pytorch_view *pytorch; /* once a sheet has asked for it */
};

struct rtl_sheet {
    const char *name;
    const char *name_among_all; /* where two reports use one name */
    enum rtl_need need;
    const struct rtl_column *columns;
    size_t column_count;
    bool omitted_if_empty;
    bool (*wanted)(const struct rtl_sheet_input *input); /* NULL: always */
    /* Running out of memory need only be noted, in the table or the trace. */
    bool (*fill)(struct rtl_sheet_input *input, struct rtl_table *table, struct rtl_error *err);
    /* In place of columns and `fill`, where the trace decides which sheets and columns there are.
     */
    bool (*add)(struct rtl_sheet_input *input, struct rtl_error *err);
};

#define RTL_COLUMNS(array) .columns = (array), .column_count = RTL_COUNT(array)

extern const struct rtl_sheet rtl_sheet_gpu_timeline, rtl_sheet_gpu_timeline_by_gpu;
extern const struct rtl_sheet rtl_sheet_kernel_summary, rtl_sheet_kernel_categories,
    rtl_sheet_kernel_details, rtl_sheet_short_kernels, rtl_sheet_short_histogram;
extern const struct rtl_sheet rtl_sheet_activity_categories, rtl_sheet_xla_top,
    rtl_sheet_kernel_configs, rtl_sheet_calls;
extern const struct rtl_sheet rtl_sheet_launches, rtl_sheet_copies;
extern const struct rtl_sheet rtl_sheet_findings;
extern const struct rtl_sheet rtl_sheet_counters, rtl_sheet_instructions, rtl_sheet_memory;
extern const struct rtl_sheet rtl_sheet_class_timeline, rtl_sheet_class_timeline_by_gpu,
    rtl_sheet_launchers, rtl_sheet_unified, rtl_sheet_families, rtl_sheet_kernels_by_operator,
    rtl_sheet_short_kernels_by_operator, rtl_sheet_collectives, rtl_sheet_ranks,
    rtl_sheet_diff_stats;
extern const struct rtl_sheet rtl_sheet_steps, rtl_sheet_xla_timeline, rtl_sheet_xla,
    rtl_sheet_replay;

bool rtl_sheet_add(struct rtl_sheet_input *input, const struct rtl_sheet *sheet,
                   struct rtl_error *err);
bool rtl_sheet_add_charts(struct rtl_sheet_input *input,
                          struct rtl_error *err); /* after the sheets */

void rtl_pytorch_view_destroy(struct rtl_pytorch_view *view); /* accepts NULL */

/* A kernel's demangled name, with its ".kd" if the file has one. */
rtl_str rtl_sheet_kernel_name(struct rtl_sheet_input *input, const struct rtl_op *op);

/* A GPU's index; or, where the file has only agent numbers, its place by first kernel. */
int64_t rtl_sheet_gpu_number(struct rtl_sheet_input *input, uint32_t gpu);

struct rtl_gpu_list {
    uint32_t *items;
    size_t count, capacity;
};

/* The GPUs that did work, by id. False when out of memory. */
bool rtl_sheet_busy_gpus(const struct rtl_trace *trace, bool kernels_only,
                         struct rtl_gpu_list *gpus);

bool rtl_sheet_has_several_gpus(const struct rtl_sheet_input *input);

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
