/* The end of a job: all that is left is stored, and the database gets its name. */
#include "collector/collector.h"

#include "collector/files.h"
#include "collector/job/tally.h"
#include "collector/restore.h"
#include "collector/sinks/recorder/snapshot.h"
#include "collector/sinks/sink.h"
#include "io/draft.h"
#include "spool/system.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>

#define TIMEOUT_NS SPOOL_SECOND /* for a disk that is full for a moment */
#define COMMANDS_TIMEOUT_NS (30 * SPOOL_SECOND)
#define RETRY_US 50000

static uint64_t megabytes_left(const struct drain *drain)
{
    const uint64_t blocks = drain->backlog.end - drain->backlog.first + drain->waiting.count;
    return (blocks * SPOOL_BLOCK_BYTES + (1 << 20) - 1) >> 20;
}

struct progress {
    int64_t began_ns;
    bool is_shown, was_signalled;
};

static void clear_progress(struct progress *progress)
{
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
    progress->is_shown = false;
}

/* False once the user has asked twice to stop. */
static bool show_progress(struct collector *collector, struct progress *progress)
{
    if (collector->finds_signal && collector->finds_signal()) {
        if (progress->was_signalled)
            return false;
        progress->was_signalled = true;
        clear_progress(progress);
        collector->say("%" PRIu64
                       " MB of events are left to store; a second signal stops that, and "
                       "`rtl recover` can then finish it",
                       megabytes_left(&collector->drain));
    }
    if (spool_now() - progress->began_ns > SPOOL_SECOND && isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r\033[Krtl: %" PRIu64 " MB of events left to store",
                megabytes_left(&collector->drain));
        progress->is_shown = true;
    }
    return true;
}

static void close_job(struct collector *collector)
{
    struct drain *drain = &collector->drain;
    if (collector->folder.job)
        collector->folder.job->members |= SPOOL_JOB_CLOSED;
    spools_refresh(&drain->spools, true);
    collector->has_cut_off |= spools_recording(&drain->spools) > 0;
    for (struct spool *spool = drain->spools.first; spool; spool = spool->next)
        spool->over = true;
    if (!collector->meter)
        return;
    meter_read(collector->meter, &drain->spools, true);
    if (drain->recorder.job)
        drain_step(drain); /* which shows the sinks the last crashes and faults */
    sinks_conclude(collector->sinks, collector);
}

/* The container may go when we do, and with it a dump that is still being sent off. */
static void await_commands(struct collector *collector)
{
    const int64_t began_ns = spool_now();
    while (dumps_check_commands(&collector->dumps, collector->say)) {
        if (spool_now() - began_ns > COMMANDS_TIMEOUT_NS ||
            (collector->finds_signal && collector->finds_signal())) {
            collector->say("--on-dump has not ended, and is left to run on");
            return;
        }
        usleep(RETRY_US / 10);
    }
}

static void close_sinks(struct collector *collector)
{
    await_commands(collector);
    if (collector->meter)
        collector->meter->metrics.job.dumps = collector->dumps.count;
    meter_destroy(collector->meter);
    view_close(&collector->view);
    collector->meter = NULL;
    collector->view = (struct view){0};
    drain_close(&collector->drain);
    sinks_release(collector->sinks);
    collector->has_cut_off = false;
}

static bool finish_metrics_only(struct collector *collector, const char *path,
                                struct rtl_error *err)
{
    struct spool_job *job = collector->folder.job;
    const bool is_recovery = !collector->meter;
    *collector->placed = '\0';
    if (is_recovery && !snapshot_write(collector, path, NULL, NULL, err))
        return false;
    if (is_recovery)
        snprintf(collector->placed, PATH_MAX, "%s", path);
    close_sinks(collector);
    job->is_stored = true;
    spool_ring(&job->finished);
    folder_remove(&collector->folder);
    return true;
}

enum ending { STORED, STOPPED, FAILED };

static enum ending store_the_rest(struct collector *collector)
{
    struct drain *drain = &collector->drain;
    struct progress progress = {.began_ns = spool_now()};
    enum ending ending = STORED;
    bool has_given_up = false;
    for (enum drain_result result;
         ending == STORED && (result = drain_step(drain)) != DRAIN_IDLE;) {
        claim_heartbeat(&collector->claim);
        if (!show_progress(collector, &progress)) {
            ending = STOPPED;
        } else if (result == DRAIN_STUCK && spool_now() - drain->failing_since_ns < TIMEOUT_NS) {
            usleep(RETRY_US);
        } else if (result == DRAIN_STUCK) {
            ending = has_given_up ? FAILED : STORED;
            has_given_up = true;
            claim_free_space(&collector->claim);
            drain_give_up(drain);
        }
    }
    clear_progress(&progress);
    return ending;
}

static void note_gaps(struct collector *collector)
{
    struct drain *drain = &collector->drain;
    const struct spool_job *job = collector->folder.job;
    char text[sizeof drain->trouble.message + 100];
    const unsigned missing = (job ? job->without_spool : 0) + drain->spools.unreadable;
    if (collector->has_cut_off)
        store_cut_short(&drain->store, "a process outlived the command, and any later work of it "
                                       "is missing; --wait-all waits for it");
    if (missing) {
        snprintf(text, sizeof text, "%u process%s had no usable spool, and %s missing", missing,
                 missing == 1 ? "" : "es", missing == 1 ? "is" : "are");
        store_cut_short(&drain->store, text);
    }
    if (!job)
        return;
    losses_write_job(job, drain->store.writer);
    if (*drain->trouble.message && tally_sum(&job->dropped)->last_block) {
        snprintf(text, sizeof text, "the database could not grow (%s)", drain->trouble.message);
        store_note(&drain->store, text);
    }
}

static bool close_database(struct collector *collector, struct rtl_error *err)
{
    struct store *store = &collector->drain.store;
    claim_free_space(&collector->claim);
    if (!drain_end_leaves(&collector->drain, err))
        return false;
    sinks_finish(collector->sinks, collector);
    note_gaps(collector);
    store_finish(store);
    return store_commit(store, err) &&
           (leaves_release(collector->drain.database_fd) || rtl_fail(err, "%s", strerror(errno)));
}

static bool restore_if_deleted(struct collector *collector, struct rtl_error *err)
{
    char folder[PATH_MAX];
    memcpy(folder, collector->claim.output, sizeof folder);
    return !restore_is_needed(collector) ||
           (rtl_make_folder(dirname(folder), err) && restore_files(collector, err));
}

bool collector_finish(struct collector *collector, const char *path, struct rtl_error *err)
{
    const struct claim *claim = &collector->claim;
    struct spool_job *job = collector->folder.job;
    /* First, so that a kill from here on leaves what `rtl recover` needs. */
    restore_if_deleted(collector, err);
    close_job(collector);
    if (job && job->is_metrics_only)
        return finish_metrics_only(collector, path, err);
    drain_release_recorder(&collector->drain);
    const enum ending ending = store_the_rest(collector);
    *err = collector->drain.trouble;
    bool ok = ending == STORED && restore_if_deleted(collector, err) &&
              close_database(collector, err) && restore_if_deleted(collector, err);
    close_sinks(collector);
    if (ok) {
        if (job)
            job->is_stored = true;
        rtl_remove_journals(claim->partial);
        snprintf(collector->placed, PATH_MAX, "%s", path);
        if (collector->place &&
            !collector->place(collector->place_context, claim->partial, collector->placed))
            *collector->placed = '\0';
        ok = (*collector->placed ? rtl_put_in_place(claim->partial, collector->placed)
                                 : unlink(claim->partial) == 0) ||
             rtl_fail(err, "%s", strerror(errno));
    }
    const struct rtl_error cause = *err;
    if (ending == STOPPED)
        rtl_error_set(err, "%s: stopped; `rtl recover %s` finishes it", claim->output,
                      claim->output);
    else if (!ok)
        rtl_error_set(err, "%s: cannot finish it: %s; when that is mended, run `rtl recover %s`",
                      claim->output, cause.message, claim->output);
    else
        *err = (struct rtl_error){0};
    if (job) {
        snprintf(job->failure, sizeof job->failure, "%s", err->message);
        spool_ring(&job->finished);
    }
    if (ok)
        folder_remove(&collector->folder);
    return ok;
}

void collector_abandon(struct collector *collector)
{
    drain_close(&collector->drain);
    unlink(collector->claim.partial);
    unlink(collector->claim.leaves);
    rtl_remove_journals(collector->claim.partial);
    folder_remove(&collector->folder);
}
