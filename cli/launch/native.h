/* Who collects a plan's counters or samples: rtl's own tracer, or else the installed rocprofv3. */
#ifndef RTL_CLI_LAUNCH_NATIVE_H
#define RTL_CLI_LAUNCH_NATIVE_H

#include "launch/plan.h"

/* Where rtl cannot, it says why and sets `handed_for`. It fails if nobody can. */
bool native_prepare(struct plan *plan, struct rtl_error *err);

#endif
