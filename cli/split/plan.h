/* plan: which steps go into which file, under the names that TraceLens gives them. */
#ifndef RTL_CLI_SPLIT_PLAN_H
#define RTL_CLI_SPLIT_PLAN_H

#include "analysis/steps/steady.h"

struct cli_split_args {
    const char *folder, *format, *iterations, *dummy;
    bool singly, steady_state, by_phase, json, force;
    int64_t wanted_steps, concurrency;
    double output_length, length_ratio;
};

struct cli_piece {
    const char *subfolder; /* or NULL */
    const char *name;      /* without an extension; NULL when out of memory */
    const struct rtl_steps *steps;
    struct rtl_step_range range;
    size_t number;
    const char *folder, *path; /* once written, as is the next */
    int64_t events;
};

struct cli_plan {
    const struct cli_split_args *args;
    const struct rtl_trace *trace;
    const char *stem; /* of the input's name */
    RTL_ARRAY(struct cli_piece) pieces;
    struct rtl_arena arena;
    bool out_of_memory;
};

struct cli_piece_totals {
    int64_t prefill, mixed, decode, mean_batch, mean_requests;
    int64_t work_count, span_ns, work_ns;
};

struct cli_piece_totals cli_piece_totals(const struct rtl_steps *steps,
                                         struct rtl_step_range range);

void cli_plan_singly(struct cli_plan *plan, const struct rtl_steps *steps,
                     struct rtl_step_range range, const char *kind);
/* What --find-steady-state and --divide-phases ask for. `chosen` stands for the steady regions; may
 * be NULL. */
void cli_plan_steady(struct cli_plan *plan, const struct rtl_steps *steps,
                     const struct rtl_step_range *chosen);

/* Writes execution_details.json and .csv, and prints the former for --json. */
bool cli_check_split_details(const struct cli_split_args *args, struct rtl_error *err);
bool cli_write_split_details(const struct cli_plan *plan, struct rtl_error *err);

#endif
