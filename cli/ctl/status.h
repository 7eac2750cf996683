/* `rtl ctl ... status`. */
#ifndef RTL_CLI_CTL_STATUS_H
#define RTL_CLI_CTL_STATUS_H

#include "ctl/targets.h"

const char *status_state_of(const struct job_folder *folder);

/* Of one job on this host. `dump` is the one that was just written, or NULL. */
bool status_print_json(const struct job_folder *folder, const char *dump, struct rtl_error *err);

bool status_print(const struct targets *targets, bool as_json, struct rtl_error *err);

#endif
