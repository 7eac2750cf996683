/* report_job: opening a trace, running a report on it, and writing its sheets. */
#ifndef RTL_CLI_REPORT_JOB_H
#define RTL_CLI_REPORT_JOB_H

#include "book.h"
#include "input.h"
#include "sheets/report.h"

/* The arguments that every such command has. */
struct cli_report_args {
    struct rtl_report_options sheets; /* first, as a report's own options count from it */
    struct cli_book_args outputs;
    struct cli_selection selection;
};

#define CLI_REPORT_GROUPS                                                   \
    CLI_GROUP(cli_book_options, offsetof(struct cli_report_args, outputs)), \
        CLI_GROUP(cli_selection_options, offsetof(struct cli_report_args, selection))

struct cli_report_job {
    const struct rtl_report *report;
    struct cli_report_args args;
    const char *input, *title;
    const char *default_workbook; /* as in struct cli_book_source */
    /* If it is set, it takes the book when no output is named. */
    bool (*print)(const struct rtl_book *book, struct rtl_error *err);
};

/* Returns the exit status. */
int cli_run_report(struct cli_report_job *job, struct rtl_error *err);

#endif
