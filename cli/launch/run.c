/* One job under our tracer, from the command's start to the last output. */
#include "launch/run.h"

#include "collector/collector.h"
#include "launch/child.h"
#include "launch/command_line.h"
#include "launch/destination.h"
#include "launch/environment.h"
#include "launch/job_settings.h"
#include "launch/results.h"
#include "launch/signals.h"
#include "spool/settings.h"
#include "spool/system.h"

#include <signal.h>

#define GRACE_NS (2 * SPOOL_SECOND)
#define HELPERS_GRACE_NS (500 * SPOOL_MS)
#define COUNT_INTERVAL_NS (200 * SPOOL_MS)

int run_echo(const struct plan *plan, struct rtl_error *err)
{
    char *command = command_line_of(plan->call.operands);
    const bool ok = command || rtl_fail_memory(err);
    if (ok)
        printf("command: %s\n", command);
    free(command);
    return ok ? CLI_DONE : CLI_FAILED;
}

static bool start_job(struct collector *collector, const struct plan *plan, const char *output,
                      struct rtl_error *err)
{
    char *names[COMMAND_NAMES], *command = command_line_of(command_line_stored(plan, names));
    struct job_options job = plan->job;
    job.command = command;
    job.filters = &plan->filters;
    job.output = output;
    collector->summary_follows =
        !plan->call.compat && !plan->has_summary && !cli_is_quiet && !job.metrics_only;
    bool ok = job_settings_prepare(&job, err) &&
              (job.metrics_only || claim_take(&collector->claim, output, err) == CLAIM_TAKEN) &&
              collector_start(collector, &job, err);
    free(command);
    return ok;
}

/* So that a pipe's other end sees it closed when the command closes it. */
static void give_up_streams(const struct plan *plan)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing < 0)
        return;
    dup2(nothing, STDIN_FILENO);
    if (plan_summary_stream(plan) != stdout)
        dup2(nothing, STDOUT_FILENO);
    close(nothing);
}

/* Or a file that we open would take a closed stream's number, and be printed to. */
static void fill_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR | O_CLOEXEC) < 0)
            return;
}

/* One that has not recorded may yet do so; but mostly it is a helper that is on its way out. */
static void await_stragglers(struct collector *collector, bool wait_all)
{
    const int64_t began_ns = spool_now(), interval_ns = wait_all ? COUNT_INTERVAL_NS : 0;
    int64_t counted_ns = 0;
    bool others_live = true;
    for (; !signals_forward(0); collector_work(collector)) {
        const int64_t now_ns = spool_now();
        if (now_ns - counted_ns > interval_ns) {
            others_live = environment_count_members(collector->folder.path);
            counted_ns = now_ns;
        }
        const bool awaits_others =
            others_live && (wait_all || now_ns - began_ns < HELPERS_GRACE_NS);
        if ((!awaits_others && collector_close_if_idle(collector)) ||
            (!wait_all && now_ns - began_ns > GRACE_NS))
            break;
    }
    collector->has_cut_off = others_live && environment_count_members(collector->folder.path);
    for (const struct spool *spool = collector->drain.spools.first; spool; spool = spool->next)
        if (!spool->over)
            cli_say("process %d (%.*s) outlives the command, and its trace ends here%s",
                    spool->header->pid, (int)sizeof spool->header->name, spool->header->name,
                    wait_all ? "" : "; --wait-all waits for it");
}

static const struct run_sequel no_results;

static int supervise(struct collector *collector, struct child *child, const struct plan *plan,
                     struct output_names *names, const struct run_sequel *sequel,
                     struct rtl_error *err)
{
    struct results_ending ending = {plan, names, collector->folder.path, false};
    give_up_streams(plan);
    collector->command_pid = child->pid;
    while (!child_has_ended(child)) {
        collector_work(collector);
        signals_forward(child->pid);
    }
    collector->command_pid = 0;
    signals_forward(0); /* what ended the command is no request to stop waiting */
    await_stragglers(collector, plan->args->wait_all);
    signals_catch(NULL);
    collector->finds_signal = signals_ask_to_stop;
    collector->place = sequel == &no_results ? NULL : results_place;
    collector->place_context = &ending;
    bool ok = collector_finish(collector, collector->claim.output, err);
    collector->place_context = NULL;
    signals_release();
    int status = child->status;
    ok = ok &&
         (!ending.is_kept || ((!sequel || sequel->follow(sequel->context, names, &status, err)) &&
                              results_write(plan, names, collector->folder.path, err)));
    return status || ok ? status : CLI_FAILED;
}

static void say_settings(const struct plan *plan, const struct output_names *names)
{
    const char *mode = spool_variable("RTL_MODE"), *domains = spool_variable("RTL_TRACE");
    if (plan->domains == (SPOOL_NO_KERNELS | SPOOL_NO_MARKERS))
        cli_say("no option asks for anything to be recorded; add one, such as --kernel-trace");
    if (plan->job.paused)
        cli_say("paused; `rtl ctl %d start` or `rtl trace -p %d` records", (int)getpid(),
                (int)getpid());
    if (plan->job.metrics_only && (isatty(STDERR_FILENO) || plan->args->log_level >= LOG_INFO))
        cli_say("keeping totals for `rtl metrics` and `rtl top`; `rtl ctl %d dump` writes the "
                "recent past",
                (int)getpid());
    else if (plan->args->log_level >= LOG_INFO)
        cli_say("recording into %s, in %s mode%s%s", names->database,
                mode ? mode : spool_mode_name(SPOOL_DEFAULT_MODE), domains ? ", with " : "",
                domains ? domains : "");
}

static int run_job(const struct plan *plan, struct output_names *names,
                   const struct run_sequel *sequel, struct rtl_error *err)
{
    char **command = plan->call.operands;
    struct child child;
    fill_closed_streams();
    if (!environment_choose(plan, err) ||
        !child_fork(&child, command,
                    plan->args->log_level == LOG_ENV ? environment_join_aloud : environment_join,
                    err))
        return CLI_FAILED;
    signals_prepare(command);
    signal(SIGPIPE, SIG_IGN); /* a closed stderr must not cost the trace */

    int status = CLI_FAILED;
    struct new_folders folders = {0};
    struct collector *collector = collector_create(cli_say);
    if (!(collector || rtl_fail_memory(err)) ||
        (!*names->database && !names_choose(plan, child.pid, names, err)) ||
        !destination_make_folders(names->database, &folders, err) ||
        !start_job(collector, plan, names->database, err)) {
        child_cancel(&child);
    } else {
        say_settings(plan, names);
        signals_catch(&collector->folder.job->doorbell);
        if (child_release(&child, command[0], collector->folder.path, err)) {
            status = supervise(collector, &child, plan, names, sequel, err);
        } else {
            signals_catch(NULL);
            collector_abandon(collector);
            status = child.status;
        }
    }
    signals_release();
    collector_destroy(collector);
    destination_tidy(&folders);
    return status;
}

int run_traced(const struct plan *plan, const struct run_sequel *sequel, struct rtl_error *err)
{
    return run_job(plan, &(struct output_names){0}, sequel, err);
}

int run_into(const struct plan *plan, const char *database, struct rtl_error *err)
{
    struct output_names names = {0};
    snprintf(names.database, sizeof names.database, "%s", database);
    return run_job(plan, &names, &no_results, err);
}
