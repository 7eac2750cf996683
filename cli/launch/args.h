/* args: the options of `rtl trace`, which are rocprofv3's too. */
#ifndef RTL_CLI_LAUNCH_ARGS_H
#define RTL_CLI_LAUNCH_ARGS_H

#include "command.h"
#include "export/export.h"

enum trace_log_level { LOG_FATAL, LOG_ERROR, LOG_WARNING, LOG_INFO, LOG_TRACE, LOG_ENV };
enum { TRACE_DOMAIN_OPTIONS = 24, TRACE_SYSTEM_BACKEND = 1 };

struct trace_args {
    const char *output, *directory, *input;
    struct cli_texts formats, preload;
    bool output_config, version, list_devices, no_handlers;
    int log_level;
    int64_t least_kb;

    bool domains[TRACE_DOMAIN_OPTIONS]; /* as trace_domain_options */

    bool stats, summary, summary_per_domain, mangled, truncated, rename;
    struct cli_texts summary_groups;
    const char *summary_file;
    int summary_unit;

    const char *include, *exclude;
    struct cli_texts iterations, periods;
    int period_unit;
    bool selected_regions;

    struct rtl_timeline_options timeline;

    struct cli_texts counters;
    const char *extra_counters, *rocm_root, *sdk_version, *sdk_soversion;
    bool sampling;
    int sampling_unit, sampling_method, backend;
    int64_t sampling_interval, shared_kb;

    const char *mode;
    bool monitor, no_timeline, wait_all;
    int64_t max_bytes;

    bool paused;
    const char *keep_last;
    int64_t hang_timeout_ns, pid, duration_ns, duration_ms;
    int on_hang;
};

extern const struct cli_group trace_option_groups[CLI_MOST_GROUPS];
extern const struct cli_option trace_domain_options[TRACE_DOMAIN_OPTIONS];
extern const char *const trace_units[];
extern const int64_t trace_unit_ns[];

/* Whether rocprofv3 has no such option. */
bool trace_option_is_ours(const struct cli_option *option);

/* Whether it can apply to a job that is already running. */
bool trace_option_suits_attach(const struct cli_option *option);

/* The first setting of an option, by its name. NULL if it was not given. */
const struct cli_setting *trace_given(const struct cli_call *call, const char *name);

#endif
