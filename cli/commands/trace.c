/* rtl trace: runs a command under the tracer, once for each job. */
#include "collector/job/topology.h"
#include "launch/attach.h"
#include "launch/child.h"
#include "launch/counting.h"
#include "launch/handover.h"
#include "launch/installed.h"
#include "launch/native.h"
#include "launch/passes.h"
#include "launch/plans.h"
#include "launch/run.h"
#include "launch/sampling.h"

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

static int list_devices(struct plan *plan, struct rtl_error *err)
{
    const int by = plan->args->counters_by;
    struct rtl_error why, lack;
    if (!topology_print(stdout))
        cli_say("the driver lists no GPU; `rtl doctor` checks why");
    else if (by != TRACE_BY_ROCPROFV3)
        sampling_list(stdout);
    if (by != TRACE_BY_ROCPROFV3 && counting_list(plan, stdout, &why))
        return CLI_DONE;
    fflush(stdout);
    if (by != TRACE_BY_RTL && installed_find(plan->args, plan->rocprofv3, &lack))
        return handover_list(plan, err);
    cli_say("counters are not listed: %s", by == TRACE_BY_ROCPROFV3 ? lack.message : why.message);
    return plan->args->extra_counters || by == TRACE_BY_ROCPROFV3 ? CLI_FAILED : CLI_DONE;
}

static int run_doctor(struct rtl_error *err)
{
    execl("/proc/self/exe", "rtl", "doctor", NULL);
    rtl_error_set_errno(err, "cannot run `rtl doctor`");
    return CLI_FAILED;
}

static void say_what_changes_nothing(const struct trace_args *args)
{
    if (args->no_handlers)
        cli_say("--disable-signal-handlers changes nothing: the tracer handles no signal");
    if (args->no_marker_preload)
        cli_say("--suppress-marker-preload changes nothing: no roctx library is preloaded");
    if (args->process_sync)
        cli_say("--process-sync changes nothing: no process has a trace to write as it ends");
    if (args->readlink || args->realpath)
        cli_say("--readlink and --realpath change nothing: the tracer is loaded by its real path");
    if (args->sync_output && args->pid > 0)
        cli_say("--attach-sync-output changes nothing: the files are whole when this ends");
    if ((args->rocm_root && !trace_counting_option(args)) || args->sdk_version ||
        args->sdk_soversion)
        cli_say("--rocm-root and --sdk-* choose a rocprofv3 for counters, and this run needs none");
}

/* As often as the ranks that are recorded, which would otherwise wait for this one for ever. */
static int run_left_out(const struct plan *plan, struct rtl_error *err)
{
    int status = CLI_DONE;
    if (plan->args->log_level >= LOG_INFO)
        cli_say("rank %d is not among --profile-mpi-ranks, and runs untraced", plan->rank.rank);
    for (size_t left = passes_count(plan); left && status == CLI_DONE; left--)
        status = child_run(plan->call.operands, plan->call.operands, err);
    return status;
}

static int run_job(const struct plan *plan, struct rtl_error *err)
{
    const struct trace_args *args = plan->args;
    const struct rtl_given_options *given = &plan->call.given;
    cli_is_quiet = args->log_level < LOG_WARNING;
    for (size_t i = 0; args->log_level == LOG_CONFIG && i < given->count; i++)
        cli_say("--%s = %s", given->items[i].option->name, given->items[i].text);
    if (args->echo)
        return run_echo(plan, err);
    if (plan->is_left_out)
        return run_left_out(plan, err);
    if (args->ranks.count && plan->rank.rank == SPOOL_NO_RANK)
        cli_say(
            "--profile-mpi-ranks: no launcher has given this process a rank, so it is recorded");
    if (plan->handed_for)
        return handover_run(plan, err);
    say_what_changes_nothing(args);
    if (plan->counting)
        return passes_run(plan, err);
    return args->pid > 0 ? attach_run(plan, err) : run_traced(plan, NULL, err);
}

/* Each in a process of its own, so that each command inherits what the first did. */
static int run_plans(const struct plans *plans, struct rtl_error *err)
{
    int status = CLI_DONE;
    for (size_t i = 0; i < plans->count && status == CLI_DONE; i++) {
        const struct plan *plan = &plans->items[i];
        struct child child = {.pid = fork()};
        if (child.pid < 0) {
            rtl_error_set_errno(err, "cannot start job %zu", i + 1);
            return CLI_FAILED;
        }
        if (child.pid == 0)
            return run_job(plan, err);
        status = child_await(&child, plan->call.operands);
        if (status != CLI_DONE && i + 1 < plans->count)
            cli_say("job %zu ended with status %d, so the rest are not run", i + 1, status);
    }
    return status;
}

static bool find_helpers(struct plans *plans, struct rtl_error *err)
{
    for (struct plan *plan = plans->items; plan < plans->items + plans->count; plan++)
        if (!native_prepare(plan, err) || (plan->handed_for && !handover_prepare(plan, err)))
            return false;
    return true;
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct trace_args *args = call->args;
    struct plans plans = {0};
    if (args->version) {
        print_version();
        return CLI_DONE;
    }
    if (args->doctor)
        return run_doctor(err);
    cli_is_quiet = args->log_level < LOG_WARNING;
    int status = !plans_make(&plans, call, err) ? CLI_USAGE
                 : !find_helpers(&plans, err)   ? CLI_FAILED
                 : args->list_devices           ? list_devices(plans.items, err)
                                                : CLI_DONE;
    if (status == CLI_DONE && (call->operand_count || plans.items->args->pid > 0))
        status = plans.count > 1 ? run_plans(&plans, err) : run_job(plans.items, err);
    plans_free(&plans);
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
    .groups = trace_option_groups,
    .args_size = sizeof(struct trace_args),
    .run = run,
};
