/* What one job records and writes, worked out and checked before any program starts. */
#include "launch/plan.h"

#include "base/span.h"
#include "collector/sinks/database/store.h"
#include "export/rocprofv3/summary.h"
#include "launch/environment.h"
#include "launch/handed.h"
#include "launch/job_settings.h"
#include "launch/sampling.h"
#include "spool/settings.h"
#include "text/escape.h"

#include <unistd.h>

#define KOKKOS (1U << 31)
#define UNLESS_OFF (SPOOL_NO_KERNELS | SPOOL_NO_MARKERS)
#define RUNTIME                                                                      \
    (UNLESS_OFF | SPOOL_HIP_RUNTIME | SPOOL_RCCL | SPOOL_ROCDECODE | SPOOL_ROCJPEG | \
     SPOOL_MEMORY_COPY | SPOOL_ALLOCATION | SPOOL_SCRATCH)

#define NO_TRACE "with --metrics-only, which writes no trace"

enum { DEFAULT_BUFFER_KB = 1024000 };

const struct trace_format_terms trace_formats[FORMATS] = {
    {"csv", "csv", "_kernel_trace.csv"},        {"json", "rocprofv3", "_results.json"},
    {"pftrace", "pftrace", "_results.pftrace"}, {"otf2", "otf2", "_results.otf2"},
    {"rocpd", "rocpd", "_results.db"},
};

/* The bits of UNLESS_OFF mean here that kernels and markers are recorded. */
static unsigned bits_of(const char *option)
{
    static const struct spool_domain_name unions[] = {{"sys", RUNTIME | SPOOL_HIP | SPOOL_HSA},
                                                      {"runtime", RUNTIME},
                                                      {"kokkos", KOKKOS},
                                                      {"kernel", SPOOL_NO_KERNELS},
                                                      {"marker", SPOOL_NO_MARKERS}};
    char name[32] = "";
    unsigned bits = 0;
    for (size_t i = 0; strcmp(option + i, "-trace") != 0; i++)
        name[i] = (char)(option[i] == '-' ? '_' : option[i]);
    for (size_t i = 0; i < RTL_COUNT(unions); i++)
        bits |= strcmp(unions[i].name, name) == 0 ? unions[i].bits : 0;
    spool_parse_domains(name, &bits);
    return bits;
}

/* Keeps the mode from adding part of a domain that is off. */
static unsigned withheld_from_mode(unsigned off)
{
    return (off & SPOOL_MEMORY_COPY ? SPOOL_NO_MEMORY_COPY : 0) |
           (off & SPOOL_HIP_RUNTIME ? SPOOL_NO_HIP_WORK : 0) |
           (off & SPOOL_RCCL ? SPOOL_NO_RCCL_WORK : 0);
}

static bool choose_domains(struct plan *plan, struct rtl_error *err)
{
    static const unsigned stacks[] = {SPOOL_STACKS, SPOOL_PYTHON_STACKS, SPOOL_NATIVE_STACKS};
    const struct trace_args *args = plan->args;
    const char *listed = spool_variable("RTL_TRACE");
    unsigned on = 0, off = 0, wanted = 0;
    enum spool_mode mode;
    if (!environment_check(err))
        return false;
    if (args->mode && !spool_parse_mode(args->mode, &mode, &wanted))
        return rtl_fail(err, "--mode: unknown mode '%s'; choose " SPOOL_MODE_CHOICES, args->mode);
    if (listed)
        spool_parse_domains(listed, &wanted);
    wanted |= plan->job.metrics_only ? SPOOL_ALLOCATION : 0;
    wanted ^= plan->call.compat ? 0 : UNLESS_OFF;
    for (size_t i = 0; i < TRACE_DOMAIN_OPTIONS; i++) {
        const char *name = trace_domain_options[i].name;
        const unsigned bits = trace_given(&plan->call, name) ? bits_of(name) : 0;
        on = args->domains[i] ? on | bits : on & ~bits;
        /* A union that is off only adds nothing. */
        off = args->domains[i] ? off & ~bits : off | (trace_domain_options[i].letter ? 0 : bits);
    }
    if (args->stacks >= 0)
        wanted = (wanted & ~SPOOL_STACKS) | stacks[args->stacks];
    plan->kokkos = on & KOKKOS;
    plan->filters.rename = args->rename || plan->kokkos;
    if (plan->filters.rename && off & SPOOL_NO_MARKERS)
        return rtl_fail(err, "--%s needs markers, and --marker-trace is off",
                        plan->kokkos ? "kokkos-trace" : "kernel-rename");
    on |= plan->filters.rename ? SPOOL_NO_MARKERS : 0;
    plan->domains = (((wanted & ~off) | on) & ~KOKKOS) ^ UNLESS_OFF;
    /* rocprofv3 records nothing unasked. */
    plan->withheld = withheld_from_mode(plan->call.compat && !args->mode ? ~0U : off);
    plan->mode = args->mode                                           ? args->mode
                 : on & SPOOL_NO_KERNELS || plan->job.hang_timeout_ns ? "full"
                                                                      : NULL;
    return true;
}

static bool choose_formats(struct plan *plan, struct rtl_error *err)
{
    const struct rtl_texts *words = &plan->args->formats;
    for (size_t i = 0, size; i < words->count; i++) {
        for (const char *at = words->items[i]; (size = strcspn(at += strspn(at, ", "), ", "));
             at += size) {
            const struct rtl_span word = {at, size};
            int format = 0;
            while (format < FORMATS && !rtl_span_is_any_case(word, trace_formats[format].name))
                format++;
            if (format == FORMATS)
                return rtl_fail(
                    err,
                    "--output-format: '%.*s' is unknown; choose csv, json, pftrace, otf2 or rocpd",
                    RTL_SPAN_ARGS(word));
            plan->formats |= 1U << format;
        }
    }
    if (!plan->formats && plan->call.compat)
        plan->formats = 1U << FORMAT_ROCPD;
    return true;
}

static bool choose_rank(struct plan *plan, struct rtl_error *err)
{
    const struct trace_args *args = plan->args;
    if (!args->rank_variable != !args->size_variable)
        return rtl_fail(err, "--mpi-world-rank-variable and --mpi-world-size-variable go together; "
                             "give both");
    plan->rank = args->rank_variable
                     ? (struct spool_rank){spool_rank_variable(args->rank_variable),
                                           RTL_MAX(spool_rank_variable(args->size_variable), 0)}
                     : spool_rank_of_process();
    plan->is_left_out = args->ranks.count && plan->rank.rank != SPOOL_NO_RANK;
    for (size_t i = 0; i < args->ranks.count; i++) {
        if (plan->rank.size && args->ranks.items[i] >= plan->rank.size)
            return rtl_fail(err, "--profile-mpi-ranks: the job's ranks are 0 to %d, without %lld",
                            plan->rank.size - 1, (long long)args->ranks.items[i]);
        plan->is_left_out &= args->ranks.items[i] != plan->rank.rank;
    }
    return true;
}

/* An option that would do nothing is refused; but rocprofv3 takes it, so its scripts get a word. */
static bool allow_idle(const struct plan *plan, const char *option, const char *lack,
                       struct rtl_error *err)
{
    if (!plan->call.compat)
        return rtl_fail(err, "--%s has no effect %s", option, lack);
    cli_say("--%s has no effect %s", option, lack);
    return true;
}

static bool check_pairs(const struct plan *plan, struct rtl_error *err)
{
    const struct trace_args *args = plan->args;
    const struct job_options *job = &plan->job;
    const bool has_kernels =
        !(plan->domains & SPOOL_NO_KERNELS) || plan->handed_for || trace_counting_option(args);
    const bool has_timeline = plan->formats & 1U << FORMAT_PFTRACE ||
                              !(plan->call.compat || args->no_timeline || job->metrics_only);
    const struct {
        const char *option;
        bool matters;
        const char *lack;
    } pairs[] = {
        {"summary-units", plan->has_summary, "without -S, -D or --summary-groups"},
        {"summary-output-file", plan->has_summary, "without -S, -D or --summary-groups"},
        {"collection-period-unit", args->periods.count, "without --collection-period"},
        {"on-hang", job->hang_timeout_ns, "without --hang-timeout"},
        {"dump-pause", job->limits.kinds, "without --dump-on"},
        {"dump-limit", job->limits.kinds, "without --dump-on"},
        {"on-dump", job->keep_bytes || job->keep_ns, "without --metrics-only or --keep-last"},
        {"output-format", !job->metrics_only, NO_TRACE},
        {"output-config", !job->metrics_only, NO_TRACE},
        {"minimum-output-data", !job->metrics_only, NO_TRACE},
        {"stats", !job->metrics_only, NO_TRACE},
        {"summary", !job->metrics_only, NO_TRACE},
        {"summary-per-domain", !job->metrics_only, NO_TRACE},
        {"summary-groups", !job->metrics_only, NO_TRACE},
        {"metrics-only", !plan->handed_for, "on a run that rocprofv3 makes"},
        {"hang-timeout", has_kernels, "without --kernel-trace"},
        {"duration", args->pid > 0, "without --attach"},
        {"attach-duration-msec", args->pid > 0 && args->duration_ns == RTL_UNKNOWN,
         "without --attach, or with --duration"},
        {"attach-children", args->pid > 0, "without --attach"},
        {"attach-sync-output", args->pid > 0, "without --attach"},
        {"agent-index", plan->formats & 1U << FORMAT_CSV || (plan->handed_for && plan->call.compat),
         "without -f csv"},
        {"truncate-kernels", !(args->mangled && args->truncated), "with --mangled-kernels"},
        {"kernel-include-regex", has_kernels, "without --kernel-trace"},
        {"kernel-exclude-regex", has_kernels, "without --kernel-trace"},
        {"kernel-iteration-range", has_kernels, "without --kernel-trace"},
        {"group-by-queue", has_timeline || !args->timeline.by_queue, "without -f pftrace"},
        {"perfetto-buffer-size", has_timeline, "without -f pftrace"},
        {"perfetto-buffer-fill-policy", has_timeline, "without -f pftrace"},
        {"perfetto-shmem-size-hint", args->backend == TRACE_SYSTEM_BACKEND,
         "without --perfetto-backend system"},
        {"extra-counters",
         args->counters.count || args->counter_groups.count || args->spm.counters.count ||
             args->att.counters || args->list_devices,
         "without --pmc or -L"},
        {"pc-sampling-beta-enabled",
         !args->sampling || trace_asks_for_samples(args) || args->list_devices,
         "without --pc-sampling-method"},
    };
    for (size_t i = 0; i < RTL_COUNT(pairs); i++)
        if (!pairs[i].matters && trace_given(&plan->call, pairs[i].option) &&
            !allow_idle(plan, pairs[i].option, pairs[i].lack, err))
            return false;
    for (size_t i = 0; i < plan->call.given.count; i++) {
        const struct rtl_given_option *setting = &plan->call.given.items[i];
        const char *lack = setting->continues ? NULL : handed_lack(plan, setting->option);
        if (lack && !allow_idle(plan, setting->option->name, lack, err))
            return false;
    }
    if (plan->domains == UNLESS_OFF && !has_kernels && (args->stats || plan->has_summary))
        return rtl_fail(
            err, "--%s needs something to count; add a tracing option, such as --kernel-trace",
            args->stats ? "stats" : "summary");
    return true;
}

static bool check_values(const struct plan *plan, struct rtl_error *err)
{
    const struct trace_args *args = plan->args;
    const char *tool = environment_kokkos_tool();
    if (args->max_bytes != RTL_UNKNOWN && args->max_bytes < STORE_LEAST_MAX_BYTES)
        return rtl_fail(err, "--max-size: a database takes at least %dK",
                        STORE_LEAST_MAX_BYTES >> 10);
    if (plan->kokkos && tool)
        return rtl_fail(
            err, "--kokkos-trace: Kokkos loads one tool, and %s names another; unset it", tool);
    const char *const names[] = {plan->destination.name, args->directory, args->summary_file};
    for (size_t i = 0; !plan->call.compat && !args->store_command && i < RTL_COUNT(names); i++)
        if (names[i] && placeholders_take_all_arguments(names[i]))
            return rtl_fail(err,
                            "%s: would put all of the command's arguments in a file's name; add "
                            "--store-command, or pick some, as %%arg1%%",
                            names[i]);
    for (size_t i = 0; i < args->summary_groups.count; i++)
        if (!v3_summary_check_group(args->summary_groups.items[i], err))
            return rtl_error_prefix(err, "--summary-groups");
    for (size_t i = 0; i < args->preload.count; i++) {
        const char *library = args->preload.items[i];
        if (strchr(library, '/') && !strchr(library, ':') && access(library, R_OK) != 0)
            return rtl_fail_errno(err, "--preload: %s", library);
        if (strchr(library, ' '))
            return rtl_fail(err, "--preload: LD_PRELOAD cannot hold '%s', which has a blank",
                            library);
    }
    return true;
}

static bool choose_job(struct plan *plan, struct rtl_error *err)
{
    const struct trace_args *args = plan->args;
    if (!job_settings_read(&plan->call, &plan->job, err))
        return false;
    plan->attach_ns = args->duration_ns != RTL_UNKNOWN ? args->duration_ns
                      : args->duration_ms > 0          ? args->duration_ms * 1000000
                                                       : INT64_MAX;
    for (size_t i = 0; args->pid > 0 && i < plan->call.given.count; i++)
        if (!trace_option_suits_attach(plan->call.given.items[i].option))
            return rtl_fail(err,
                            "--%s cannot change a job that is running; give it when the job starts",
                            plan->call.given.items[i].option->name);
    if ((args->pid > 0) == (plan->call.operand_count > 0) && (args->pid > 0 || !args->list_devices))
        return rtl_fail(err, "%s; usage: %s [options] %s",
                        args->pid > 0 ? "--attach takes no command" : "missing operand",
                        plan->call.program, plan->call.command->operands);
    return true;
}

static void choose_destination(struct plan *plan)
{
    const struct trace_args *args = plan->args;
    const char *name = args->output        ? args->output
                       : plan->call.compat ? "%hostname%/%pid%"
                       : args->pid > 0     ? "trace_%pid%.db"
                                           : spool_variable("RTL_OUTPUT");
    /*
     * A launcher's ranks mostly share a folder, and one that found the name taken would not run.
     * A job that keeps only metrics takes no name.
     */
    const bool is_named_by_rank =
        plan->rank.rank > 0 && args->ranks.count != 1 && !plan->job.metrics_only;
    if (!name)
        name = is_named_by_rank ? "trace.rank%rank%.db" : SPOOL_DEFAULT_OUTPUT;
    plan->destination = (struct destination){args->directory, plan->pass, name};
}

bool plan_make(struct plan *plan, struct rtl_error *err)
{
    const struct trace_args *args = plan->args = plan->call.args;
    plan->has_summary = args->summary || args->summary_per_domain || args->summary_groups.count;
    plan->timeline = args->timeline;
    if (plan->timeline.fill_policy >= 0 && plan->timeline.most_kb <= 0)
        plan->timeline.most_kb = DEFAULT_BUFFER_KB;
    if (!choose_job(plan, err) || !choose_rank(plan, err))
        return false;
    choose_destination(plan);
    return choose_domains(plan, err) && choose_formats(plan, err) && sampling_choose(plan, err) &&
           handed_choose(plan, err) && filters_from(args, &plan->filters, err) &&
           check_values(plan, err) && check_pairs(plan, err);
}

FILE *plan_summary_stream(const struct plan *plan)
{
    const char *name = plan->args->summary_file;
    return !name || strcasecmp(name, "stderr") == 0 ? stderr
           : strcasecmp(name, "stdout") == 0        ? stdout
                                                    : NULL;
}
