/* `rtl trace -p`, which records a while of a job that already has the tracer. */
#include "launch/attach.h"

#include "collector/job/control.h"
#include "collector/job/find.h"
#include "collector/sinks/live/view.h"
#include "collector/sinks/recorder/window.h"
#include "launch/results.h"
#include "launch/signals.h"
#include "model/selection.h"
#include "read/read.h"
#include "spool/settings.h"
#include "spool/system.h"

#define SETTLE_LIMIT_NS SPOOL_SECOND

/* What a process can record is fixed when it starts. */
static bool check_domains(const struct plan *plan, const struct view *view, struct rtl_error *err)
{
    const unsigned unless_off = SPOOL_NO_KERNELS | SPOOL_NO_MARKERS;
    char names[SPOOL_DOMAIN_LIST_BYTES];
    for (size_t i = 0; i < view->processes.count; i++) {
        const struct spool_header *header = view->processes.items[i].header;
        spool_list_domains(plan->domains & ~header->domains & ~unless_off, names);
        if (*names)
            return rtl_fail(err,
                            "--attach: the job was started without %s; next time, give `rtl trace "
                            "--paused` those options",
                            names);
        if (!i && plan->mode && strcmp(plan->mode, spool_mode_name(header->mode)) != 0)
            cli_say("the job stays in %s mode, in which it was started",
                    spool_mode_name(header->mode));
    }
    return true;
}

static void await_end(const struct job_folder *folder, int64_t duration_ns)
{
    static _Atomic uint32_t doorbell;
    signals_catch(&doorbell);
    for (int64_t start_ns = spool_now(), left_ns;
         (left_ns = duration_ns - (spool_now() - start_ns)) > 0 && !signals_forward(0) &&
         control_job_lives(folder);)
        spool_sleep_on(&doorbell, doorbell, RTL_MIN(left_ns, 50 * SPOOL_MS));
}

/* So that what was launched in the time has its end. */
static void await_flights(struct view *view, int64_t end_ns)
{
    struct view_queues queues = {0};
    for (bool waits = true; waits && spool_now() - end_ns < SETTLE_LIMIT_NS; queues.count = 0) {
        usleep(5000);
        view_refresh(view);
        view_add_queues(view, &queues);
        waits = false;
        for (size_t i = 0; i < queues.count; i++)
            waits |= queues.items[i].in_flight && queues.items[i].process->lives &&
                     queues.items[i].flights[0].launch_ns <= end_ns;
    }
    free(queues.items);
}

static void keep_process(struct rtl_trace *trace, int64_t pid)
{
    size_t ops = 0, slices = 0;
    for (size_t i = 0; i < trace->ops.count; i++)
        if (rtl_op_pid(trace, &trace->ops.items[i]) == pid)
            trace->ops.items[ops++] = trace->ops.items[i];
    for (size_t i = 0; i < trace->slices.count; i++)
        if (rtl_thread_pid(trace, trace->slices.items[i].thread) == pid)
            trace->slices.items[slices++] = trace->slices.items[i];
    trace->ops.count = ops;
    trace->slices.count = slices;
}

static bool write_window(const struct plan *plan, struct output_names *names, const char *source,
                         const struct rtl_filter *window, struct rtl_error *err)
{
    struct rtl_trace *trace = NULL;
    bool ok = rtl_trace_read(source, &trace, err) && rtl_trace_select(trace, window, err) &&
              rtl_trace_load(trace, err);
    if (ok && !plan->args->with_children)
        keep_process(trace, plan->args->pid);
    if (ok && results_are_kept(plan, names, (int64_t)(trace->ops.count + trace->slices.count))) {
        window_forget_the_rest(trace, (struct rtl_interval){window->start_ns, window->end_ns});
        ok = rtl_export(rtl_exporter_named("rpd"), trace,
                        &(struct rtl_export_options){.path = names->database}, err) &&
             results_write(plan, names, NULL, err);
    }
    rtl_trace_destroy(trace);
    return ok;
}

static bool is_the_jobs_own(const char *database, const struct view *view)
{
    char lock[PATH_MAX + 8], theirs[PATH_MAX + 8];
    struct stat a, b;
    snprintf(lock, sizeof lock, "%s.lock", database);
    snprintf(theirs, sizeof theirs, "%s.lock", view->output);
    return stat(lock, &a) == 0 && stat(theirs, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool record(const struct plan *plan, struct job_folder *folder, struct view *view,
                   struct rtl_error *err)
{
    const struct trace_args *args = plan->args;
    struct output_names names;
    char dump[PATH_MAX + 32];
    if (!check_domains(plan, view, err) || !names_choose(plan, args->pid, &names, err))
        return false;
    if (is_the_jobs_own(names.database, view))
        return rtl_fail(err, "%s is the job's own trace; name another file with -o",
                        names.database);
    if (!destination_make_folders(names.database, NULL, err))
        return false;

    struct rtl_filter window = {.start_ns = spool_now(), .on_own_clock = true};
    control_attach(folder);
    cli_say(plan->attach_ns == INT64_MAX ? "recording until Ctrl-C" : "recording");
    await_end(folder, plan->attach_ns);
    const bool is_paused = control_end_attachment(folder);
    signals_release();
    window.end_ns = spool_now();
    await_flights(view, window.end_ns);
    if (is_paused)
        window.end_ns = spool_now();

    snprintf(dump, sizeof dump, "%s.dump%d", names.database, (int)getpid());
    const enum control_dump result = control_dump(folder, dump, cli_say, err);
    if (result == CONTROL_FAILED)
        return false;
    const bool ok =
        write_window(plan, &names, result == CONTROL_DUMPED ? dump : view->output, &window, err);
    if (result == CONTROL_DUMPED)
        unlink(dump);
    return ok;
}

int attach_run(const struct plan *plan, struct rtl_error *err)
{
    struct job_folder folder = {0};
    struct view view = {0};
    char path[PATH_MAX];
    const bool ok = find_job_of((int)plan->args->pid, path, err) &&
                    control_open(&folder, path, err) && view_open(&view, path, folder.job, err) &&
                    record(plan, &folder, &view, err);
    view_close(&view);
    folder_close(&folder);
    return ok ? CLI_DONE : CLI_FAILED;
}
