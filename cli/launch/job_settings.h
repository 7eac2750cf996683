/* What a collector is to do, from variables and from the options that overrule them. */
#ifndef RTL_CLI_LAUNCH_JOB_SETTINGS_H
#define RTL_CLI_LAUNCH_JOB_SETTINGS_H

#include "collector/collector.h"
#include "command.h"

/* `call` is that of `rtl trace`, or NULL. It fills all but the command, run, output and filters. */
bool job_settings_read(const struct cli_call *call, struct job_options *job, struct rtl_error *err);

/* Makes the shared folder, and fails now if dumps could not be written beside `job->output`. */
bool job_settings_prepare(const struct job_options *job, struct rtl_error *err);

#endif
