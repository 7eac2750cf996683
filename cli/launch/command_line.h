/* The traced command as text. */
#ifndef RTL_CLI_LAUNCH_COMMAND_LINE_H
#define RTL_CLI_LAUNCH_COMMAND_LINE_H

#include "launch/plan.h"

/* As a shell would take it. The caller frees it; NULL when out of memory. */
char *command_line_of(char *const *words);

/*
 * The words that outputs may hold. Arguments can be secrets, so without --store-command they are
 * the program's and the script's names, in `names`.
 */
enum { COMMAND_NAMES = 4 };
char *const *command_line_stored(const struct plan *plan, char *names[COMMAND_NAMES]);

#endif
