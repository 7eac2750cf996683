/* How a plan's groups of counters reach the installed rocprofv3. */
#ifndef RTL_CLI_LAUNCH_COUNTERS_H
#define RTL_CLI_LAUNCH_COUNTERS_H

#include "launch/spelling.h"

enum { EVERY_PASS = 0 };

/* Each use of --pmc or --pmc-groups is a list. Adds that one's counters, counted from 1, if `words`
 * is set, and returns how many lists there are. */
size_t counters_of_list(struct words *words, const struct plan *plan, size_t group);

/* Whether the lists share one run. rocprofv3 can be told so only in a job file. */
bool counters_take_turns(const struct plan *plan);

/* How often the program runs. */
size_t counters_passes(const struct plan *plan);

/* 6.2 has no --pmc. It takes a file of passes, and makes the folder pmc_N for each. */
bool counters_need_text_file(const struct plan *plan);

/* Fails if that rocprofv3 cannot collect them as the plan asks. */
bool counters_check(const struct plan *plan, struct rtl_error *err);

/* Those of a pass, counted from 1. If that takes a file, the caller removes `file`, else empty. */
bool counters_add(struct words *words, const struct plan *plan, size_t pass, char file[PATH_MAX],
                  struct rtl_error *err);

#endif
