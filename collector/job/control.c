#include "collector/job/control.h"

#include "spool/system.h"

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

enum control_dump control_dump(struct job_folder *folder, const char *path, struct rtl_error *err)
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
    if (turn >= 0)
        flock(turn, LOCK_EX);
    bool asked = false, answered = false;
    while (!(answered = asked && dump->served == dump->asked) && control_job_lives(folder)) {
        const uint32_t served = dump->served;
        if (!asked && served == dump->asked) {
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
