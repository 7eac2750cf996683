/* Finds AMD's aqlprofile library for a command, without loading it. */
#ifndef RTL_CLI_LAUNCH_AQLPROFILE_H
#define RTL_CLI_LAUNCH_AQLPROFILE_H

#include "base/error.h"

#include <limits.h>

/* `root` is a ROCm to look in first, or NULL. */
bool aqlprofile_find(const char *root, char *const *command, char path[PATH_MAX],
                     struct rtl_error *err);

#endif
