/* What a job's outputs are called, so that none replaces what it should not. */
#ifndef RTL_CLI_LAUNCH_NAMES_H
#define RTL_CLI_LAUNCH_NAMES_H

#include "launch/plan.h"
#include "target.h"

struct output_names {
    char database[PATH_MAX];
    char stem[PATH_MAX]; /* how the other outputs' names begin */
    struct placeholders values;
};

/* The formats of enum trace_format come first. */
enum trace_output {
    OUTPUT_SUMMARY = FORMATS,
    OUTPUT_TIMELINE,
    OUTPUT_TABLES,
    OUTPUT_CONFIG,
    OUTPUTS
};

/* Before the job. Fails if an output that the user named must not be replaced. */
bool names_choose(const struct plan *plan, int64_t pid, struct output_names *names,
                  struct rtl_error *err);

/* After the job, which may itself have written files: these step aside where they must. */
void names_settle_database(const struct plan *plan, struct output_names *names);
bool names_settle(const struct plan *plan, const struct output_names *names, int output,
                  char path[PATH_MAX], struct rtl_error *err);

/* Whether the plan writes this output. */
bool names_is_wanted(const struct plan *plan, int output);

/* Each finds a file of an earlier run: under one output's name, or under any. */
bool names_would_replace(const struct plan *plan, const struct output_names *names, int output,
                         char path[PATH_MAX]);
bool names_find_older(const struct plan *plan, const struct output_names *names,
                      char path[PATH_MAX]);

#endif
