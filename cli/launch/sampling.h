/* PC sampling: what the options ask for, and whether the driver can do it. */
#ifndef RTL_CLI_LAUNCH_SAMPLING_H
#define RTL_CLI_LAUNCH_SAMPLING_H

#include "launch/plan.h"

/* In the options' words, by the numbers of spool/filters.h. */
extern const char *const sampling_methods[3], *const sampling_units[3];

/* Fills in the plan's `filters.sampling`, with defaults for what is not given. */
bool sampling_choose(struct plan *plan, struct rtl_error *err);

/* Fails, with the reason, if no GPU can be sampled so. Names any that cannot, if others can. */
bool sampling_check_driver(const struct spool_sampling *sampling, struct rtl_error *err);

/* A line for each GPU and method. */
void sampling_list(FILE *file);

#endif
