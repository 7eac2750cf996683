/* Opens the trace, or finds the running job, that a command works on. */
#ifndef RTL_CLI_INPUT_H
#define RTL_CLI_INPUT_H

#include "command.h"

#include <limits.h>

/* Says the reader's warnings. `selection` may be NULL. Destroy `*trace` whatever the outcome. */
bool cli_open_trace(const char *path, const struct rtl_selection_options *selection,
                    struct rtl_trace **trace, struct rtl_error *err);

/* Says what was dropped or repaired, for commands whose result does not show it. */
void cli_warn_of_flaws(const struct rtl_trace *trace);

/* Finds the folder of the job with a pid as the user typed it. Returns the exit status. */
int cli_find_job(const char *operand, char folder[PATH_MAX], struct rtl_error *err);

#endif
