/* input: opening the trace that a command works on. */
#ifndef RTL_CLI_INPUT_H
#define RTL_CLI_INPUT_H

#include "command.h"

#include "options/selection.h"
#include <limits.h>

/* Returns the exit status. `selection` may be NULL. Prints the reader's warnings. */
int cli_open_trace(const char *path, const struct cli_selection *selection,
                   struct rtl_trace **trace, struct rtl_error *err);
/* The same, but it may pass over some events (enum rtl_unwanted). */
int cli_open_trace_without(const char *path, unsigned unwanted,
                           const struct cli_selection *selection, struct rtl_trace **trace,
                           struct rtl_error *err);

/* Prints what was dropped or repaired, for commands whose result does not show it. */
void cli_warn_of_flaws(const struct rtl_trace *trace);

/* "run/trace.db.gz" and "_report.xlsx" give "run/trace_report.xlsx". The caller frees it. */
char *cli_path_beside(const char *input, const char *ending);

/* The same for a pid as the user typed it. Returns the exit status. */
int cli_find_job(const char *operand, char folder[PATH_MAX], struct rtl_error *err);

#endif
