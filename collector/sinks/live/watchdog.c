/* Watches a running job for hangs, faults and crashes, and serves requests for a dump. */
#include "base/map.h"
#include "collector/sinks/live/incident.h"
#include "collector/sinks/recorder/snapshot.h"
#include "collector/sinks/sink.h"
#include "model/cell.h"
#include "spool/system.h"

#include <signal.h>

#define LOOK_INTERVAL_NS (100 * SPOOL_MS)
#define REPORTED UINT64_MAX

enum { MOST_DUMPS = 8 }; /* so that a job that stalls daily does not fill the disk */

struct watchdog {
    int64_t timeout_ns; /* 0 looks for no hangs */
    bool kills;
    struct view view;
    bool has_view;
    int64_t looked_ns;
    struct rtl_map heads; /* each queue's oldest kernel in flight, to when that was first seen */
    const char *dump_due; /* the kind of incident, for a flight recorder */
    unsigned dumps;
};

static struct view *fresh_view(struct watchdog *watch, struct collector *collector)
{
    if (watch->has_view)
        view_refresh(&watch->view);
    else
        watch->has_view = view_open(&watch->view, collector->folder.path, collector->folder.job,
                                    &(struct rtl_error){0});
    return &watch->view;
}

static void copy_text(void *place, int64_t unused, const char *text)
{
    (void)unused;
    *(char **)place = strdup(text);
}

static char *find_range(void *context, uint64_t id)
{
    struct drain *drain = context;
    const uint64_t end = RTL_MAX(drain->backlog.end, drain->recorder.slots.count);
    char *text = NULL;
    struct rtl_rpd_writer *writer = drain->store.writer;
    const int64_t text_id =
        drain->store.leaves.is_on
            ? leaves_args_of(&drain->store.leaves, writer, (int64_t)id)
            : rtl_rpd_number(writer, "SELECT args_id FROM rtl_api WHERE id = ?", "l", id);
    rtl_rpd_each(writer, "SELECT 0, string FROM rocpd_string WHERE id = ?", text_id, copy_text,
                 &text);
    for (uint64_t place = end; !text && place-- > drain->backlog.first;)
        if (drain_read_backlog(drain, place))
            text = view_range_in(drain->buffer, id);
    return text;
}

/* Of the fault of `process`; or else of all that is in flight, after `heading`. The caller frees
 * it. */
static char *describe(struct watchdog *watch, struct collector *collector, const char *heading,
                      const struct view_process *process)
{
    const struct range_finder finder = {find_range, &collector->drain};
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        return NULL;
    fputs(heading, file);
    if (process)
        incident_print_fault(file, &watch->view, process, &finder);
    else
        incident_print_flights(file, &watch->view, &finder);
    fclose(file);
    if (text && size)
        text[size - 1] = '\0';
    return text;
}

/* Frees the text. */
static void report(struct watchdog *watch, struct collector *collector, const char *kind,
                   int64_t time_ns, char *text, bool job_goes_on)
{
    if (!text)
        return;
    store_incident(&collector->drain.store, kind, time_ns, text);
    if (job_goes_on || !collector->summary_follows)
        fprintf(stderr, "rtl: %s\n", text);
    if (job_goes_on)
        watch->dump_due = kind;
    free(text);
}

/* The blocks of a process that has died are still there. */
static void look_for_faults(void *state, struct collector *collector)
{
    struct watchdog *watch = state;
    for (struct spool *spool = collector->drain.spools.first; spool; spool = spool->next) {
        const struct spool_header *header = spool->header;
        if (spool->end_is_reported || !(spool->over || header->fault.state))
            continue;
        const bool others_record = spools_recording(&collector->drain.spools) > !spool->over;
        if (header->fault.state != SPOOL_FAULT_WHOLE) {
            spool->end_is_reported = spool->over;
            if (spool->over && !header->left && others_record)
                watch->dump_due = "crash";
            continue;
        }
        const struct view *view = fresh_view(watch, collector);
        for (size_t i = 0; i < view->processes.count; i++)
            if (strcmp(view->processes.items[i].file, spool->name) == 0)
                report(watch, collector, "fault", header->fault.time_ns,
                       describe(watch, collector, "", &view->processes.items[i]), others_record);
        spool->end_is_reported = true;
    }
}

/* A kernel counts as stuck only if we have seen it first in its queue for that long. */
static bool finds_new_hang(struct watchdog *watch, int64_t now_ns)
{
    struct view_queues queues = {0};
    struct rtl_map heads = {0};
    bool found = false;
    view_add_queues(&watch->view, &queues);
    for (size_t i = 0; i < queues.count; i++) {
        const struct view_queue *queue = &queues.items[i];
        if (!queue->in_flight || !queue->process->lives)
            continue;
        uint64_t seen_ns = rtl_map_get(&watch->heads, queue->flights[0].id);
        /* A stopped process notes no ends. */
        if (!seen_ns ||
            (seen_ns != REPORTED && now_ns - queue->process->header->alive_ns > SPOOL_SECOND))
            seen_ns = (uint64_t)now_ns;
        found |= seen_ns != REPORTED &&
                 queue->process->header->alive_ns - (int64_t)seen_ns >= watch->timeout_ns;
        rtl_map_put(&heads, queue->flights[0].id, seen_ns);
    }
    for (size_t i = 0; found && i < queues.count; i++)
        if (queues.items[i].in_flight)
            rtl_map_put(&heads, queues.items[i].flights[0].id, REPORTED);
    rtl_map_free(&watch->heads);
    watch->heads = heads;
    free(queues.items);
    return found;
}

static void kill_job(const struct watchdog *watch, const struct collector *collector)
{
    const struct view *view = &watch->view;
    collector->say("killing the job, as --on-hang asks");
    for (size_t i = 0; i < view->processes.count; i++) {
        const struct spool_header *header = view->processes.items[i].header;
        if (header->pid > 0 && header->pid_namespace == spool_pid_namespace() && header->birth &&
            header->birth == spool_birth_of(header->pid))
            kill(header->pid, SIGKILL);
    }
    if (collector->command_pid > 0)
        kill(collector->command_pid, SIGKILL);
}

static void look_for_hang(struct watchdog *watch, struct collector *collector)
{
    const int64_t now_ns = spool_now();
    char heading[128];
    rtl_cell_buffer timeout;
    if (!watch->timeout_ns || now_ns - watch->looked_ns < LOOK_INTERVAL_NS)
        return;
    watch->looked_ns = now_ns;
    fresh_view(watch, collector);
    if (!finds_new_hang(watch, now_ns))
        return;
    snprintf(heading, sizeof heading, "GPU hang: a queue has finished no kernel for %s\n",
             rtl_format_duration((double)watch->timeout_ns, timeout));
    report(watch, collector, "hang", now_ns, describe(watch, collector, heading, NULL),
           !watch->kills);
    store_commit(&collector->drain.store, &collector->drain.trouble);
    if (watch->kills)
        kill_job(watch, collector);
}

/* A job that goes on would push the incident out. One that ends writes its trace anyway. */
static void dump_after_incident(struct watchdog *watch, struct collector *collector)
{
    const char *kind = watch->dump_due, *output = collector->claim.output;
    char path[CLAIM_NAME_BYTES + 32];
    struct rtl_error err;
    watch->dump_due = NULL;
    if (!kind || !collector->drain.recorder.job || watch->dumps == MOST_DUMPS)
        return;
    watch->dumps++;
    claim_name_beside(output, kind, path, sizeof path);
    if (snapshot_write(collector, path, NULL, &err))
        collector->say("wrote %s, with the time before the %s", path, kind);
    else
        collector->say("%s", err.message);
}

static void serve_dump(struct watchdog *watch, struct collector *collector)
{
    struct spool_dump *dump = &collector->folder.job->dump;
    const uint32_t asked = dump->asked;
    char path[sizeof dump->path];
    struct rtl_error err;
    if (asked == dump->served)
        return;
    snprintf(path, sizeof path, "%.*s", (int)sizeof path - 1, dump->path);
    fresh_view(watch, collector);
    char *status = describe(watch, collector, "At the time of this dump:\n", NULL);
    const bool ok = store_commit(&collector->drain.store, &err) &&
                    snapshot_write(collector, path,
                                   status && strstr(status, "\nIn flight:") ? status : NULL, &err);
    snprintf(dump->failure, sizeof dump->failure, "%s", ok ? "" : err.message);
    dump->served = asked - 1;
    spool_ring(&dump->served);
    free(status);
}

static void work(void *watch, struct collector *collector)
{
    look_for_hang(watch, collector);
    dump_after_incident(watch, collector);
    serve_dump(watch, collector);
}

static void start(void *state, const struct job_options *options)
{
    struct watchdog *watch = state;
    watch->timeout_ns = options->hang_timeout_ns;
    watch->kills = options->kills_on_hang;
}

static void release(void *state)
{
    struct watchdog *watch = state;
    if (watch->has_view)
        view_close(&watch->view);
    rtl_map_free(&watch->heads);
}

const struct sink sink_watchdog = {sizeof(struct watchdog), start, look_for_faults, work,
                                   .release = release};
