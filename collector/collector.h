/* A job's database from its first row to its rename, and the files around it. */
#ifndef RTL_COLLECTOR_COLLECTOR_H
#define RTL_COLLECTOR_COLLECTOR_H

#include "collector/drain.h"
#include "collector/job/claim.h"
#include "collector/log.h"
#include "collector/sinks/live/view.h"
#include "collector/sinks/recorder/dumps.h"

struct collector {
    collector_logger *say; /* a line for the user */
    struct claim claim;
    struct job_folder folder;
    struct drain drain;
    char output[PATH_MAX]; /* as the user named it, which dumps go beside */
    struct meter *meter;   /* NULL for a job that is being recovered */
    struct view view;      /* see collector_view */
    struct dumps dumps;
    int64_t seen_call, hang_call; /* the latest roll call in the shared folder; and for a hang */
    void *sinks;                  /* their states (sinks/sink.h) */
    int command_pid;              /* while it is our child, or 0 */
    bool summary_follows;         /* and will tell of incidents */
    /* If set, each signal that it finds while the job is being finished counts; the second stops
     * that. */
    bool (*finds_signal)(void);
    bool has_lost_its_past; /* the database or the spools were gone when it was resumed */
    bool has_stored_job_id;
    bool has_cut_off; /* a process that was still running */
    int64_t last_work_ns, looked_ns, deleted_ns;
    uint32_t rings_seen;
    /* If set, it may change where the finished database goes, or return false to drop it. */
    bool (*place)(void *context, const char *finished, char path[PATH_MAX]);
    void *place_context;
    char placed[PATH_MAX]; /* where the database went, or empty */
};

struct job_options {
    const char *command; /* for the metadata, or NULL */
    const char *run;     /* with no `rtl trace`: a database of this run is added to, not replaced */
    int64_t max_bytes;
    bool monitor, paused;
    int64_t hang_timeout_ns; /* or 0 */
    bool kills_on_hang;
    int64_t keep_bytes, keep_ns;
    const struct spool_filters *filters;   /* or NULL */
    const struct spool_counting *counting; /* or NULL */
    bool metrics_only;
    const char *output; /* with that, for the names of dumps */
    struct labels labels;
    struct meter_limits limits;
    int64_t dump_pause_ns, dump_bytes;
    const char *on_dump, *shared_folder; /* or NULL; they must last as long as the job */
};

/* NULL if out of memory. Take `claim` next. */
struct collector *collector_create(collector_logger *say);
/* Accepts NULL. The files of a job that was not finished stay, for `rtl recover`. */
void collector_destroy(struct collector *collector);

/* Whether the claim came with the files of an unfinished job. */
bool collector_has_leftover(const struct collector *collector);
/* Takes over that job. `needs_spools` refuses if they are on another host. */
bool collector_resume(struct collector *collector, bool needs_spools, struct rtl_error *err);

/* Begins a job. One for --metrics-only that no other process has to find needs no claim.
 * A leftover one is first finished under another name, unless it still runs. */
bool collector_start(struct collector *collector, const struct job_options *options,
                     struct rtl_error *err);

/* Works for some tens of milliseconds, or sleeps that long, or until the job's doorbell rings. */
void collector_work(struct collector *collector);

/* The job as its spools show it now. NULL on failure. */
const struct view *collector_view(struct collector *collector);

/* How many processes are recording now. */
size_t collector_recording(struct collector *collector);
/* Closes the job to new processes, but only if none is recording or has just joined. */
bool collector_close_if_idle(struct collector *collector);

/* Stores all that is left, even of processes that go on, and puts the database at `path`.
 * Under --metrics-only that takes a recovery. */
bool collector_finish(struct collector *collector, const char *path, struct rtl_error *err);
/* Removes the files of a job whose program never started. */
void collector_abandon(struct collector *collector);

#endif
