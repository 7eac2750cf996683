/* rtl trace: runs a command under the tracer, once for each job. */
#include "launch/attach.h"
#include "launch/child.h"
#include "launch/handover.h"
#include "launch/installed.h"
#include "launch/jobs.h"
#include "launch/run.h"
#include "topology.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

static void print_version(void)
{
    struct utsname system = {0};
    uname(&system);
    printf("rtl %s\nversion: %s\nsystem_name: %s\nsystem_processor: %s\nsystem_version: "
           "%s\ncompiler_version: %s\nrocm_version: any\n",
           RTL_VERSION, RTL_VERSION, system.sysname, system.machine, system.release, __VERSION__);
}

static int list_devices(const struct trace_args *args, struct rtl_error *err)
{
    char rocprofv3[PATH_MAX];
    struct rtl_error lack;
    if (!topology_print(stdout))
        cli_say("the driver lists no GPU; `rtl doctor` checks why");
    fflush(stdout);
    if (installed_find(args, rocprofv3, &lack))
        return handover_list(args, rocprofv3, err);
    cli_say("counters are not listed: %s", lack.message);
    return CLI_DONE;
}

static int run_job(const struct plan *plan, struct rtl_error *err)
{
    const struct trace_args *args = plan->args;
    cli_is_quiet = args->log_level < LOG_WARNING;
    if (args->pid > 0)
        return attach_run(plan, err);
    if (plan->handed_for)
        return handover_run(plan, err);
    if (args->no_handlers)
        cli_say("--disable-signal-handlers changes nothing: the tracer handles no signal");
    if (args->rocm_root || args->sdk_version || args->sdk_soversion)
        cli_say("--rocm-root and --sdk-* choose a rocprofv3 for counters, and this run needs none");
    return run_traced(plan, err);
}

/* Each in a process of its own, so that each command inherits what the first did. */
static int run_jobs(const struct jobs *jobs, struct rtl_error *err)
{
    int status = CLI_DONE;
    for (size_t i = 0; i < jobs->count && status == CLI_DONE; i++) {
        const struct plan *plan = &jobs->plans[i];
        struct child child = {.pid = fork()};
        if (child.pid < 0) {
            rtl_error_set_errno(err, "cannot start job %zu", i + 1);
            return CLI_FAILED;
        }
        if (child.pid == 0)
            return run_job(plan, err);
        status = child_await(&child, plan->call.operands);
        if (status != CLI_DONE && i + 1 < jobs->count)
            cli_say("job %zu ended with status %d, so the rest are not run", i + 1, status);
    }
    return status;
}

static bool find_helpers(struct jobs *jobs, struct rtl_error *err)
{
    for (struct plan *plan = jobs->plans; plan < jobs->plans + jobs->count; plan++)
        if (plan->handed_for && !installed_find(plan->args, plan->rocprofv3, err))
            return rtl_error_prefix(err, "--%s", plan->handed_for);
    return true;
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct trace_args *args = call->args;
    struct jobs jobs = {0};
    if (args->version) {
        print_version();
        return CLI_DONE;
    }
    cli_is_quiet = args->log_level < LOG_WARNING;
    int status = !jobs_plan(&jobs, call, err) ? CLI_USAGE
                 : !find_helpers(&jobs, err)  ? CLI_FAILED
                 : args->list_devices         ? list_devices(args, err)
                                              : CLI_DONE;
    if (status == CLI_DONE && (call->operand_count || jobs.plans->args->pid > 0))
        status = jobs.count > 1 ? run_jobs(&jobs, err) : run_job(jobs.plans, err);
    jobs_free(&jobs);
    return status;
}

const struct cli_command cli_trace = {
    .name = "trace",
    .starts_programs = true,
    .compat_name = "rocprofv3",
    .operands = "[--] COMMAND...",
    .most_operands = CLI_ANY_NUMBER,
    .stops_at_operand = true,
    .help = "run a command and record its GPU work",
    .details =
        "Leaves trace.db, trace_summary.txt and trace.json.gz, or files named after -o, and\n"
        "exits with the command's status. Under the name rocprofv3 it records and writes only\n"
        "what the options ask for. An option that takes a list needs -- before the command.\n\n"
        "modes:\n"
        "  lite      kernels and markers; a batch, such as a graph's replay, is timed as one\n"
        "  standard  also copies, and the calls that launch, copy, communicate, record or wait\n"
        "  full      also each kernel of a batch; the default\n"
        "  hip       standard, with --hip-runtime-trace",
    .more_groups = trace_option_groups,
    .args_size = sizeof(struct trace_args),
    .run = run,
};
