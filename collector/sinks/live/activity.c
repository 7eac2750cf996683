/* What the GPUs of running jobs did lately, from the differences of their totals. */
#include "collector/sinks/live/activity.h"

#include "spool/system.h"

#define PATIENCE_NS (500 * SPOOL_MS) /* for a collector that is busy, stopped or dead */

static bool read_since(struct activity_job *job, int64_t since_ns, struct metrics *metrics)
{
    for (;; usleep(5000)) {
        job->fd = job->fd < 0 ? metrics_open(job->view.folder, false) : job->fd;
        const bool is_read = metrics_read(job->fd, metrics);
        if ((is_read && (metrics->job.time_ns >= since_ns || metrics->job.has_ended)) ||
            spool_now() - since_ns > PATIENCE_NS)
            return is_read;
    }
}

static void close_job(struct activity_job *job)
{
    view_close(&job->view);
    if (job->fd >= 0)
        close(job->fd);
    free(job);
}

bool activity_add_job(struct activity *activity, const char *folder, struct rtl_error *err)
{
    for (size_t i = 0; i < activity->jobs.count; i++)
        if (strcmp(activity->jobs.items[i]->view.folder, folder) == 0)
            return true;
    struct activity_job *job = calloc(1, sizeof *job);
    if (!job)
        return rtl_fail_memory(err);
    job->fd = -1;
    if (!activity->frame_start_ns)
        activity->frame_start_ns = spool_now();
    if (!view_open(&job->view, folder, NULL, err) ||
        !(RTL_PUSH(&activity->jobs, job) || rtl_fail_memory(err))) {
        close_job(job);
        return false;
    }
    if (!read_since(job, activity->frame_start_ns, &job->earlier))
        job->earlier.job = (struct job_metrics){.time_ns = job->view.job->start_ns};
    return true;
}

static void add_lanes(struct activity *activity, const struct metrics *earlier)
{
    const struct metrics *latest = &activity->latest;
    const double length_ns = (double)RTL_MAX(latest->job.time_ns - earlier->job.time_ns, 1);
    for (size_t i = 0; i < latest->job.lane_count; i++) {
        const struct lane_metrics *now = &latest->lanes[i], *then = i < earlier->job.lane_count
                                                                        ? &earlier->lanes[i]
                                                                        : &(struct lane_metrics){0};
        struct activity_gpu *use = &activity->gpus[now->gpu];
        const double busy_ns = (double)(now->busy_ns - then->busy_ns) + (double)now->running_ns -
                               (double)then->running_ns,
                     launches = (double)(now->kernels - then->kernels) + (double)now->in_flight -
                                (double)then->in_flight;
        double *percent = &use->history[ACTIVITY_HISTORY - 1];
        use->is_used = true;
        *percent = RTL_MIN(*percent + 100 * RTL_MAX(busy_ns, 0) / length_ns, 100.0);
        use->launches_per_second += RTL_MAX(launches, 0) * 1e9 / length_ns;
        use->kernels += now->kernels;
        use->busy_ns += now->busy_ns;
    }
}

static void add_kernels(struct activity *activity, const struct activity_job *job)
{
    const size_t frame = activity->frames % ACTIVITY_FRAMES;
    for (size_t i = 0; i < activity->latest.job.kernel_count; i++) {
        const struct kernel_metrics now = activity->latest.kernels[i],
                                    then = i < job->earlier.job.kernel_count
                                               ? job->earlier.kernels[i]
                                               : (struct kernel_metrics){0};
        const char *name = view_kernel_name(&job->view, NAME_OF_TOTAL(i));
        rtl_str id;
        if (now.calls == then.calls ||
            !rtl_strtab_intern(&activity->names, name, strlen(name), &id) || !id ||
            !RTL_EXTEND(&activity->kernels, id))
            continue;
        struct activity_kernel *kernel = &activity->kernels.items[id - 1];
        kernel->name = rtl_strtab_text(&activity->names, id);
        kernel->calls[frame] += (int64_t)(now.calls - then.calls);
        kernel->ns[frame] += (int64_t)(now.ns - then.ns);
    }
}

static void sum_frames(struct activity *activity)
{
    activity->kernel_ns = 0;
    for (size_t i = 0; i < activity->kernels.count; i++) {
        struct activity_kernel *kernel = &activity->kernels.items[i];
        kernel->all_calls = kernel->all_ns = 0;
        for (size_t each = 0; each < ACTIVITY_FRAMES; each++) {
            kernel->all_calls += kernel->calls[each];
            kernel->all_ns += kernel->ns[each];
        }
        activity->kernel_ns += kernel->all_ns;
    }
}

static void note_flights(struct activity *activity, const struct view *view)
{
    struct view_queues queues = {0};
    view_add_queues(view, &queues);
    for (size_t i = 0; i < queues.count; i++) {
        const struct view_queue *queue = &queues.items[i];
        struct activity_gpu *use = &activity->gpus[queue->gpu];
        const char *product = names_find(&view->names, NAME_OF_GPU(queue->gpu));
        use->is_used = true;
        snprintf(use->product, sizeof use->product, "%s", product ? product : "");
        if (!queue->in_flight || !queue->process->lives)
            continue;
        if (!use->in_flight || queue->since_ns < use->oldest.since_ns)
            use->oldest = *queue;
        use->in_flight += queue->in_flight;
    }
    free(queues.items);
}

static void clear_frame(struct activity *activity)
{
    const size_t frame = activity->frames % ACTIVITY_FRAMES;
    for (size_t i = 0; i < activity->kernels.count; i++)
        activity->kernels.items[i].calls[frame] = activity->kernels.items[i].ns[frame] = 0;
    for (struct activity_gpu *use = activity->gpus; use < activity->gpus + SPOOL_MAX_GPUS; use++) {
        memmove(use->history, use->history + 1, sizeof use->history - sizeof *use->history);
        use->history[ACTIVITY_HISTORY - 1] = use->launches_per_second = 0;
        use->in_flight = use->kernels = use->busy_ns = 0;
    }
}

void activity_end_frame(struct activity *activity)
{
    const int64_t end_ns = spool_now();
    size_t kept = 0;
    clear_frame(activity);
    for (size_t i = 0; i < activity->jobs.count; i++) {
        struct activity_job *job = activity->jobs.items[i];
        const bool is_read = read_since(job, end_ns, &activity->latest);
        view_refresh(&job->view);
        if (is_read) {
            add_lanes(activity, &job->earlier);
            add_kernels(activity, job);
            job->earlier = activity->latest;
        }
        if (job->view.job->finished || access(job->view.folder, F_OK) != 0) {
            close_job(job);
            continue;
        }
        note_flights(activity, &job->view);
        activity->jobs.items[kept++] = job;
    }
    activity->jobs.count = kept;
    sum_frames(activity);
    activity->frame_start_ns = spool_now();
    activity->frames++;
}

void activity_free(struct activity *activity)
{
    for (size_t i = 0; i < activity->jobs.count; i++)
        close_job(activity->jobs.items[i]);
    free(activity->jobs.items);
    free(activity->kernels.items);
    rtl_strtab_free(&activity->names);
}
