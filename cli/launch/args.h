/* The options of `rtl trace`, which are rocprofv3's too. */
#ifndef RTL_CLI_LAUNCH_ARGS_H
#define RTL_CLI_LAUNCH_ARGS_H

#include "command.h"
#include "export/export.h"

enum { TRACE_KERNEL_REPLAY = 1 };
enum { TRACE_BY_RTL, TRACE_BY_ROCPROFV3 };
enum trace_log_level {
    LOG_FATAL,
    LOG_ERROR,
    LOG_WARNING,
    LOG_INFO,
    LOG_CONFIG,
    LOG_TRACE,
    LOG_ENV
};

enum { TRACE_DOMAIN_OPTIONS = 24, TRACE_SYSTEM_BACKEND = 1 };

struct trace_args {
    const char *output, *directory, *input;
    struct rtl_texts formats, preload;
    bool output_config, version, list_devices, no_handlers;
    bool doctor, echo, process_sync, no_marker_preload, readlink, realpath;
    int log_level, agent_index;
    int64_t least_kb;

    bool domains[TRACE_DOMAIN_OPTIONS]; /* as trace_domain_options */

    bool stats, summary, summary_per_domain, mangled, truncated, rename;
    struct rtl_texts summary_groups;
    const char *summary_file;
    int summary_unit;

    const char *include, *exclude;
    struct rtl_texts iterations, periods;
    int period_unit;
    bool selected_regions;
    struct rtl_numbers ranks;
    const char *rank_variable, *size_variable;

    struct rtl_timeline_options timeline;

    struct rtl_texts counters;
    const char *why;
    bool turns;
    int counters_by;
    const char *extra_counters, *rocm_root, *sdk_version, *sdk_soversion;
    bool sampling;
    int sampling_unit, sampling_method, backend;
    int64_t sampling_interval, shared_kb;
    struct rtl_texts counter_groups, openmp;
    int64_t group_interval;
    int replay_mode, benchmark_mode;
    bool replay, rocshmem, hipfile, hip_graphs, hip_events, counts_regions;
    struct {
        struct rtl_texts counters;
        bool on;
        int64_t interval;
        int unit;
    } spm;
    struct {
        bool on, no_intercept, target_only, serializes, no_detail;
        struct rtl_texts libraries;
        const char *unit, *simds, *kernels, *buffer, *engines, *gpus, *counters;
        int64_t counter_period, activity_period;
        int resources;
    } att;

    const char *mode;
    int stacks;
    bool monitor, no_timeline, wait_all, force, store_command;
    int64_t max_bytes;

    bool paused;
    const char *keep_last;
    int64_t hang_timeout_ns, pid, duration_ns, duration_ms;
    int on_hang;
    bool with_children, sync_output;

    struct { /* job_settings.c reads these from the options as given, after their variables */
        bool metrics_only;
        int64_t pause_ns, dump_bytes;
        const char *labels, *conditions, *on_dump, *step_marker, *shared_folder;
    } fleet;
};

extern const struct rtl_option_group trace_option_groups[];
extern const struct rtl_option trace_domain_options[TRACE_DOMAIN_OPTIONS + 1];
extern const char *const trace_units[];
extern const int64_t trace_unit_ns[];

static inline bool trace_asks_for_samples(const struct trace_args *args)
{
    return args->sampling_method >= 0 || args->sampling_unit >= 0 ||
           args->sampling_interval != RTL_UNKNOWN;
}

/* Whether rocprofv3 has no such option. */
bool trace_option_is_ours(const struct rtl_option *option);

/* Whether it can apply to a job that is already running. */
bool trace_option_suits_attach(const struct rtl_option *option);

/* Whether each use of it is one group of counters. */
bool trace_option_lists_counters(const struct rtl_option *option);

/* The name of one that asks for hardware counters, or NULL. */
const char *trace_counting_option(const struct trace_args *args);

/* The first setting of an option, by its name. NULL if it was not given. */
const struct rtl_given_option *trace_given(const struct cli_call *call, const char *name);

#endif
