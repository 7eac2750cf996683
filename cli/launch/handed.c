/* The options that only the installed rocprofv3 can serve, and how they go together. */
#include "launch/handed.h"

#include "spool/settings.h"
#include "text/pattern.h"

#include <unistd.h>

static bool has_counters(const struct trace_args *args)
{
    return trace_counting_option(args) != NULL;
}

static bool has_thread_trace(const struct trace_args *args)
{
    return args->att.on || args->att.no_intercept;
}

static bool check_counters(const struct trace_args *args, struct rtl_error *err)
{
    if (has_counters(args) && trace_asks_for_samples(args))
        return rtl_fail(err, "--%s and PC sampling cannot share a run; make them two jobs",
                        trace_counting_option(args));
    if (args->counters.count && args->counter_groups.count)
        return rtl_fail(err, "--pmc and --pmc-groups cannot share a run; make them two jobs");
    if (args->why && (strlen(args->why) >= SPOOL_PATTERN_BYTES || !*args->why))
        return rtl_fail(err, "--why: give a pattern of under %d bytes; . matches all",
                        SPOOL_PATTERN_BYTES);
    struct rtl_pattern *pattern = NULL;
    if (args->why && !rtl_pattern_compile(args->why, &pattern, err))
        return rtl_error_prefix(err, "--why");
    rtl_pattern_destroy(pattern);
    if (args->replay_mode == TRACE_KERNEL_REPLAY && !(args->replay && has_counters(args)))
        return rtl_fail(err, "--replay-mode kernel needs --kernel-replay-beta-enabled and --pmc");
    if (args->spm.counters.count && !args->spm.on &&
        !spool_variable("ROCPROFILER_SPM_BETA_ENABLED"))
        return rtl_fail(err, "--spm needs --spm-beta-enabled");
    if (args->spm.counters.count &&
        (has_counters(args) || args->sampling || trace_asks_for_samples(args)))
        return rtl_fail(err, "--spm cannot share a run with --pmc or PC sampling; make two jobs");
    return !args->extra_counters || access(args->extra_counters, R_OK) == 0 ||
           rtl_fail_errno(err, "--extra-counters: %s", args->extra_counters);
}

/* Its words are categories, or one switch's value. */
static bool traces_openmp(const struct trace_args *args)
{
    bool on = args->openmp.count;
    if (args->openmp.count == 1)
        rtl_option_set(&(struct rtl_option){.type = RTL_OPTION_BOOLEAN}, &on, args->openmp.items[0],
                       &(struct rtl_error){0});
    return on;
}

bool handed_choose(struct plan *plan, struct rtl_error *err)
{
    const struct trace_args *args = plan->args;
    const bool is_asked_for = args->counters_by == TRACE_BY_ROCPROFV3;
    const struct {
        const char *option;
        bool is_asked, lacks_csv;
    } reasons[] = {
        {trace_counting_option(args), has_counters(args) && is_asked_for, false},
        {"replay-mode kernel", args->replay_mode == TRACE_KERNEL_REPLAY, false},
        {"pc-sampling-method", trace_asks_for_samples(args) && is_asked_for, false},
        {"perfetto-backend system", args->backend == TRACE_SYSTEM_BACKEND, false},
        {"att", has_thread_trace(args), false},
        {"spm", args->spm.counters.count, true},
        {"ompt-trace", traces_openmp(args), true},
        {"rocshmem-trace", args->rocshmem, true},
        {"hipfile-trace", args->hipfile, true},
        {"hip-graph-trace", args->hip_graphs, true},
        {"hip-event-trace", args->hip_events, true},
        {"selected-regions-ref-count", args->counts_regions && args->selected_regions, false},
        {"benchmark-mode", args->benchmark_mode >= 0, false},
    };
    if (!check_counters(args, err))
        return false;
    if (has_counters(args) && (plan->job.keep_bytes || plan->job.keep_ns))
        return rtl_fail(err, "--%s needs a whole trace, and --%s keeps none",
                        trace_counting_option(args),
                        plan->job.metrics_only ? "metrics-only" : "keep-last");
    for (size_t i = 0; i < RTL_COUNT(reasons); i++) {
        if (!reasons[i].is_asked)
            continue;
        plan->handed_for = plan->handed_for ? plan->handed_for : reasons[i].option;
        plan->lacks_csv |= reasons[i].lacks_csv;
        /* Its rocpd has no text of the sampled instructions. */
        if (reasons[i].lacks_csv && trace_asks_for_samples(args) && !plan->call.compat)
            return rtl_fail(err, "--%s and PC sampling cannot share a trace; make them two jobs",
                            reasons[i].option);
    }
    if (plan->handed_for && args->counters_by == TRACE_BY_RTL)
        return rtl_fail(err, "--%s runs rocprofv3, against --counters-by rtl", plan->handed_for);
    return handed_check_own_options(plan, err);
}

bool handed_check_own_options(const struct plan *plan, struct rtl_error *err)
{
    for (size_t i = 0; plan->handed_for && i < plan->call.given.count; i++) {
        const struct rtl_option *option = plan->call.given.items[i].option;
        if (trace_option_is_ours(option))
            return rtl_fail(err, "--%s is for rtl's own tracer, and --%s runs rocprofv3's",
                            option->name, plan->handed_for);
    }
    return true;
}

const char *handed_lack(const struct plan *plan, const struct rtl_option *option)
{
    const struct trace_args *args = plan->args;
    const struct {
        const char *prefix;
        bool matters;
        const char *lack;
    } families[] = {
        {"att-", has_thread_trace(args), "without --att"},
        {"spm-", args->spm.counters.count, "without --spm"},
        {"pmc-group-interval", has_counters(args), "without --pmc-groups"},
        {"pmc-turns", has_counters(args), "without --pmc or --why"},
        {"counters-by", has_counters(args) || trace_asks_for_samples(args) || args->list_devices,
         "without --pmc, PC sampling or -L"},
        {"replay-mode", has_counters(args), "without --pmc"},
        {"kernel-replay-", args->replay_mode == TRACE_KERNEL_REPLAY,
         "without --replay-mode kernel"},
        {"selected-regions-", args->selected_regions, "without --selected-regions"},
    };
    for (size_t i = 0; i < RTL_COUNT(families); i++)
        if (strncmp(option->name, families[i].prefix, strlen(families[i].prefix)) == 0)
            return families[i].matters ? NULL : families[i].lack;
    return NULL;
}
