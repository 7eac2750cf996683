/* Runs the program once for each group of counters, and leaves one trace with all of them. */
#ifndef RTL_CLI_LAUNCH_PASSES_H
#define RTL_CLI_LAUNCH_PASSES_H

#include "launch/plan.h"

/* How often the program runs. */
size_t passes_count(const struct plan *plan);

/* For a plan that counts natively. Returns the exit status. */
int passes_run(const struct plan *plan, struct rtl_error *err);

#endif
