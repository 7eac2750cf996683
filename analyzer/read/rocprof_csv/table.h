/* The CSV files of rocprofv3, rocprofv2 and rocprof. A run writes one for each kind of record, with
 * a common prefix; a file's header tells its kind, and its columns are found by name. */
#ifndef RTL_READ_ROCPROF_CSV_TABLE_H
#define RTL_READ_ROCPROF_CSV_TABLE_H

#include "read/common/attrs.h"
#include "read/common/late_args.h"
#include "syntax/csv_number.h"
#include "syntax/csv_writer.h"

/* In the order in which the files of a run are read: each may need those before it. */
enum csv_kind {
    CSV_AGENTS,
    CSV_CALLS,
    CSV_KERNELS,
    CSV_COUNTERS, /* a dispatch again for each of its counters */
    CSV_SAMPLES,
    CSV_COPIES,
    CSV_OPERATIONS, /* rocprofv2's kernels and copies; rocprofv3's allocations */
    CSV_STATS,
    CSV_UNKNOWN,
};

enum csv_tool { CSV_ROCPROFV3, CSV_ROCPROFV2, CSV_ROCPROF };

/* What the files of one run share. */
struct csv_run {
    struct rtl_trace *trace;
    struct rtl_agents agents;
    struct rtl_map pids;       /* by tid, since kernels give only their thread */
    struct rtl_map dispatches; /* to 1 + an op's index; filled for the first file of counters */
    size_t indexed_ops;
    /* Kernels with no dispatch id yet, as 1 + an op's index: a correlation's first, and each next.
     */
    struct rtl_map first_unnumbered;
    size_t *next_unnumbered;
    struct rtl_late_args counters;
    unsigned kinds_with_events; /* a bit for each rtl_total_kind */
    bool cut_off;
};

struct csv_table {
    struct csv_run *run;
    struct rtl_csv csv;
    enum csv_kind kind;
    const char *path; /* its name tells what a file of statistics is about */
};

/* Both look at a header. */
enum csv_kind rtl_csv_kind(const struct rtl_csv *csv);
enum csv_tool rtl_csv_tool(const struct rtl_csv *csv);
/* For a header that has most of some kind's columns: the names of one that it lacks. Else NULL. */
const char *rtl_csv_missing_column(const struct rtl_csv *csv);

/* Counts the current row as dropped if a spreadsheet's user has added it to sum up the others. */
bool rtl_csv_drop_summing_row(struct csv_table *table, int name_column);

/* Each reads the rows that follow the header. */
bool rtl_csv_read_agents(struct csv_table *table, struct rtl_error *err);
bool rtl_csv_read_events(struct csv_table *table, struct rtl_error *err);
bool rtl_csv_read_stats(struct csv_table *table, struct rtl_error *err);
bool rtl_csv_read_samples(struct csv_table *table, struct rtl_error *err);

/* Brings `dispatches` up to date. */
bool rtl_csv_index_dispatches(struct csv_run *run, struct rtl_error *err);
/*
 * ROCm 6.2 numbers dispatches only among the counters, which have no times. This gives the row's
 * id to the next kernel of its correlation. `place` is 1 + that op's index, or 0.
 */
bool rtl_csv_number_kernel(struct csv_run *run, const struct rtl_attrs *attrs, size_t *place,
                           struct rtl_error *err);

/* False at the end, and then `*ok` is false if reading failed. */
static inline bool rtl_csv_next_row(struct csv_table *table, bool *ok, struct rtl_error *err)
{
    enum rtl_csv_read read = *ok ? rtl_csv_next(&table->csv, err) : RTL_CSV_FAILED;
    table->run->cut_off |= read == RTL_CSV_CUT_OFF;
    *ok = read != RTL_CSV_FAILED;
    return read == RTL_CSV_ROW;
}

/* A cell of text, as it was before rtl wrote it. */
static inline struct rtl_span rtl_csv_name(const struct rtl_csv *csv, int column)
{
    return rtl_csv_unguarded(rtl_csv_cell(csv, column));
}

static inline int64_t rtl_csv_integer_or(struct rtl_csv *csv, int column, int64_t fallback)
{
    int64_t value;
    return rtl_csv_integer(csv, column, &value) <= RTL_CSV_DIGITS_LOST ? value : fallback;
}

/* Describes the GPUs that are not described yet, if rocprof-compute left its file beside `path`. */
void rtl_csv_read_system_beside(struct rtl_trace *trace, const char *path);

#endif
