/*
 * A report is one descriptor: its inputs, options, sheets and verdict. The command line, C and
 * Python all run it in the same way:
 *
 *     rtl_request_create, then the options and operands, rtl_request_check, rtl_report_run
 */
#ifndef RTL_REPORTS_REPORT_H
#define RTL_REPORTS_REPORT_H

#include "base/list.h"
#include "inputs/ranks.h"
#include "sheets/sheet.h"

#include <stdio.h>

enum rtl_input_kind {
    RTL_ONE_TRACE, /* and a second, if --comparison-json-path names one */
    RTL_TRACE_PAIR,
    RTL_RANKS,      /* the traces of one job, which the report reads side by side */
    RTL_RUNS,       /* two or more traces or finished reports, which the report reads one by one */
    RTL_ANY_TRACES, /* any number, which the report opens */
};

/* Who reads the result. For people, a report may shorten names in its tables. */
enum rtl_audience { RTL_FOR_PROGRAMS, RTL_FOR_DOCUMENT, RTL_FOR_TERMINAL };

/* What was asked for. A report with options of its own has a struct that begins with this. */
struct rtl_request {
    /* These are set by the report's options. */
    struct rtl_sheet_options sheets; /* first, for the groups of sheets/options.h */
    struct rtl_selection_options selection;
    struct rtl_rank_options ranks;
    int64_t world_size;
    const char *trace_path, *traceconv;
    struct rtl_texts against;

    /* These are set by the caller, who keeps what they point to. */
    const struct rtl_report *report;
    struct rtl_texts paths;          /* the operands; once checked, every input in order */
    struct rtl_trace *open[2];       /* in place of the first and second input, or NULL */
    struct rtl_operators *operators; /* a program's own models; NULL for the built-in ones */
    enum rtl_audience audience;
    size_t line_width; /* of the terminal, for text */

    struct rtl_rank_traces rank_traces; /* found by the check */
};

/* What a report gives. Zero it first, and free it whatever the outcome. */
struct rtl_result {
    struct rtl_book book;
    bool is_over_limit;               /* the verdict of a report that was given a limit */
    void *state;                      /* for `print`; the book keeps it */
    struct rtl_sheet_sources sources; /* of a report of one trace or a pair */
};

typedef bool rtl_result_printer(const struct rtl_request *request, const struct rtl_result *result,
                                FILE *file, struct rtl_error *err);

struct rtl_report {
    const char *name;        /* in C and Python */
    const char *command;     /* what follows `rtl`; NULL if cli/commands/ has a file for it */
    const char *compat_name; /* the tool that it stands in for; cli/CMakeLists.txt makes the link */
    const char *help, *details; /* a line, and more for --help or NULL */
    const char *title;          /* of a page; NULL for the input's name */

    enum rtl_input_kind inputs;
    const struct rtl_option_group *options;
    size_t request_size; /* 0 for a plain struct rtl_request */
    /* Checks the report's own options, and may adjust the request. It opens no file. May be NULL.
     */
    bool (*check)(struct rtl_request *request, struct rtl_error *err);

    struct rtl_sheet_list sheets;
    /* In place of filling `sheets`. The traces of RTL_ONE_TRACE and RTL_TRACE_PAIR are open. */
    bool (*fill)(struct rtl_request *request, struct rtl_result *result, struct rtl_error *err);
    bool has_no_charts;
    bool shows_flaws; /* so they need no remarks */

    /* With no output named, the command writes a workbook, or else prints. Each may be NULL. */
    const char *workbook;           /* what follows the input's stem, or its name among the ranks */
    const char *input_ending;       /* which that stem leaves out, as it does an extension */
    const char *compat_workbook;    /* written under `compat_name` unless another is named */
    rtl_result_printer *print;      /* in place of the plain tables */
    rtl_result_printer *print_json; /* likewise, for --json */
};

extern const struct rtl_option rtl_trace_path_option_rows[], rtl_against_option_rows[];

#define RTL_SELECTION_OPTIONS                                              \
    {                                                                      \
        rtl_selection_option_rows, offsetof(struct rtl_request, selection) \
    }
/* TraceLens's ways to name the input, and the selection. */
#define RTL_TRACE_OPTIONS {rtl_trace_path_option_rows, 0}, RTL_SELECTION_OPTIONS

/* A `print` for people: the headlines, and each sheet's first rows with names that fit the line. */
rtl_result_printer rtl_print_briefly;
/* Likewise, with its columns' names as they are. A width of 0 leaves all whole. */
bool rtl_print_fitted(const struct rtl_table *sheet, size_t line_width, FILE *file);
bool rtl_print_sheet_briefly(const struct rtl_table *sheet, size_t line_width, FILE *file);

/* Every report, and NULL. The list is in reports.c. */
extern const struct rtl_report *const rtl_reports[];
const struct rtl_report *rtl_report_named(const char *name); /* or NULL */

/* Makes a request with the options' defaults. Destroy it whatever the outcome. */
bool rtl_request_create(const struct rtl_report *report, struct rtl_request **request,
                        struct rtl_error *err);
void rtl_request_destroy(struct rtl_request *request); /* accepts NULL */

/* Checks the options and lists the inputs, which is quick. `program` is for messages. */
bool rtl_request_check(struct rtl_request *request, const char *program, struct rtl_error *err);

/* Reads the inputs of a checked request, and fills the result. */
bool rtl_report_run(struct rtl_request *request, struct rtl_result *result, struct rtl_error *err);

/* Leaves only the book, which needs no trace and no request. It can no longer be printed. */
void rtl_result_close_inputs(const struct rtl_request *request, struct rtl_result *result);
/* The same, and frees the book. */
void rtl_result_free(const struct rtl_request *request, struct rtl_result *result);

#endif
