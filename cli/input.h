/* Finds the running job that a command works on. */
#ifndef RTL_CLI_INPUT_H
#define RTL_CLI_INPUT_H

#include "command.h"

#include <limits.h>

/* Finds the folder of the job with a pid as the user typed it. Returns the exit status. */
int cli_find_job(const char *operand, char folder[PATH_MAX], struct rtl_error *err);

#endif
