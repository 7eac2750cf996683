/* rtl ctl: starts, stops, dumps, captures and describes the recording of running jobs. */
#include "collector/job/claim.h"
#include "command.h"
#include "ctl/capture.h"
#include "ctl/status.h"
#include "target.h"

struct ctl_args {
    const char *output;
    bool json, force;
    struct capture_args capture;
};

#define FIELD(name) offsetof(struct ctl_args, name)

static const struct rtl_option options[] = {
    {.name = "output",
     .letter = 'o',
     .type = RTL_OPTION_TEXT,
     .offset = FIELD(output),
     .value = "PATH",
     .help = "where a dump goes (default: NAME.dump.db, beside the job's trace), or the folder "
             "for a capture (default: capture-*, here or in the shared folder)"},
    {.name = "step",
     .type = RTL_OPTION_COUNT,
     .offset = FIELD(capture.step),
     .most = INT64_C(1) << 50,
     .help = "capture from this step, as its marker numbers it (default: one that is soon)"},
    {.name = "steps",
     .type = RTL_OPTION_COUNT,
     .offset = FIELD(capture.steps),
     .least = 1,
     .most = INT32_MAX,
     .help = "and so many (default: 3)"},
    {.name = "at",
     .type = RTL_OPTION_REAL,
     .offset = FIELD(capture.at),
     .value = "SECONDS",
     .help = "or from this date, as `date +%s` prints it (default: soon)"},
    {.name = "duration",
     .type = RTL_OPTION_TIME,
     .offset = FIELD(capture.duration_ns),
     .help = "and for so long (default: 1s)"},
    {.name = "json",
     .type = RTL_OPTION_FLAG,
     .offset = FIELD(json),
     .help = "print the job's state, or a capture's files, as JSON"},
    RTL_FORCE_OPTION(FIELD(force)),
    {0},
};

enum action { START, STOP, DUMP, STATUS, CAPTURE };

static bool steer(enum action action, struct job_folder *folder, const struct ctl_args *args,
                  struct rtl_error *err)
{
    char output[PATH_MAX], beside[CLAIM_NAME_BYTES + 32];
    snprintf(output, sizeof output, "%.*s", PATH_MAX - 1, folder->job->output);
    claim_name_beside(output, "dump", beside, sizeof beside);
    const char *dump = action != DUMP ? NULL : args->output ? args->output : beside;
    if (action <= STOP)
        control_switch(folder, action == START);
    if (dump && (!rtl_check_target(dump, &rtl_exporter_rpd.kind, rtl_naming_of(dump, args->force),
                                   NULL, err) ||
                 control_dump(folder, dump, cli_say, err) != CONTROL_DUMPED))
        return false;
    if (args->json)
        return status_print_json(folder, dump, err);
    if (dump)
        cli_say("wrote %s", dump);
    else
        cli_say("the job is %s", status_state_of(folder));
    return true;
}

static bool act(enum action action, const struct targets *targets, const struct ctl_args *args,
                struct rtl_error *err)
{
    if (action == STATUS)
        return status_print(targets, args->json, err);
    if (targets->kind == TARGETS_PIPED)
        return rtl_fail_usage(err, "- goes with status");
    if (action == CAPTURE)
        return capture_run(targets, &args->capture, args->output, args->json, err);
    if (targets->shared)
        return rtl_fail_usage(err,
                              "a shared folder takes status or capture; for the rest, have the "
                              "job's launcher run `rtl ctl all` on each host");
    if (args->output && targets->jobs.count > 1)
        return rtl_fail_usage(err, "--output names one dump, and there are %zu jobs",
                              targets->jobs.count);
    bool ok = true;
    for (size_t i = 0; ok && i < targets->jobs.count; i++)
        ok = steer(action, &targets->jobs.items[i], args, err);
    return ok;
}

static bool check(enum action action, const struct ctl_args *args, struct rtl_error *err)
{
    if (args->output && action != DUMP && action != CAPTURE)
        return rtl_fail(err, "--output goes with dump or capture");
    if (args->force && action == CAPTURE)
        return rtl_fail(err, "--force goes with dump; a capture replaces no file");
    return action == CAPTURE || !capture_args_are_given(&args->capture) ||
           rtl_fail(err, "--step, --steps, --at and --duration go with capture");
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct rtl_option actions = {
        .type = RTL_OPTION_CHOICE,
        .choices = (const char *const[]){"start", "stop", "dump", "status", "capture", NULL}};
    const struct ctl_args *args = call->args;
    struct targets targets = {0};
    int action;
    if (!rtl_option_set(&actions, &action, call->operands[1], err) || !check(action, args, err))
        return CLI_USAGE;
    cli_say_if_force_is_idle(args->force, args->output);
    int status = targets_open(&targets, call->operands[0], err);
    if (status == CLI_DONE)
        status = cli_status_of(act(action, &targets, args, err), err);
    targets_close(&targets);
    return status;
}

const struct cli_command cli_ctl = {
    .name = "ctl",
    .operands = "JOB start|stop|dump|status|capture",
    .least_operands = 2,
    .most_operands = 2,
    .help = "start, stop, dump or capture a running job, or show what it is stuck in",
    .details = "JOB is one of:\n"
               "  PID  of rtl trace, or of any process of the job\n"
               "  all  each of your jobs on this host\n"
               "  DIR  the job's --shared-dir, for status or capture on all of its hosts\n"
               "  -    for status: what `rtl ctl all status --json` printed on each host",
    .groups = RTL_GROUPS({options, 0}),
    .args_size = sizeof(struct ctl_args),
    .run = run,
};
