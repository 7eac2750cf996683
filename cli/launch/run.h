/* One job under our tracer, from the command's start to the last output. */
#ifndef RTL_CLI_LAUNCH_RUN_H
#define RTL_CLI_LAUNCH_RUN_H

#include "launch/plan.h"

/* Returns the exit status. It leaves the process unfit to start another command. */
int run_traced(const struct plan *plan, struct rtl_error *err);

/* For --echo. */
int run_echo(const struct plan *plan, struct rtl_error *err);

#endif
