/* The process's tie to its collector. */
#include "core/job.h"

#include "core/common.h"
#include "core/log.h"
#include "core/settings.h"
#include "core/spawn.h"
#include "spool/system.h"

#include <sys/mman.h>

struct spool_job *job;

static char folder[PATH_MAX], job_path[PATH_MAX + sizeof SPOOL_JOB_FILE], output[PATH_MAX];

const char *job_folder(void)
{
    return folder;
}

static bool map_job(void)
{
    snprintf(job_path, sizeof job_path, "%s/" SPOOL_JOB_FILE, folder);
    int fd = open(job_path, O_RDWR | O_CLOEXEC);
    if (fd < 0) {
        /* A folder that is gone is a job that has ended, which is no fault. */
        if (errno != ENOENT || settings.debug)
            log_line("%s: %s; this process is not traced", job_path, strerror(errno));
        return false;
    }
    struct stat file;
    struct spool_job *mapped = MAP_FAILED;
    if (fstat(fd, &file) == 0 && file.st_size >= (off_t)sizeof *job)
        mapped = mmap(NULL, sizeof *job, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (mapped != MAP_FAILED && mapped->magic == SPOOL_MAGIC && mapped->version == SPOOL_VERSION) {
        job = mapped;
        return true;
    }
    if (mapped != MAP_FAILED)
        munmap(mapped, sizeof *job);
    log_line("librtl.so and rtl are from different releases; this process is not traced");
    return false;
}

static bool open_own_job(void)
{
    const char *pattern = spool_variable("RTL_OUTPUT");
    char wanted[PATH_MAX];
    if (!spool_expand_output(pattern ? pattern : SPOOL_DEFAULT_OUTPUT, getpid(), wanted,
                             sizeof wanted)) {
        log_line("RTL_OUTPUT is too long for a path; this process is not traced");
        return false;
    }
    if (job && !job_is_closed() && strcmp(wanted, output) == 0)
        return true;
    memcpy(output, wanted, sizeof output);
    /* The job that the collector names may close and vanish before we reach it. */
    for (int attempt = 0; attempt < 3; attempt++) {
        if (!spawn_collector(output, folder, sizeof folder)) {
            log_line("%s; this process is not traced", folder);
            break;
        }
        if (map_job())
            return true;
    }
    return false;
}

bool job_open(void)
{
    const char *given = getenv(SPOOL_ENV_JOB);
    if (!given || !*given)
        return open_own_job();
    snprintf(folder, sizeof folder, "%s", given);
    return (job || map_job()) && !job_is_closed();
}

bool job_announce(void)
{
    uint64_t members = job->members;
    do {
        if (members & SPOOL_JOB_CLOSED)
            return false;
    } while (!atomic_compare_exchange_weak(&job->members, &members, members + 1));
    spool_ring(&job->doorbell);
    return true;
}

static bool collector_lives(void)
{
    int fd = open(job_path, O_RDWR | O_CLOEXEC);
    bool lives = fd >= 0 && spool_file_is_locked(fd);
    if (fd >= 0)
        close(fd);
    return lives;
}

void job_leave(struct spool_header *own)
{
    if (!job->detached)
        return;
    own->ended = true;
    spool_ring(&job->doorbell);
    for (int64_t say_at_ns = spool_now() + 2 * SPOOL_SECOND; !job->finished && collector_lives();) {
        if (own->noticed && job->recording)
            return;
        if (spool_now() > say_at_ns) {
            if (spool_is_stopped(job->collector_pid)) {
                log_line("the collector, process %d, is stopped; it makes %s when it is continued",
                         job->collector_pid, output);
                return;
            }
            log_line(
                "waiting for the collector to finish %s; it does so even if this process is killed",
                output);
            say_at_ns = spool_now() + 30 * SPOOL_SECOND;
        }
        spool_sleep_on(&job->finished, 0, 2 * SPOOL_MS);
    }
    if (!job->finished)
        log_line("the collector was killed; `rtl recover %s` makes the database", output);
    else if (job->failure[0])
        log_line("%.*s", (int)sizeof job->failure, job->failure);
}
