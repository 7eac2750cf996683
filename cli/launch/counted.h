/* Prints what --why and --pmc asked for, after a job's summary. */
#ifndef RTL_CLI_LAUNCH_COUNTED_H
#define RTL_CLI_LAUNCH_COUNTED_H

#include "launch/plan.h"
#include "model/trace.h"

bool counted_print(const struct plan *plan, struct rtl_trace *trace, struct rtl_error *err);

#endif
