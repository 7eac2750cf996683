/* Which steps go into which file, under the names that TraceLens gives them. */
#ifndef RTL_REWRITE_SPLIT_PLAN_H
#define RTL_REWRITE_SPLIT_PLAN_H

#include "analysis/steps/steady.h"
#include "rewrite/split.h"

struct rtl_piece {
    const char *subfolder; /* or NULL */
    const char *name;      /* without an extension; NULL when out of memory */
    const struct rtl_steps *steps;
    struct rtl_step_range range;
    size_t number;
    const char *folder, *path; /* once written, as is the next */
    int64_t events;
};

struct rtl_split_plan {
    const struct rtl_split_options *options;
    const struct rtl_trace *trace;
    struct rtl_book *book; /* for warnings */
    const char *stem;      /* of the input's name */
    RTL_ARRAY(struct rtl_piece) pieces;
    struct rtl_arena arena;
    bool out_of_memory;
};

struct rtl_piece_totals {
    int64_t prefill, mixed, decode, mean_batch, mean_requests;
    int64_t work_count, span_ns, work_ns;
};

/* How many steps of each phase a range holds, and their load. */
struct rtl_piece_totals rtl_piece_totals(const struct rtl_steps *steps,
                                         struct rtl_step_range range);

void rtl_plan_each_step(struct rtl_split_plan *plan, const struct rtl_steps *steps,
                        struct rtl_step_range range, const char *kind);
/* What --find-steady-state and --divide-phases ask for. `chosen` stands for the steady regions; may
 * be NULL. */
void rtl_plan_steady_state(struct rtl_split_plan *plan, const struct rtl_steps *steps,
                           const struct rtl_step_range *chosen);

/* Writes execution_details.json and .csv, and prints the former for --json. */
bool rtl_write_split_details(const struct rtl_split_plan *plan, struct rtl_error *err);

#endif
