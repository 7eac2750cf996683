/* The work that needs AMD's own libraries, done by the installed rocprofv3. */
#ifndef RTL_CLI_LAUNCH_HANDOVER_H
#define RTL_CLI_LAUNCH_HANDOVER_H

#include "launch/plan.h"

/* Finds the rocprofv3, and fails if there is none or it cannot do all that the plan asks. */
bool handover_prepare(struct plan *plan, struct rtl_error *err);

/* Runs the program once for each pass of counters, and returns the exit status. */
int handover_run(const struct plan *plan, struct rtl_error *err);

/* For -L, once `rocprofv3` is filled in. */
int handover_list(struct plan *plan, struct rtl_error *err);

#endif
