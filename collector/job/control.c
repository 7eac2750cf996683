/* Steering a running job through its job file. */
#include "collector/job/control.h"

#include "spool/system.h"

#include <errno.h>
#include <sys/file.h>

bool control_open(struct job_folder *folder, const char *path, struct rtl_error *err)
{
    const enum folder_state state = folder_open(folder, path, err);
    return state == FOLDER_GONE ? rtl_fail(err, "the job has ended") : state == FOLDER_OPEN;
}

bool control_job_lives(const struct job_folder *folder)
{
    return !folder->job->finished && spool_file_is_locked(folder->fd);
}

void control_attach(struct job_folder *folder)
{
    flock(folder->fd, LOCK_SH);
    if (!folder->job->stopped)
        return;
    folder->job->is_attached = true;
    folder->job->stopped = false;
}

bool control_end_attachment(struct job_folder *folder)
{
    if (!folder->job->is_attached || flock(folder->fd, LOCK_EX | LOCK_NB) != 0) {
        flock(folder->fd, LOCK_UN);
        return false;
    }
    folder->job->stopped = true;
    folder->job->is_attached = false;
    flock(folder->fd, LOCK_UN);
    return true;
}

void control_switch(struct job_folder *folder, bool on)
{
    folder->job->is_attached = false;
    folder->job->stopped = !on;
}

static void say_what_is_awaited(const struct spool_job *job, collector_logger *say)
{
    if (spool_is_stopped(job->collector_pid))
        say("the job's collector is stopped; `kill -CONT %d` continues it", job->collector_pid);
    else
        say("waiting for the job's collector to write the dump");
}

enum control_dump control_dump(struct job_folder *folder, const char *path, collector_logger *say,
                               struct rtl_error *err)
{
    struct spool_dump *dump = &folder->job->dump;
    char here[PATH_MAX] = "";
    if (*path != '/' && !getcwd(here, sizeof here)) {
        rtl_error_set_errno(err, "%s: cannot tell where this is", path);
        return CONTROL_FAILED;
    }
    if (strlen(here) + strlen(path) + 2 > sizeof dump->path) {
        rtl_error_set(err, "%.200s...: the path is too long", path);
        return CONTROL_FAILED;
    }
    /* One request at a time. An earlier one may still be served, if its asker was killed. */
    const int turn = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int64_t say_at_ns = spool_now() + 2 * SPOOL_SECOND;
    bool asked = false, answered = false;
    while (!(answered = asked && dump->served == dump->asked) && control_job_lives(folder)) {
        const uint32_t served = dump->served;
        if (spool_now() > say_at_ns) {
            say_what_is_awaited(folder->job, say);
            say_at_ns = INT64_MAX;
        }
        if (!asked && (flock(turn, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
            served == dump->asked) {
            stpcpy(stpcpy(stpcpy(dump->path, here), *here ? "/" : ""), path);
            dump->asked++;
            asked = true;
            spool_ring(&folder->job->doorbell);
        }
        spool_sleep_on(&dump->served, served, 20 * SPOOL_MS);
    }
    const enum control_dump result = answered ? (dump->failure[0] ? CONTROL_FAILED : CONTROL_DUMPED)
                                     : folder->job->finished ? CONTROL_JOB_ENDED
                                                             : CONTROL_FAILED;
    if (answered)
        rtl_error_set(err, "%.*s", (int)sizeof dump->failure, dump->failure);
    else
        rtl_error_set(err,
                      result == CONTROL_JOB_ENDED
                          ? "the job has ended; its trace is %.900s"
                          : "the job's collector was killed; run `rtl recover %.900s`",
                      folder->job->output);
    if (turn >= 0)
        close(turn);
    return result;
}
