/* The machine's own rocprofv3, which is never we. */
#ifndef RTL_CLI_LAUNCH_INSTALLED_H
#define RTL_CLI_LAUNCH_INSTALLED_H

#include "launch/args.h"

#include <limits.h>

#define HANDED_OVER_VARIABLE "RTL_HANDED_OVER" /* so that a wrapper of ours is found out */
#define INSTALLED_LEADS_BACK "%s leads back to rtl; name AMD's ROCm with --rocm-root"

/* By --rocm-root, --sdk-version and --sdk-soversion. An error says what to install. */
bool installed_find(const struct trace_args *args, char path[PATH_MAX], struct rtl_error *err);

#endif
