/* `rtl trace -p`, which records a while of a job that already has the tracer. */
#ifndef RTL_CLI_LAUNCH_ATTACH_H
#define RTL_CLI_LAUNCH_ATTACH_H

#include "launch/plan.h"

/* Returns the exit status. */
int attach_run(const struct plan *plan, struct rtl_error *err);

#endif
