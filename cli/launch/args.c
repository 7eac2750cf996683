/* The options of `rtl trace`, which are rocprofv3's too. */
#include "launch/args.h"

#include "export/options.h"
#include "spool/settings.h"
#include "target.h"

#include <stddef.h>
#include <string.h>

#define FIELD(name) offsetof(struct trace_args, name)
#define OPTION(long_name, kind, field, ...)                                               \
    {                                                                                     \
        .name = long_name, .type = RTL_OPTION_##kind, .offset = FIELD(field), __VA_ARGS__ \
    }
#define CHOICES(...)                 \
    .choices = (const char *const[]) \
    {                                \
        __VA_ARGS__, NULL            \
    }

const char *const trace_units[] = {"nsec", "usec", "msec", "sec", "min", "hour", NULL};
const int64_t trace_unit_ns[] = {1, 1000, 1000000, 1000000000, 60000000000, 3600000000000};

static const struct rtl_option file_options[] = {
    OPTION("output", TEXT, output, .alias = "output-file", .letter = 'o', .value = "FILE",
           .help = "the database, with placeholders such as %rank% (default: RTL_OUTPUT, or "
                   "trace.db); for rocprofv3, the prefix of all files (default: %hostname%/%pid%)"),
    OPTION("output-directory", TEXT, directory, .letter = 'd', .value = "DIR",
           .help = "the folder for all outputs, likewise"),
    OPTION("output-format", TEXTS, formats, .letter = 'f', .value = "FORMAT...",
           .help = "write rocprofv3's csv, json, pftrace, otf2 or rocpd too (for rocprofv3, the "
                   "default is rocpd)"),
    OPTION("input", TEXT, input, .letter = 'i', .value = "FILE",
           .help = "jobs with their options (.json, .yaml), or passes of counters (.txt)"),
    OPTION("output-config", BOOLEAN, output_config,
           .help = "write the run's options as a file that -i takes"),
    RTL_FORCE_OPTION(FIELD(force)),
    OPTION("store-command", FLAG, store_command,
           .help = "store the command's arguments, and not only its program's and script's names"),
    OPTION("minimum-output-data", COUNT, least_kb, .value = "KB",
           .help = "write nothing unless more than this was recorded, at 100 bytes an event"),
    OPTION("log-level", CHOICE, log_level,
           CHOICES("fatal", "error", "warning", "info", "config", "trace", "env"),
           .fallback = "warning",
           .help =
               "say only what failed; the usual; also the settings; also each option; also what "
               "the tracer does; or also the variables that it gets"),
    OPTION("agent-index", CHOICE, agent_index, .letter = 'A',
           CHOICES("absolute", "relative", "type-relative"), .fallback = "relative",
           .help =
               "name a GPU in CSV files by the driver's node, by its place among the nodes that "
               "the job may use, or among those GPUs"),
    OPTION("preload", TEXTS, preload, .value = "LIBRARY...",
           .help = "put these first in the command's LD_PRELOAD"),
    OPTION("disable-signal-handlers", BOOLEAN, no_handlers,
           .help = "always so: a trace survives any signal, and the tracer handles none"),
    OPTION("suppress-marker-preload", BOOLEAN, no_marker_preload,
           .help = "always so: no roctx library is preloaded"),
    OPTION("process-sync", BOOLEAN, process_sync,
           .help = "needless: no process of the job has a trace to write as it ends"),
    OPTION("readlink", BOOLEAN, readlink,
           .help = "always so: the tracer is loaded by its real path"),
    OPTION("realpath", BOOLEAN, realpath, .help = "likewise"),
    OPTION("echo", BOOLEAN, echo, .help = "print the command, and do not run it"),
    OPTION("doctor", FLAG, doctor, .help = "run `rtl doctor`"),
    OPTION("list-avail", BOOLEAN, list_devices, .alias = "list-metrics", .letter = 'L',
           .help = "list the GPUs and their counters"),
    OPTION("version", FLAG, version, .letter = 'v',
           .help = "print the release, and what it was built with"),
    {0},
};

#define DOMAIN(index, long_name, ...) \
    OPTION(long_name "-trace", BOOLEAN, domains[index], __VA_ARGS__)

/* A whole comes before its parts, which so can overrule it. */
const struct rtl_option trace_domain_options[TRACE_DOMAIN_OPTIONS + 1] = {
    DOMAIN(0, "sys", .letter = 's', .help = "--runtime-trace, with HSA's calls and the compiler's"),
    DOMAIN(1, "runtime", .letter = 'r',
           .help =
               "record kernels, markers, calls of the HIP runtime, RCCL, rocDecode and rocJPEG, "
               "copies, allocations and scratch memory"),
    DOMAIN(2, "kokkos", .help = "record Kokkos's regions as markers, and name kernels after them"),
    DOMAIN(3, "kernel", .help = "time every kernel, as -m full does; off records none"),
    DOMAIN(4, "marker",
           .help = "record roctx marks and ranges, as rtl trace does unless this is off"),
    DOMAIN(5, "hip", .help = "record every HIP call, of both kinds below; off records none"),
    DOMAIN(6, "hip-runtime", .help = "record calls of the HIP runtime API"),
    DOMAIN(7, "hip-compiler", .help = "record the __hip calls that the compiler generates"),
    DOMAIN(8, "hsa", .help = "record HSA calls of the four kinds below"),
    DOMAIN(9, "hsa-core", .help = "record HSA's core calls"),
    DOMAIN(10, "hsa-amd", .help = "record hsa_amd_ calls"),
    DOMAIN(11, "hsa-image", .help = "record HSA's calls for images and samplers"),
    DOMAIN(12, "hsa-finalizer", .help = "record hsa_ext_program_ calls"),
    DOMAIN(13, "rccl",
           .help = "record every RCCL call, not only those that communicate; off records none"),
    DOMAIN(14, "rocdecode", .help = "record rocDecode calls"),
    DOMAIN(15, "memory-copy",
           .help = "record asynchronous memory copies, as all modes but lite do"),
    DOMAIN(16, "memory-allocation", .help = "record allocations, and each GPU's memory in use"),
    DOMAIN(17, "scratch-memory", .help = "record the runtime's allocations of scratch memory"),
    DOMAIN(18, "kfd", .help = "record the driver's events of the four kinds below"),
    DOMAIN(19, "kfd-page-migration", .help = "record pages that move between memories"),
    DOMAIN(20, "kfd-page-mapping", .help = "record page faults and unmappings"),
    DOMAIN(21, "kfd-queue", .help = "record queues that are evicted and restored"),
    DOMAIN(22, "kfd-dropped-events", .help = "record how many events the driver dropped"),
    DOMAIN(23, "rocjpeg", .help = "record rocJPEG calls"),
};

static const struct rtl_option summary_options[] = {
    OPTION("stats", BOOLEAN, stats, .help = "write each domain's statistics as CSV"),
    OPTION("summary", BOOLEAN, summary, .letter = 'S',
           .help = "print rocprofv3's summary of all domains"),
    OPTION("summary-per-domain", BOOLEAN, summary_per_domain, .letter = 'D',
           .help = "print one for each domain"),
    OPTION(
        "summary-groups", TEXTS, summary_groups, .value = "REGEX...",
        .help =
            "print one for the domains that each matches, such as 'KERNEL_DISPATCH|MEMORY_COPY'"),
    OPTION("summary-output-file", TEXT, summary_file, .value = "NAME",
           .help = "stderr (the default), stdout, or a name to follow the outputs' prefix"),
    OPTION("summary-units", CHOICE, summary_unit, .letter = 'u',
           CHOICES("nsec", "usec", "msec", "sec"), .fallback = "nsec",
           .help = "of those summaries"),
    OPTION("mangled-kernels", BOOLEAN, mangled, .letter = 'M',
           .help = "do not demangle kernels' names"),
    OPTION("truncate-kernels", BOOLEAN, truncated, .letter = 'T',
           .help = "keep only the function's own name"),
    OPTION("kernel-rename", BOOLEAN, rename,
           .help = "name each kernel after the innermost marker range around its launch"),
    {0},
};

static const struct rtl_option filter_options[] = {
    OPTION("kernel-include-regex", TEXT, include, .value = "REGEX",
           .help = "record only kernels whose name has a match"),
    OPTION("kernel-exclude-regex", TEXT, exclude, .value = "REGEX",
           .help = "then leave out those that match this"),
    OPTION("kernel-iteration-range", TEXTS, iterations, .value = "RANGE...",
           .help = "record only these launches of each kernel, from 1, such as '[1, [3-4]]'"),
    OPTION("collection-period", TEXTS, periods, .letter = 'P', .value = "DELAY:TIME:REPEAT...",
           .help = "record only in these periods, one after another; 0 repeats has no end"),
    OPTION("collection-period-unit", CHOICE, period_unit, .choices = trace_units, .fallback = "sec",
           .help = "of those periods"),
    OPTION("selected-regions", BOOLEAN, selected_regions,
           .help = "record only from roctxProfilerResume(0) to roctxProfilerPause(0)"),
    OPTION("profile-mpi-ranks", NUMBERS, ranks, .value = "LIST",
           .help = "record only these ranks, such as 0-3,8; the others run untraced"),
    OPTION("mpi-world-rank-variable", TEXT, rank_variable, .value = "NAME",
           .help = "the variable with the rank, if the launcher is not a known one"),
    OPTION("mpi-world-size-variable", TEXT, size_variable, .value = "NAME",
           .help = "and the one with the number of ranks"),
    {0},
};

static const struct rtl_option counter_options[] = {
    OPTION("pmc", TEXTS, counters, .value = "COUNTER...",
           .help = "read these hardware counters for each kernel; each --pmc is one run, or as "
                   "many as its counters need"),
    OPTION("pmc-groups", TEXTS, counter_groups, .value = "COUNTER...",
           .help = "likewise, but the groups take turns at each GPU's kernels, in one run"),
    OPTION("pmc-group-interval", COUNT, group_interval, .least = 1, .most = INT32_MAX,
           .help = "how many kernels a turn lasts"),
    OPTION("extra-counters", TEXT, extra_counters, .letter = 'E', .value = "FILE",
           .help = "more counters' definitions"),
    OPTION("counters-by", CHOICE, counters_by, CHOICES("rtl", "rocprofv3"),
           .help = "who collects counters and samples (default: rtl where it can)"),
    {0},
};

static const struct rtl_option handed_options[] = {
    OPTION("replay-mode", CHOICE, replay_mode, CHOICES("application", "kernel"),
           .help = "what runs again for each --pmc; kernel takes the installed rocprofv3"),
    OPTION("kernel-replay-beta-enabled", BOOLEAN, replay, .help = "let that be each kernel"),
    OPTION("spm", TEXTS, spm.counters, .value = "COUNTER...",
           .help = "have it sample these counters while kernels run"),
    OPTION("spm-beta-enabled", BOOLEAN, spm.on, .help = "let it do so"),
    OPTION("spm-sample-interval", COUNT, spm.interval, .least = 1, .help = "between two samples"),
    OPTION("spm-sample-interval-unit", CHOICE, spm.unit, CHOICES("sclk_cycles", "refclk_cycles"),
           .help = "what that counts"),
    OPTION("pc-sampling-beta-enabled", BOOLEAN, sampling,
           .help = "needed for the next three under the name rocprofv3"),
    OPTION("pc-sampling-unit", CHOICE, sampling_unit, CHOICES("instructions", "cycles", "time"),
           .help = "what the interval counts: time for host_trap, cycles for stochastic"),
    OPTION("pc-sampling-method", CHOICE, sampling_method, CHOICES("stochastic", "host_trap"),
           .help = "sample the waves' program counters; stochastic also tells why they stall"),
    OPTION("pc-sampling-interval", COUNT, sampling_interval, .least = 1,
           .help = "between two samples; by default 1000 microseconds or 1048576 cycles"),
    OPTION("perfetto-backend", CHOICE, backend, CHOICES("inprocess", "system"),
           .help = "system has it write to Perfetto's daemon"),
    OPTION("perfetto-shmem-size-hint", COUNT, shared_kb, .value = "KB", .least = 1,
           .help = "of the memory that it shares with the daemon"),
    OPTION("ompt-trace", TEXTS, openmp, .value = "[CATEGORY...]", .alone = "all",
           .help =
               "have it record OpenMP's events: all, or those such as parallel, task and target"),
    OPTION("rocshmem-trace", BOOLEAN, rocshmem, .help = "have it record rocSHMEM calls"),
    OPTION("hipfile-trace", BOOLEAN, hipfile, .help = "have it record hipFile calls"),
    OPTION("hip-graph-trace", BOOLEAN, hip_graphs, .help = "have it record each graph's launch"),
    OPTION("hip-event-trace", BOOLEAN, hip_events, .help = "have it record HIP events' barriers"),
    OPTION("selected-regions-ref-count", BOOLEAN, counts_regions,
           .help = "have it count nested pairs of roctxProfilerResume and roctxProfilerPause"),
    OPTION("benchmark-mode", CHOICE, benchmark_mode,
           CHOICES("disabled-sdk-contexts", "sdk-buffer-overhead", "sdk-callback-overhead",
                   "tool-runtime-overhead", "execution-profile"),
           .value = "MODE", .help = "have it measure its own overhead"),
    OPTION("att", BOOLEAN, att.on, .alias = "advanced-thread-trace",
           .help = "have it trace wavefronts' instructions, as the options below say"),
    OPTION("att-no-intercept", BOOLEAN, att.no_intercept,
           .help = "likewise, by a quick scan that intercepts no kernel"),
    OPTION("att-library-path", TEXTS, att.libraries, .value = "DIR...",
           .help = "where the trace's decoder is"),
    OPTION("att-gpu-index", TEXT, att.gpus, .value = "LIST", .help = "on these GPUs"),
    OPTION("att-shader-engine-mask", TEXT, att.engines, .value = "MASK",
           .help = "in these shader engines"),
    OPTION("att-target-cu", TEXT, att.unit, .value = "N", .help = "on this compute unit"),
    OPTION("att-simd-select", TEXT, att.simds, .value = "MASK", .help = "and these of its SIMDs"),
    OPTION("att-consecutive-kernels", TEXT, att.kernels, .value = "N",
           .help = "through this many kernels in a row"),
    OPTION("att-buffer-size", TEXT, att.buffer, .value = "BYTES", .help = "of the trace's buffer"),
    OPTION("att-resource-mode", CHOICE, att.resources, CHOICES("default", "hsa", "code-object"),
           .help = "when that is allocated"),
    OPTION("att-perfcounters", TEXT, att.counters, .value = "LIST",
           .help = "counters to stream into the trace"),
    OPTION("att-perfcounter-ctrl", COUNT, att.counter_period, .most = 32, .help = "their period"),
    OPTION("att-perfcounter-target-only", BOOLEAN, att.target_only,
           .help = "only on the chosen compute unit"),
    OPTION("att-activity", COUNT, att.activity_period,
           .help = "stream the counters of activity, with this period"),
    OPTION("att-serialize-all", BOOLEAN, att.serializes,
           .help = "run all kernels one at a time, not only the traced ones"),
    OPTION("att-no-detail", BOOLEAN, att.no_detail, .help = "keep occupancy, not instructions"),
    OPTION("rocm-root", TEXT, rocm_root, .value = "DIR",
           .help = "take the rocprofv3 or aqlprofile of this ROCm"),
    OPTION("sdk-version", TEXT, sdk_version, .value = "X.Y.Z",
           .help = "take one whose SDK has this version"),
    OPTION("sdk-soversion", TEXT, sdk_soversion, .value = "X", .help = "or this major version"),
    {0},
};

static const struct rtl_option own_options[] = {
    OPTION("mode", TEXT, mode, .letter = 'm', .value = "MODE",
           .help = SPOOL_MODE_CHOICES " (default: RTL_MODE, or full)"),
    OPTION("stacks", CHOICE, stacks, CHOICES("both", "python", "native"), .alone = "both",
           .needs_equals = true,
           .help = "record the call stack of each launch, copy, wait and allocation"),
    OPTION("why", TEXT, why, .value = "REGEX",
           .help = "read the hardware counters that tell what bounds the kernels with a match"),
    OPTION("pmc-turns", FLAG, turns,
           .help = "for that or --pmc, run the program once: the passes take turns at each "
                   "kernel's launches"),
    OPTION("monitor", FLAG, monitor,
           .help = "sample each GPU's clocks, power, temperature and memory"),
    OPTION("max-size", SIZE, max_bytes, .value = "SIZE",
           .help = "keep the database under this size, such as 500M, and count what is left out"),
    OPTION("no-timeline", FLAG, no_timeline, .help = "do not write the timeline for Perfetto"),
    OPTION("wait-all", FLAG, wait_all, .help = "wait for processes that outlive the command"),
    OPTION("paused", FLAG, paused,
           .help = "record nothing until `rtl ctl PID start` or `rtl trace -p PID`"),
    OPTION("keep-last", TEXT, keep_last, .value = "TIME|SIZE",
           .help = "hold only the recent past, such as 30s or 64M, and write it at a dump, a "
                   "crash, a hang or the end"),
    OPTION("hang-timeout", TIME, hang_timeout_ns, .value = "SECONDS",
           .help = "report a queue that finishes no kernel for this long; implies -m full"),
    OPTION("on-hang", CHOICE, on_hang, CHOICES("report", "kill"), .fallback = "report",
           .help = "then leave the job running, or kill it"),
    OPTION("metrics-only", FLAG, fleet.metrics_only,
           .help = "keep totals for `rtl metrics` and a flight recorder of 64M, and write no "
                   "database unless a trigger or `rtl ctl` asks"),
    OPTION("label", TEXT, fleet.labels, .value = "NAME=VALUE",
           .help = "add this label to the job's metrics and traces"),
    OPTION("dump-on", TEXT, fleet.conditions, .value = "CONDITION",
           .help = "dump the flight recorder at step:3x, step:TIME, idle:TIME, "
                   "kernel:TIME[:REGEX], collective:TIME, marker:REGEX or crash"),
    OPTION("dump-pause", TIME, fleet.pause_ns,
           .help = "between two such dumps (default: 5 minutes)"),
    OPTION("dump-limit", SIZE, fleet.dump_bytes, .value = "SIZE",
           .help = "remove the oldest of them when they take more (default: 1G)"),
    OPTION("on-dump", TEXT, fleet.on_dump, .value = "COMMAND",
           .help = "run this with the path of each dump that `rtl ctl` did not ask for"),
    OPTION("step-marker", TEXT, fleet.step_marker, .value = "REGEX",
           .help = "for metrics, triggers and captures, a step begins at each marker that matches"),
    OPTION("shared-dir", TEXT, fleet.shared_folder, .value = "DIR",
           .help = "a folder that all hosts of this job see, for joint hang reports and captures"),
    {0},
};

static const struct rtl_option attach_options[] = {
    OPTION("attach", COUNT, pid, .alias = "pid", .letter = 'p', .value = "PID", .least = 1,
           .most = INT32_MAX,
           .help = "in place of a command, record a running job that has the tracer"),
    OPTION("duration", TIME, duration_ns, .help = "for this long, and not until Ctrl-C"),
    OPTION("attach-duration-msec", COUNT, duration_ms, .least = 1, .most = INT32_MAX,
           .help = "the same, as rocprofv3 spells it"),
    OPTION("attach-children", BOOLEAN, with_children, .fallback = "true",
           .help = "record the job's other processes too"),
    OPTION("attach-sync-output", BOOLEAN, sync_output,
           .help = "always so: the files are whole when the command ends"),
    {0},
};

const struct rtl_option_group trace_option_groups[] = {
    {own_options, 0},          {file_options, 0},
    {trace_domain_options, 0}, {summary_options, 0},
    {filter_options, 0},       {rtl_timeline_option_rows, FIELD(timeline)},
    {attach_options, 0},       {counter_options, 0},
    {handed_options, 0},       {0},
};

#define IS_AMONG(option, rows) ((uintptr_t)(option) - (uintptr_t)(rows) < sizeof(rows))

bool trace_option_is_ours(const struct rtl_option *option)
{
    return IS_AMONG(option, own_options) && option->offset != FIELD(no_timeline);
}

bool trace_option_suits_attach(const struct rtl_option *option)
{
    return !trace_option_is_ours(option) && !IS_AMONG(option, filter_options) &&
           !IS_AMONG(option, counter_options) && !IS_AMONG(option, handed_options) &&
           !(IS_AMONG(option, summary_options) && option->offset >= FIELD(mangled) &&
             option->offset <= FIELD(rename)) &&
           strcmp(option->name, "preload") != 0 && strcmp(option->name, "store-command") != 0 &&
           strcmp(option->name, "kokkos-trace") != 0;
}

bool trace_option_lists_counters(const struct rtl_option *option)
{
    return strcmp(option->name, "pmc") == 0 || strcmp(option->name, "pmc-groups") == 0;
}

const char *trace_counting_option(const struct trace_args *args)
{
    return args->why                    ? "why"
           : args->counters.count       ? "pmc"
           : args->counter_groups.count ? "pmc-groups"
                                        : NULL;
}

const struct rtl_given_option *trace_given(const struct cli_call *call, const char *name)
{
    for (size_t i = 0; i < call->given.count; i++)
        if (strcmp(call->given.items[i].option->name, name) == 0)
            return &call->given.items[i];
    return NULL;
}
