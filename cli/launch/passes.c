/* Runs the program once for each group of counters, and leaves one trace with all of them. */
#include "launch/passes.h"

#include "collector/passes.h"
#include "launch/child.h"
#include "launch/counters.h"
#include "launch/counting.h"
#include "launch/results.h"
#include "launch/run.h"

#include <sys/socket.h>
#include <sys/wait.h>

struct passes {
    const struct plan *plan;
    const struct counter_set *set;
    size_t count;
    /* A run changes this process, so those of later passes are forked before the first. */
    RTL_ARRAY(struct child) later;
};

size_t passes_count(const struct plan *plan)
{
    size_t count = 0;
    for (size_t i = 0; plan->counting && i < plan->counting->sets.count; i++)
        count += counting_runs(plan->counting, &plan->counting->sets.items[i]);
    return plan->counting ? count : counters_passes(plan);
}

/* Into `database` alone, or else as any job is run. */
static int run_one(struct passes *passes, size_t run, const char *database,
                   const struct run_sequel *sequel, struct rtl_error *err)
{
    struct plan plan = *passes->plan;
    struct spool_counting *told = counting_of_run(&plan, passes->set, run);
    plan.job.counting = told;
    const int status = !told      ? (rtl_fail_memory(err), CLI_FAILED)
                       : database ? run_into(&plan, database, err)
                                  : run_traced(&plan, sequel, err);
    free(told);
    return status;
}

static _Noreturn void await_turn(struct passes *passes, size_t run, int gate)
{
    char database[PATH_MAX + 64] = "";
    struct rtl_error err = {0};
    if (recv(gate, database, sizeof database - 1, 0) <= 0)
        _exit(CLI_DONE);
    close(gate);
    const int status = run_one(passes, run, database, NULL, &err);
    if (*err.message)
        cli_say("%s", err.message);
    _exit(status);
}

static bool fork_later_passes(struct passes *passes, struct rtl_error *err)
{
    fflush(NULL);
    if (!RTL_RESERVE(&passes->later, passes->count))
        return rtl_fail_memory(err);
    for (size_t run = 1; run < passes->count; run++) {
        int ends[2];
        const pid_t pid = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) ? -1 : fork();
        if (pid < 0)
            return rtl_fail_errno(err, "cannot start pass %zu", run + 1);
        close(ends[pid != 0]);
        if (!pid)
            await_turn(passes, run, ends[1]);
        passes->later.items[passes->later.count++] = (struct child){pid, .gate = ends[0]};
    }
    return true;
}

static bool run_later_passes(struct passes *passes, const struct output_names *names, int *status,
                             struct rtl_error *err)
{
    char folder[PATH_MAX + 32], database[PATH_MAX + 64];
    snprintf(folder, sizeof folder, "%s_passes_XXXXXX", names->stem);
    if (!mkdtemp(folder))
        return rtl_fail_errno(err, "%s: cannot make the folder", folder);
    bool ok = true;
    size_t done = 1;
    for (; ok && *status == CLI_DONE && done < passes->count; done++) {
        struct child *child = &passes->later.items[done - 1];
        snprintf(database, sizeof database, "%s/%zu.db", folder, done + 1);
        send(child->gate, database, strlen(database), MSG_NOSIGNAL);
        *status = child_await(child, passes->plan->call.operands);
        ok = access(database, F_OK) != 0 ||
             (passes_join(names->database, database, done + 1, err) && unlink(database) == 0);
    }
    if (*status != CLI_DONE)
        cli_say("pass %zu of %zu ended with status %d%s", done, passes->count, *status,
                done < passes->count ? ", so the rest are not run" : "");
    if (rmdir(folder) != 0)
        cli_say("what could not be joined is in %s", folder);
    return ok;
}

static bool follow_first_pass(void *context, const struct output_names *names, int *status,
                              struct rtl_error *err)
{
    struct passes *passes = context;
    const struct counter_set *set = passes->set;
    const bool drops_inputs = passes->plan->call.compat && !passes->plan->args->why;
    if (!results_read_contents(names->database).has_counters) {
        cli_say("no kernel was counted%s%s", passes->plan->args->why ? " that --why matches" : "",
                passes->count > 1 ? ", so the other passes are not run" : "");
        return true;
    }
    return (passes->count == 1 || run_later_passes(passes, names, status, err)) &&
           (!(set->groups.spanning || drops_inputs) ||
            passes_finish(names->database,
                          set->groups.derived.count ? set->groups.derived.items : "",
                          drops_inputs ? set->names.list.items : NULL, set->names.list.count, err));
}

static int run_set(const struct plan *plan, const struct counter_set *set, struct rtl_error *err)
{
    struct passes passes = {plan, set, .count = counting_runs(plan->counting, set)};
    if (passes.count > 1)
        cli_say("the counters take %zu passes, so the program runs %zu times%s", passes.count,
                passes.count, set->groups.spanning ? "" : "; --pmc-turns runs it once");
    else if (plan->counting->turns_by_kernel && !plan->args->turns)
        cli_say("one rank of a job cannot be run again, so the counters' %zu passes take turns "
                "among each kernel's launches",
                set->groups.list.count);
    const int status =
        fork_later_passes(&passes, err)
            ? run_one(&passes, 0, NULL, &(struct run_sequel){follow_first_pass, &passes}, err)
            : CLI_FAILED;
    for (size_t i = 0; i < passes.later.count; i++) {
        shutdown(passes.later.items[i].gate, SHUT_RDWR);
        close(passes.later.items[i].gate);
        if (!passes.later.items[i].ended)
            waitpid(passes.later.items[i].pid, NULL, 0);
    }
    free(passes.later.items);
    return status;
}

/* As rocprofv3 has it, each --pmc then has its files in a folder. */
int passes_run(const struct plan *plan, struct rtl_error *err)
{
    const size_t count = plan->counting->sets.count;
    const char *prefix = !plan->call.compat  ? NULL
                         : plan->pass_prefix ? plan->pass_prefix
                         : count > 1         ? "pass"
                                             : NULL;
    if (!prefix)
        return run_set(plan, plan->counting->sets.items, err);
    int status = CLI_DONE;
    for (size_t i = 0; i < count && status == CLI_DONE; i++) {
        struct plan own = *plan;
        char folder[sizeof plan->pass + 32];
        snprintf(folder, sizeof folder, "%s%s%s_%zu", plan->pass, *plan->pass ? "/" : "", prefix,
                 i + 1);
        own.destination.pass = folder;
        struct child child = {.pid = fork()};
        if (child.pid == 0)
            return run_set(&own, &plan->counting->sets.items[i], err);
        status = child.pid > 0 ? child_await(&child, plan->call.operands)
                               : (rtl_fail_errno(err, "cannot start pass %zu", i + 1), CLI_FAILED);
    }
    return status;
}
