/* Runs side by side. The first is the baseline. */
#ifndef RTL_REPORTS_COMPARE_COMPARE_H
#define RTL_REPORTS_COMPARE_COMPARE_H

#include "analysis/pace.h"
#include "model/table.h"

/* A run's times, as a whole or for each step. */
struct rtl_run_times {
    struct rtl_timings kernels;
    struct rtl_timings copies; /* kept apart until all runs are known to have recorded theirs */
    struct rtl_pace pace;      /* unknown for a finished report */
};

/* Zeroed but for `tag`. Free it whatever happens. */
struct rtl_run {
    const char *tag;
    struct rtl_book report;
    struct rtl_run_times times;
    struct rtl_run_times of_steps; /* which take their place if all runs have like steps */
    double ops_a_step;             /* where only kernels show the steps; or 0 */
    const char *timed;             /* what the timings are of: "kernel" or "operator" */
    const char *lack;              /* why it is not a whole run, or NULL */
};

void rtl_run_free(struct rtl_run *run);

/* The sheets of a report that can be compared; ends with NULL. */
extern const char *const rtl_compared_sheets[];

/* Whether a report is by operator, as the PyTorch report is. */
bool rtl_run_has_operators(const struct rtl_run *run);
/* Fills the run's report, and its timings with each kernel's. */
bool rtl_run_of_trace(struct rtl_run *run, struct rtl_trace *trace, bool by_operator,
                      struct rtl_error *err);
/* Fills the report from a workbook or a folder. */
bool rtl_run_of_book(struct rtl_run *run, const char *path, struct rtl_error *err);
/* Goes by steps if every run has them. */
void rtl_runs_choose_times(struct rtl_run *runs, size_t count);
bool rtl_run_add_copies(struct rtl_run *run); /* false when out of memory */
/* Gives timings to the runs that have only a report, from the best sheet that all have. */
void rtl_runs_complete(struct rtl_run *runs, size_t count);

enum rtl_sheet_group {
    RTL_GROUP_TIMELINE,
    RTL_GROUP_OPERATORS,
    RTL_GROUP_KERNELS,
    RTL_GROUP_CALLS,
    RTL_GROUP_ROOFLINE,
    RTL_SHEET_GROUPS,
};

/* As --sheets spells them, and then "all"; ends with NULL. */
extern const char *const rtl_sheet_group_names[];

/* Adds the group's sheets, joined. Returns how many of them all the runs have. */
size_t rtl_join_reports(const struct rtl_run *runs, size_t count, enum rtl_sheet_group group,
                        struct rtl_book *book);

struct rtl_digest_options {
    double limit_percent;    /* NAN for no gate */
    double least_share;      /* of a kernel that the gate judges, in percent */
    size_t rows, name_width; /* to show; 0 for all */
};

/* Adds what changed most, what is new and what is gone. Returns whether the gate holds. */
bool rtl_digest_runs(const struct rtl_run *runs, size_t count,
                     const struct rtl_digest_options *options, struct rtl_book *book);

#endif
