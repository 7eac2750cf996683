/* What a comparison takes from a trace, or from a finished report. */
#include "analysis/tree/tree.h"
#include "model/cell.h"
#include "model/coverage.h"
#include "reports/compare/compare.h"
#include "reports/report.h"
#include "sheets/fill.h"
#include "tables/reading.h"
#include "text/demangle.h"

#include <math.h>

extern const struct rtl_report rtl_report_kernels, rtl_report_pytorch;

/* Where a sheet has the calls of one name. The best come first. */
static const struct timing_sheet {
    const char *timed, *sheet, *name, *count, *total;
    double total_ns; /* in one of that column's units; the rest are microseconds */
    const char *deviation, *min, *max;
} timing_sheets[] = {
    {"kernel", "kernel_summary", "name", "Count", "Total Kernel Time (ms)", 1e6,
     "Std Kernel Time (µs)", "", ""},
    {"kernel", "kernel_summary", "Kernel name", "Kernel duration (µs)_count",
     "Kernel duration (µs)_sum", 1e3, "", "Kernel duration (µs)_min", "Kernel duration (µs)_max"},
    {"operator", "ops_unique_args", "name", "operation_count", "total_direct_kernel_time_sum", 1e3,
     "total_direct_kernel_time_std", "", ""},
    {"operator", "ops_summary", "name", "Count", "total_direct_kernel_time_ms", 1e6, "", "", ""},
};

static void free_times(struct rtl_run_times *times)
{
    rtl_timings_free(&times->kernels);
    rtl_timings_free(&times->copies);
    rtl_timings_free(&times->pace.periods);
}

void rtl_run_free(struct rtl_run *run)
{
    rtl_book_free(&run->report);
    free_times(&run->times);
    free_times(&run->of_steps);
}

bool rtl_run_has_operators(const struct rtl_run *run)
{
    return rtl_table_column(rtl_book_table(&run->report, "kernel_summary"), "name") < 0;
}

/* A finished report has only its notes to tell by, so they tell for a trace too. */
static const char *lack_in(const struct rtl_table *notes)
{
    static const char *const signs[] = {
        RTL_INCOMPLETE,     "the file is cut off", "reached its size limit",
        "disk was full",    "--keep-last holds",   "GPU hang",
        "GPU memory fault", "GPU queue error",     "under hardware counters"};
    for (size_t row = 0; notes && notes->columns.count && row < rtl_table_rows(notes); row++) {
        const struct rtl_cell *cell = rtl_table_row(notes, row);
        for (size_t i = 0; cell->type == RTL_CELL_TEXT && i < RTL_COUNT(signs); i++)
            if (strstr(rtl_cell_text(notes, cell), signs[i]))
                return rtl_cell_text(notes, cell);
    }
    return NULL;
}

/* Of the kinds that may have been GPU work. */
static bool dropped_too_many(const struct rtl_trace *trace)
{
    static const char *const keys[] = {"impossible_times", "missing_time", "unclosed_op",
                                       "lost_state", "malformed_record"};
    int64_t dropped = 0;
    for (size_t i = 0; i < trace->flaws.count; i++)
        for (size_t key = 0; key < RTL_COUNT(keys); key++)
            if (strcmp(trace->flaws.items[i].flaw->key, keys[key]) == 0)
                dropped += trace->flaws.items[i].count;
    return dropped > (int64_t)trace->ops.count / 99;
}

bool rtl_run_of_book(struct rtl_run *run, const char *path, struct rtl_error *err)
{
    if (!rtl_book_read(path, rtl_compared_sheets, &run->report, err))
        return false;
    if (!run->report.tables.count)
        return rtl_fail(
            err, "%s: has none of the sheets that can be compared, such as gpu_timeline", path);
    if (!rtl_book_read(path, (const char *const[]){RTL_NOTES_SHEET, NULL}, &run->report, err))
        return false;
    run->lack = lack_in(rtl_book_table(&run->report, RTL_NOTES_SHEET));
    return true;
}

/* False when out of memory. */
static bool take_times(struct rtl_run_times *times, const struct rtl_trace *trace,
                       const struct rtl_steps *steps)
{
    rtl_timings_of_trace(&times->kernels, trace, steps, false);
    rtl_timings_of_trace(&times->copies, trace, steps, true);
    /* Between some of the kernels lie the others, and not idle time. */
    if (!rtl_selection_by_name(trace->selection))
        rtl_measure_pace(&times->pace, trace, steps);
    return !times->kernels.out_of_memory && !times->copies.out_of_memory &&
           !times->pace.periods.out_of_memory;
}

static bool take_steps(struct rtl_run *run, struct rtl_trace *trace, struct rtl_error *err)
{
    struct rtl_steps steps = {0};
    bool ok = !trace->ops.count || rtl_find_steps(trace, &steps, err);
    if (ok && rtl_steps_stand_for(&steps, trace)) {
        ok = take_times(&run->of_steps, trace, &steps) || rtl_fail_memory(err);
        const struct rtl_step *middle = &steps.list.items[steps.list.count / 2];
        run->ops_a_step = steps.by_repetition ? (double)middle->work_count : 0;
    }
    free(steps.list.items);
    return ok;
}

void rtl_runs_choose_times(struct rtl_run *runs, size_t count)
{
    /* Rounds of kernels that differ much in size may be a step in one run and a layer in the other.
     */
    for (size_t i = 0; i < count; i++)
        if (!runs[i].of_steps.kernels.steps || runs[i].ops_a_step > 2 * runs->ops_a_step ||
            runs->ops_a_step > 2 * runs[i].ops_a_step)
            return;
    for (size_t i = 0; i < count; i++) {
        const struct rtl_run_times whole = runs[i].times;
        runs[i].times = runs[i].of_steps;
        runs[i].of_steps = whole;
    }
}

bool rtl_run_of_trace(struct rtl_run *run, struct rtl_trace *trace, bool by_operator,
                      struct rtl_error *err)
{
    const struct rtl_report *report = by_operator ? &rtl_report_pytorch : &rtl_report_kernels;
    struct rtl_sheet_sources sources = {.subjects[0].trace = trace};
    struct rtl_request *defaults;
    bool ok = rtl_request_create(report, &defaults, err);
    if (ok) {
        defaults->sheets.pytorch.kernel_summary = true;
        ok = rtl_fill_sheets(&report->sheets, &sources, &defaults->sheets, &run->report, err);
    }
    rtl_tree_destroy(sources.subjects[0].tree);
    rtl_request_destroy(defaults);
    if (!ok || !take_steps(run, trace, err))
        return false;
    run->timed = "kernel";
    run->lack = lack_in(rtl_book_table(&run->report, RTL_NOTES_SHEET));
    if (!run->lack && dropped_too_many(trace))
        run->lack = RTL_INCOMPLETE "events that may be over 1% of its GPU work could not be read.";
    return take_times(&run->times, trace, NULL) || rtl_fail_memory(err);
}

bool rtl_run_add_copies(struct rtl_run *run)
{
    rtl_timings_merge(&run->times.kernels, &run->times.copies);
    return !run->times.kernels.out_of_memory;
}

static const struct timing_sheet *timing_sheet_of(const struct rtl_run *run, const char *timed)
{
    for (const struct timing_sheet *each = timing_sheets;
         each < timing_sheets + RTL_COUNT(timing_sheets); each++) {
        const struct rtl_table *table = rtl_book_table(&run->report, each->sheet);
        if (strcmp(each->timed, timed) == 0 && rtl_table_column(table, each->name) >= 0 &&
            rtl_table_column(table, each->count) >= 0 && rtl_table_column(table, each->total) >= 0)
            return each;
    }
    return NULL;
}

static void take_timings(struct rtl_run *run, const struct timing_sheet *timing_sheet)
{
    const struct rtl_table *table = rtl_book_table(&run->report, timing_sheet->sheet);
    const char *const names[] = {timing_sheet->name,      timing_sheet->count, timing_sheet->total,
                                 timing_sheet->deviation, timing_sheet->min,   timing_sheet->max};
    enum { NAME, COUNT, TOTAL, DEVIATION, MIN, MAX };
    int columns[RTL_COUNT(names)];
    for (size_t i = 0; i < RTL_COUNT(names); i++)
        columns[i] = *names[i] ? rtl_table_column(table, names[i]) : -1;
    rtl_timings_free(&run->times.kernels);
    run->timed = timing_sheet->timed;
    for (size_t row = 0; row < rtl_table_rows(table); row++) {
        double values[RTL_COUNT(names)];
        rtl_cell_buffer buffer;
        for (size_t i = 0; i < RTL_COUNT(names); i++)
            values[i] = rtl_table_number(table, row, columns[i]);
        const char *spelling = rtl_cell_exact(table, (size_t)columns[NAME],
                                              &rtl_table_row(table, row)[columns[NAME]], buffer);
        if (!*spelling || !(values[COUNT] >= 1 && values[COUNT] < 0x1p62 && values[TOTAL] >= 0))
            continue;
        int64_t count = (int64_t)values[COUNT];
        double deviation_us = columns[MIN] < 0
                                  ? values[DEVIATION]
                                  : rtl_deviation_from_range(count, values[MAX] - values[MIN]);
        char *name = rtl_demangle(spelling, strlen(spelling));
        if (name)
            rtl_timings_add(&run->times.kernels, name, count,
                            values[TOTAL] * timing_sheet->total_ns, deviation_us * 1e3);
        run->times.kernels.out_of_memory |= !name;
        free(name);
    }
}

void rtl_runs_complete(struct rtl_run *runs, size_t count)
{
    static const char *const kinds[] = {"kernel", "operator"};
    for (size_t kind = 0; kind < RTL_COUNT(kinds); kind++) {
        size_t able = 0;
        while (able < count &&
               ((kind == 0 && runs[able].timed) || timing_sheet_of(&runs[able], kinds[kind])))
            able++;
        if (able < count)
            continue;
        for (size_t i = 0; i < count; i++)
            if (kind != 0 || !runs[i].timed)
                take_timings(&runs[i], timing_sheet_of(&runs[i], kinds[kind]));
        for (size_t i = 0; i < count; i++)
            if (!runs[i].lack && !runs[i].times.kernels.by_name.count)
                runs[i].lack = "It has no GPU work.";
        return;
    }
    for (size_t i = 0; i < count; i++)
        runs[i].timed = NULL;
}
