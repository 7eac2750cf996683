/* What a collector is to do, from variables and from the options that overrule them. */
#ifndef RTL_CLI_LAUNCH_JOB_SETTINGS_H
#define RTL_CLI_LAUNCH_JOB_SETTINGS_H

#include "collector/collector.h"
#include "command.h"

/* `call` is that of `rtl trace`, or NULL. It fills all but the command, run, output and filters. */
bool job_settings_read(const struct cli_call *call, struct job_options *job, struct rtl_error *err);

/* Makes the shared folder, if there is one. */
bool job_settings_prepare(const struct job_options *job, struct rtl_error *err);

#endif
