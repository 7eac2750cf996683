/* The options that only the installed rocprofv3 can serve, and how they go together. */
#ifndef RTL_CLI_LAUNCH_HANDED_H
#define RTL_CLI_LAUNCH_HANDED_H

#include "launch/plan.h"

/* Fills in `handed_for` and `lacks_csv`. */
bool handed_choose(struct plan *plan, struct rtl_error *err);

/* What one of a family lacks to have an effect, such as "without --att". Otherwise NULL. */
const char *handed_lack(const struct plan *plan, const struct rtl_option *option);

/* Fails if the plan is handed over, and has an option that rocprofv3 lacks. */
bool handed_check_own_options(const struct plan *plan, struct rtl_error *err);

#endif
