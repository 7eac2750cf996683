/* A job's database from its first row to its rename, and the files around it. */
#include "collector/collector.h"

#include "collector/job/abandoned.h"
#include "collector/job/control.h"
#include "collector/job/tally.h"
#include "collector/restore.h"
#include "collector/sinks/live/names.h"
#include "collector/sinks/sink.h"
#include "io/draft.h"
#include "spool/rank.h"
#include "spool/system.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/resource.h>

#define QUICK_POLL_NS (5 * SPOOL_MS)   /* for small spools */
#define ACTIVE_POLL_NS (20 * SPOOL_MS) /* a commit costs as much as some hundreds of kernels */
#define IDLE_POLL_NS (50 * SPOOL_MS)

struct collector *collector_create(collector_logger *say)
{
    struct collector *collector = calloc(1, sizeof *collector);
    struct rlimit files;
    if (!collector || !(collector->sinks = sinks_create())) {
        free(collector);
        return NULL;
    }
    collector->say = say;
    collector->claim.fd = collector->drain.backlog.fd = collector->drain.database_fd = -1;
    collector->drain.spools.folder = &collector->folder;
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then just a full disk */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    return collector;
}

void collector_destroy(struct collector *collector)
{
    if (!collector)
        return;
    sinks_release(collector->sinks);
    free(collector->sinks);
    meter_destroy(collector->meter);
    view_close(&collector->view);
    drain_close(&collector->drain);
    folder_close(&collector->folder);
    if (collector->claim.fd >= 0)
        claim_release(&collector->claim, !collector_has_leftover(collector));
    free(collector);
}

bool collector_has_leftover(const struct collector *collector)
{
    const struct claim *claim = &collector->claim;
    if (!*claim->folder)
        return store_file_has(claim->partial, "rtl::format_version", NULL);
    if (access(claim->partial, F_OK) == 0)
        return true;
    struct job_folder folder = {0};
    const enum folder_state state = folder_open(&folder, claim->folder, &(struct rtl_error){0});
    const bool has_events = state == FOLDER_UNUSABLE || (folder.job && !folder.job->is_stored);
    folder_close(&folder);
    return has_events;
}

static struct rtl_rpd_writer *writer_of(struct collector *collector)
{
    return collector->drain.store.writer;
}

static void offer_blocks(void *context)
{
    struct collector *collector = context;
    struct meter *meter = collector->meter;
    if (meter) {
        meter->recorder_bytes = collector->drain.recorder.slots.count * SPOOL_BLOCK_BYTES;
        meter->metrics.job.dumps = collector->dumps.count;
        meter_read(meter, &collector->drain.spools, false);
    }
    sinks_read_blocks(collector->sinks, collector);
}

static bool open_database(struct collector *collector, struct rtl_error *err)
{
    struct drain *drain = &collector->drain;
    if (!store_open(&drain->store, collector->claim.partial, err))
        return rtl_error_prefix(err, "%s", collector->claim.partial);
    drain->database_fd = open(collector->claim.partial, O_RDWR | O_CLOEXEC);
    drain->database_path = collector->claim.partial;
    if (drain->database_fd < 0)
        return rtl_fail_errno(err, "%s", collector->claim.partial);
    const struct spool_job *job = collector->folder.job;
    if (job) {
        drain->store.max_bytes = (int64_t)job->max_bytes;
        drain->store.naming = job->filters.naming;
        drain->store.forgets = job->is_metrics_only;
        drain->store.renames = job->filters.rename;
        drain->store.counting =
            job->is_counting ? spool_map_counting(collector->folder.path) : NULL;
        drain->store.job_folder = collector->folder.path;
        drain->store.live_names = names_open_to_add(collector->folder.path);
        drain->before_freeing = offer_blocks;
        drain->context = collector;
    }
    backlog_open(&drain->backlog, collector->claim.backlog);
    return true;
}

/* A recovery inserts the rest. */
static bool graft_leftover(struct collector *collector, bool *is_whole, struct rtl_error *err)
{
    struct drain *drain = &collector->drain;
    const int fd = open(collector->claim.leaves, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (fd < 0 && errno != ENOENT)
        return rtl_fail_errno(err, "%s", collector->claim.leaves);
    const bool ok = store_graft(&drain->store, drain->database_fd, fd, is_whole, err) ||
                    rtl_error_prefix(err, "%s", collector->claim.partial);
    if (ok)
        unlink(collector->claim.leaves);
    if (fd >= 0)
        close(fd);
    return ok;
}

/* Of what has left the spools, only the backlog's part is still there. */
static void count_deleted(struct collector *collector)
{
    struct drain *drain = &collector->drain;
    const struct spool_job *job = collector->folder.job;
    uint64_t counts[SPOOL_EVENT_COUNT];
    for (int event = 0; event < SPOOL_EVENT_COUNT; event++)
        counts[event] = tally_sum(&job->taken)->events[event] -
                        tally_sum(&job->dropped)->events[event] -
                        tally_sum(&job->pushed_out)->events[event];
    for (uint64_t place = 0; place < drain->backlog.end; place++) {
        if (!drain_read_backlog(drain, place))
            continue;
        const struct block_counts block = decoder_count(drain->buffer);
        for (int event = 0; event < SPOOL_EVENT_COUNT; event++)
            counts[event] -= block.events[event];
    }
    losses_write_deleted(counts, writer_of(collector));
}

bool collector_resume(struct collector *collector, bool needs_spools, struct rtl_error *err)
{
    const struct claim *claim = &collector->claim;
    enum folder_state state = folder_open(&collector->folder, claim->folder, err);
    if (state == FOLDER_UNUSABLE)
        return false;
    snprintf(collector->output, sizeof collector->output, "%.*s", PATH_MAX - 1,
             state == FOLDER_OPEN ? collector->folder.job->output : claim->output);
    if (state == FOLDER_OPEN && collector->folder.job->is_metrics_only)
        claim_work_in(&collector->claim, collector->folder.path);
    if (store_file_has(claim->partial, "rtl::format_version", "1"))
        return rtl_fail(err, "%s is from an older release; use that one's `rtl recover`",
                        claim->partial);
    if (state == FOLDER_OPEN && !folder_own(&collector->folder))
        return rtl_fail(err, "%s: a running job is writing it", claim->output);
    if (state == FOLDER_GONE && needs_spools && *claim->host && !claim_is_from_this_host(claim))
        return rtl_fail(err,
                        "%s: its last events are in %s on %s; recover it there, or give "
                        "--without-spools",
                        claim->output, claim->folder, claim->host);
    if (state == FOLDER_OPEN)
        collector->folder.job->accepting = collector->folder.job->finished = false;
    const bool was_deleted = access(claim->partial, F_OK) != 0;
    bool is_whole;
    if (!open_database(collector, err) || !graft_leftover(collector, &is_whole, err))
        return false;
    collector->has_lost_its_past =
        state == FOLDER_GONE || (was_deleted && collector->folder.job->members);
    if (state == FOLDER_GONE) {
        store_cut_short(
            &collector->drain.store,
            "the spools were gone when it was recovered, so its last events are missing");
    } else if (collector->has_lost_its_past) {
        count_deleted(collector);
        store_cut_short(&collector->drain.store,
                        "the unfinished database was deleted, with all that had been stored");
    }
    collector->has_lost_its_past |= !is_whole;
    if (!store_commit(&collector->drain.store, err))
        return rtl_error_prefix(err, "%s", claim->partial);
    drain_resume(&collector->drain);
    recorder_start(&collector->drain.recorder, collector->folder.job, &collector->drain.backlog);
    return true;
}

static bool is_of_run(const char *path, const char *run)
{
    return run && *run && store_file_has(path, "rtl::run", run);
}

/* A job that restarts after a crash must neither be refused nor destroy the crash's trace. */
static bool clear_leftover(struct collector *collector, const struct job_options *options,
                           bool *adopted, struct rtl_error *err)
{
    char path[CLAIM_NAME_BYTES];
    if (!collector_resume(collector, false, err))
        return false;
    const struct spool_job *job = collector->folder.job;
    const bool is_open = job && !(job->members & SPOOL_JOB_CLOSED);
    if (is_open && collector_recording(collector)) {
        *adopted = options->run && job->detached;
        return *adopted || rtl_fail(err,
                                    "%s: a running job is recording for it; give this one "
                                    "another output",
                                    collector->claim.output);
    }
    if (job && job->is_metrics_only) {
        collector_abandon(collector);
        claim_work_in(&collector->claim, NULL);
        return true;
    }
    if (is_of_run(collector->claim.partial, options->run))
        return collector_finish(collector, collector->claim.output, err);
    claim_name_beside(collector->claim.output, "recovered", path, sizeof path);
    if (!collector_finish(collector, path, err))
        return false;
    collector->say("the unfinished trace of an earlier job is now %s", path);
    return true;
}

static void skip_queue_ids(void *job, int64_t gpu, const char *count)
{
    ((struct spool_job *)job)->next_queue[(uint64_t)gpu % SPOOL_MAX_GPUS] =
        (uint32_t)strtoul(count, NULL, 10);
}

static void skip_used_ids(struct collector *collector)
{
    struct spool_job *job = collector->folder.job;
    /* An op may point to the id of a range that was lost, so a whole block's ids are left out. */
    job->next_id += SPOOL_IDS_PER_BLOCK +
                    (uint64_t)rtl_rpd_number(
                        writer_of(collector),
                        "SELECT max(id) FROM (SELECT max(id) AS id FROM rtl_api UNION SELECT "
                        "max(id) FROM rocpd_op UNION SELECT max(id) FROM rtl_symbol UNION SELECT "
                        "max(id) FROM rtl_process)",
                        "");
    rtl_rpd_each(writer_of(collector), "SELECT gpuId, max(queueId) + 1 FROM rtl_queue GROUP BY 1",
                 0, skip_queue_ids, job);
}

static void set_number(struct collector *collector, const char *tag, int64_t value)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, value);
    rtl_rpd_set_metadata(writer_of(collector), tag, text);
}

static void describe_job(struct collector *collector, const struct job_options *options)
{
    struct timespec date;
    const int64_t boot_ns = spool_now();
    clock_gettime(CLOCK_REALTIME, &date);
    set_number(collector, "rtl::boottime_ns", boot_ns);
    set_number(collector, "rtl::realtime_ns", date.tv_sec * SPOOL_SECOND + date.tv_nsec);
    rtl_rpd_set_metadata(writer_of(collector), "rtl::hostname", collector->claim.host);
    if (options->filters && options->filters->naming == SPOOL_MANGLED)
        rtl_rpd_set_metadata(writer_of(collector), "rtl::kernel_names", "mangled");
    if (options->command)
        rtl_rpd_set_metadata(writer_of(collector), "rtl::command", options->command);
    if (options->run)
        rtl_rpd_set_metadata(writer_of(collector), "rtl::run", options->run);
}

static void store_labels(struct collector *collector)
{
    const struct labels *labels = &collector->meter->metrics.job.labels;
    char tag[sizeof labels->items->name + 16];
    for (size_t i = 0; i < labels->count; i++) {
        snprintf(tag, sizeof tag, "rtl::label.%s", labels->items[i].name);
        if (i == LABEL_HOST ? strcmp(labels->items[i].value, collector->claim.host) != 0
                            : i != LABEL_JOB || labels->job_is_named)
            rtl_rpd_set_metadata(writer_of(collector), tag, labels->items[i].value);
    }
    collector->has_stored_job_id = labels->job_is_named;
}

static bool start_sinks(struct collector *collector, const struct job_options *options,
                        struct rtl_error *err)
{
    collector->meter = collector->drain.meter =
        meter_create(&collector->folder, &options->labels, &options->limits);
    if (!collector->meter)
        return rtl_fail_memory(err);
    collector->meter->metrics.job.watches_hangs = options->hang_timeout_ns > 0;
    collector->dumps.command = options->on_dump;
    store_labels(collector);
    sinks_start(collector->sinks, options);
    return true;
}

/* The flight recorder is rewritten all the time, which a shared or slow disk should be spared. */
static bool move_work_to_folder(struct collector *collector, struct rtl_error *err)
{
    char name[PATH_MAX + 8];
    snprintf(name, sizeof name, "%s/work", collector->folder.path);
    if (collector->claim.fd < 0 && claim_take(&collector->claim, name, err) != CLAIM_TAKEN)
        return false;
    claim_work_in(&collector->claim, collector->folder.path);
    return true;
}

static void set_up_job(struct spool_job *job, const struct job_options *options)
{
    job->detached = options->run != NULL;
    job->max_bytes = (uint64_t)options->max_bytes;
    job->start_ns = spool_now();
    if (options->filters)
        job->filters = *options->filters;
    snprintf(job->command, sizeof job->command, "%s", options->command ? options->command : "");
    job->collector_pid = getpid();
    job->launcher_pid = getppid();
    job->is_one_rank = spool_rank_of_process().size > 1;
    job->is_metrics_only = options->metrics_only;
    job->keep_bytes = options->keep_bytes;
    job->keep_ns = options->keep_ns;
    job->stopped = options->paused;
}

bool collector_start(struct collector *collector, const struct job_options *options,
                     struct rtl_error *err)
{
    struct claim *claim = &collector->claim;
    bool adopted = false;
    if (claim->fd >= 0 && collector_has_leftover(collector) &&
        !clear_leftover(collector, options, &adopted, err))
        return false;
    collector->has_lost_its_past = false;
    if (adopted)
        return start_sinks(collector, options, err);
    if (access(claim->partial, F_OK) == 0)
        return rtl_fail(err, "%s is in the way, and is not rtl's; choose another name",
                        claim->partial);
    /* These are of no use without the rest of their job's files. */
    unlink(claim->backlog);
    unlink(claim->leaves);
    abandoned_tidy(collector->say);
    if (!options->metrics_only)
        memcpy(collector->output, claim->output, sizeof collector->output);
    else if (!claim_resolve(options->output, collector->output, err))
        return false;
    if (!folder_create(&collector->folder, collector->output, err))
        return false;
    set_up_job(collector->folder.job, options);
    const bool continued = !options->metrics_only && is_of_run(claim->output, options->run) &&
                           rename(claim->output, claim->partial) == 0;
    bool ok =
        (!options->counting || folder_add_counting(&collector->folder, options->counting, err)) &&
        (!options->metrics_only || move_work_to_folder(collector, err)) &&
        claim_record(claim, collector->folder.path, store_spare_bytes(options->max_bytes), err) &&
        open_database(collector, err);
    if (ok)
        recorder_start(&collector->drain.recorder, collector->folder.job,
                       &collector->drain.backlog);
    rtl_copy_access(claim->output, claim->partial);
    if (ok && !continued && !options->max_bytes && !collector->drain.recorder.job)
        leaves_begin(&collector->drain.store.leaves, claim->leaves, collector->drain.database_fd);
    if (ok && continued)
        skip_used_ids(collector);
    else if (ok)
        describe_job(collector, options);
    ok = ok && start_sinks(collector, options, err);
    if (ok && !store_commit(&collector->drain.store, err))
        ok = rtl_error_prefix(err, "%s", claim->output);
    if (!ok && !continued)
        collector_abandon(collector);
    return ok;
}

/* Not at once: the job's `rm -r` or `mkdir` would fail on a file or folder that we had made again.
 */
static void look_after_files(struct collector *collector)
{
    const int64_t now_ns = spool_now();
    if (now_ns - collector->looked_ns < IDLE_POLL_NS)
        return;
    collector->looked_ns = now_ns;
    control_end_attachment(&collector->folder);
    if (!restore_is_needed(collector)) {
        collector->deleted_ns = 0;
    } else if (!collector->deleted_ns) {
        collector->deleted_ns = now_ns;
    } else if (now_ns - collector->deleted_ns > SPOOL_SECOND) {
        collector->deleted_ns = 0;
        if (store_commit(&collector->drain.store, &collector->drain.trouble))
            restore_files(collector, &(struct rtl_error){0});
    }
}

void collector_work(struct collector *collector)
{
    struct spool_job *job = collector->folder.job;
    claim_heartbeat(&collector->claim);
    if (folder_mend(&collector->folder)) {
        if (collector->meter)
            meter_open_files(collector->meter, collector->folder.path);
        store_note(&collector->drain.store,
                   "the job's folder of spools was deleted while it ran, so processes that "
                   "began just then are missing; set RTL_SPOOL_DIR to a safer place");
    }
    const enum drain_result result = drain_step(&collector->drain);
    if (collector->meter && collector->meter->metrics.job.labels.job_is_named &&
        !collector->has_stored_job_id)
        store_labels(collector);
    sinks_work(collector->sinks, collector);
    dumps_check_commands(&collector->dumps, collector->say);
    if (result != DRAIN_STUCK)
        look_after_files(collector);
    if (result == DRAIN_BUSY || collector->drain.has_set_aside)
        collector->last_work_ns = spool_now();
    if (result == DRAIN_BUSY && !collector->drain.has_caught_up)
        return;
    const bool active = spool_now() - collector->last_work_ns < SPOOL_SECOND;
    spool_sleep_on(&job->doorbell, collector->rings_seen,
                   !active                     ? IDLE_POLL_NS
                   : collector->drain.is_roomy ? ACTIVE_POLL_NS
                                               : QUICK_POLL_NS);
    collector->rings_seen = job->doorbell;
}

size_t collector_recording(struct collector *collector)
{
    spools_refresh(&collector->drain.spools, true);
    return spools_recording(&collector->drain.spools);
}

bool collector_close_if_idle(struct collector *collector)
{
    struct spool_job *job = collector->folder.job;
    uint64_t members = job->members;
    return !collector_recording(collector) &&
           atomic_compare_exchange_strong(&job->members, &members, members | SPOOL_JOB_CLOSED);
}
