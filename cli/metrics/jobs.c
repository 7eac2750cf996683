/* The totals of the user's jobs on this host, with those of jobs that have just ended. */
#include "metrics/jobs.h"

#include "collector/job/find.h"
#include "spool/system.h"

/* So that the last of a job's work is scraped too. */
#define LINGER_NS (120 * SPOOL_SECOND)

enum { MOST_ENDED = 64 };

static void close_job(struct metered_job *job)
{
    if (job->fd >= 0)
        close(job->fd);
    names_free(&job->names);
    free(job);
}

static void add_job(void *context, const char *folder)
{
    struct metered_jobs *jobs = context;
    /* A container's folder has another path through each of its processes. */
    for (size_t i = 0; i < jobs->list.count; i++)
        if (strcmp(basename(jobs->list.items[i]->folder), basename(folder)) == 0) {
            jobs->list.items[i]->is_listed = true;
            return;
        }
    struct metered_job *job = calloc(1, sizeof *job);
    if (!job)
        return;
    snprintf(job->folder, sizeof job->folder, "%s", folder);
    job->is_listed = true;
    job->fd = metrics_open(folder, false);
    if (!metrics_read(job->fd, &job->metrics) || !RTL_PUSH(&jobs->list, job))
        close_job(job);
}

static void read_job(struct metered_job *job, struct metrics *spare, int64_t now_ns)
{
    /* The collector makes the file anew if its folder was deleted. */
    const int fd = job->is_listed ? metrics_open(job->folder, false) : -1;
    if (fd >= 0) {
        close(job->fd);
        job->fd = fd;
    }
    if (spare && metrics_read(job->fd, spare))
        job->metrics = *spare;
    names_read_more(&job->names, job->folder);
    /* A collector that was killed says no more. */
    const bool has_ended = job->metrics.job.has_ended ||
                           (!job->is_listed && now_ns - job->metrics.job.time_ns > SPOOL_SECOND);
    job->ended_ns = !has_ended ? 0 : job->ended_ns ? job->ended_ns : now_ns;
    job->is_listed = false;
}

void metered_jobs_refresh(struct metered_jobs *jobs)
{
    const int64_t now_ns = spool_now();
    size_t kept = 0, ended = 0;
    jobs->spare = jobs->spare ? jobs->spare : malloc(sizeof *jobs->spare);
    find_each_job_in_containers_too(add_job, jobs);
    for (size_t i = 0; i < jobs->list.count; i++) {
        read_job(jobs->list.items[i], jobs->spare, now_ns);
        ended += jobs->list.items[i]->ended_ns != 0;
    }
    for (size_t i = 0; i < jobs->list.count; i++) {
        struct metered_job *job = jobs->list.items[i];
        if (job->ended_ns && (now_ns - job->ended_ns > LINGER_NS || ended > MOST_ENDED)) {
            ended--;
            close_job(job);
        } else {
            jobs->list.items[kept++] = job;
        }
    }
    jobs->list.count = kept;
}

void metered_jobs_free(struct metered_jobs *jobs)
{
    for (size_t i = 0; i < jobs->list.count; i++)
        close_job(jobs->list.items[i]);
    free(jobs->list.items);
    free(jobs->spare);
}
