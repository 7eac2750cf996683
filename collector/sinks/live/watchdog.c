/* Watches a running job for hangs, faults and crashes, and serves requests for a dump. */
#include "base/map.h"
#include "collector/sinks/hosts/inquiry.h"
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
    bool kills, has_killed;
    const char *shared_folder; /* or NULL */
    bool dumps_crashes;
    struct inquiry inquiry;
    enum { ELSEWHERE, IN_QUEUE, IN_CALL } symptom; /* of the hang that it is about */
    int64_t looked_ns;
    struct rtl_map heads; /* each queue's oldest kernel in flight, to when that was first seen */
    const char *dump_due; /* the kind of incident, for a flight recorder */
    unsigned dumps;
};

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

/* Of the fault of `process`; or else of all that is in flight, after two texts. The caller frees
 * it. */
static char *describe(struct collector *collector, const char *heading, const char *verdict,
                      const struct view_process *process)
{
    const struct range_finder finder = {find_range, &collector->drain};
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        return NULL;
    fprintf(file, "%s%s", heading, verdict ? verdict : "");
    if (process)
        incident_print_fault(file, &collector->view, process, &finder);
    else
        incident_print_flights(file, &collector->view, &finder);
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
    if (job_goes_on || collector->folder.job->is_metrics_only)
        watch->dump_due = kind;
    free(text);
}

/* A service is stopped by a signal too, so under --metrics-only that must be asked for. */
static void note_crash(struct watchdog *watch, struct collector *collector, bool others_record)
{
    const bool is_wanted =
        collector->folder.job->is_metrics_only ? watch->dumps_crashes : others_record;
    if (watch->dumps_crashes)
        collector->meter->metrics.job.triggers[TRIGGER_CRASH]++;
    if (is_wanted && !watch->dump_due && !watch->has_killed)
        watch->dump_due = "crash";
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
            if (spool->over && !header->left && !collector->has_cut_off)
                note_crash(watch, collector, others_record);
            continue;
        }
        const struct view *view = collector_view(collector);
        for (size_t i = 0; view && i < view->processes.count; i++)
            if (strcmp(view->processes.items[i].file, spool->name) == 0)
                report(watch, collector, "fault", header->fault.time_ns,
                       describe(collector, "", NULL, &view->processes.items[i]), others_record);
        spool->end_is_reported = true;
    }
}

/* Something counts as stuck only if we have seen it so for that long, in a process that runs. */
static bool is_stuck(const struct watchdog *watch, struct rtl_map *heads, uint64_t key,
                     int64_t alive_ns, int64_t now_ns)
{
    uint64_t seen_ns = rtl_map_get(&watch->heads, key);
    /* A stopped process notes no ends. */
    if (!seen_ns || (seen_ns != REPORTED && now_ns - alive_ns > SPOOL_SECOND))
        seen_ns = (uint64_t)now_ns;
    rtl_map_put(heads, key, seen_ns);
    return seen_ns != REPORTED && alive_ns - (int64_t)seen_ns >= watch->timeout_ns;
}

static bool finds_new_hang(struct watchdog *watch, struct collector *collector, int64_t now_ns)
{
    const struct view *view = collector_view(collector);
    struct view_queues queues = {0};
    struct rtl_map heads = {0};
    bool in_queue = false, in_call = false;
    if (view)
        view_add_queues(view, &queues);
    for (size_t i = 0; i < queues.count; i++) {
        const struct view_queue *queue = &queues.items[i];
        if (queue->in_flight && queue->process->lives)
            in_queue |= is_stuck(watch, &heads, queue->flights[0].id,
                                 queue->process->header->alive_ns, now_ns);
    }
    /* RCCL connects to the other ranks within the first call that needs them. */
    for (const struct meter_process *each = collector->meter->processes; each; each = each->next)
        if (meter_open_call(each))
            in_call |= is_stuck(watch, &heads, ~(uint64_t)each->last_call_ns,
                                each->spool->header->alive_ns, now_ns);
    rtl_map_free(&watch->heads);
    watch->heads = heads;
    free(queues.items);
    if (!watch->inquiry.is_open)
        watch->symptom = in_queue ? IN_QUEUE : in_call ? IN_CALL : ELSEWHERE;
    return in_queue || in_call;
}

static void kill_job(const struct collector *collector)
{
    const struct view *view = &collector->view;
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

static void report_hang(struct watchdog *watch, struct collector *collector, const char *verdict)
{
    static const char *const symptoms[] = {"another host of the job has been stuck",
                                           "a queue has finished no kernel",
                                           "a call of RCCL has not returned"};
    char heading[160];
    rtl_cell_buffer timeout;
    for (size_t i = 0; i < watch->heads.capacity; i++)
        watch->heads.slots[i].value = watch->heads.slots[i].key ? REPORTED : 0;
    snprintf(heading, sizeof heading, "GPU hang: %s for %s\n", symptoms[watch->symptom],
             rtl_format_duration((double)watch->timeout_ns, timeout));
    collector->meter->metrics.job.hangs++;
    if (collector_view(collector))
        report(watch, collector, "hang", spool_now(), describe(collector, heading, verdict, NULL),
               !watch->kills);
    store_commit(&collector->drain.store, &collector->drain.trouble);
    watch->has_killed = watch->kills;
    if (watch->kills)
        kill_job(collector);
}

static void look_for_hang(struct watchdog *watch, struct collector *collector)
{
    const int64_t now_ns = spool_now();
    if (!watch->timeout_ns || watch->has_killed || now_ns - watch->looked_ns < LOOK_INTERVAL_NS)
        return;
    watch->looked_ns = now_ns;
    char *verdict = inquiry_follow(&watch->inquiry, collector, watch->shared_folder,
                                   finds_new_hang(watch, collector, now_ns));
    if (verdict)
        report_hang(watch, collector, verdict);
    free(verdict);
}

/* A job that goes on would push the incident out. One that ends writes its trace, if any. */
static void dump_after_incident(void *state, struct collector *collector)
{
    struct watchdog *watch = state;
    const char *kind = watch->dump_due;
    char path[DUMP_NAME_BYTES];
    struct rtl_error err;
    watch->dump_due = NULL;
    if (!kind || !collector->drain.recorder.job || watch->dumps == MOST_DUMPS)
        return;
    watch->dumps++;
    if (collector->folder.job->is_metrics_only && collector->meter)
        dumps_name(collector->output, kind, &collector->meter->metrics, path);
    else
        claim_name_beside(collector->output, kind, path, sizeof path);
    if (!snapshot_write(collector, path, NULL, NULL, &err)) {
        collector->say("%s", err.message);
        return;
    }
    collector->say("wrote %s, with the time before the %s", path, kind);
    dumps_announce(&collector->dumps, path, collector->say);
}

static void serve_dump(struct collector *collector)
{
    struct spool_dump *dump = &collector->folder.job->dump;
    const uint32_t asked = dump->asked;
    char path[sizeof dump->path];
    struct rtl_error err;
    if (asked == dump->served)
        return;
    snprintf(path, sizeof path, "%.*s", (int)sizeof path - 1, dump->path);
    char *verdict = inquiry_of_this_host(collector, MEMBER_WORK),
         *status =
             verdict ? describe(collector, "At the time of this dump:\n", verdict, NULL) : NULL;
    const bool ok = snapshot_write(collector, path, "status",
                                   status && strstr(status, "\nIn flight:") ? status : NULL, &err);
    snprintf(dump->failure, sizeof dump->failure, "%s", ok ? "" : err.message);
    dump->served = asked - 1;
    spool_ring(&dump->served);
    free(verdict);
    free(status);
}

static void work(void *watch, struct collector *collector)
{
    look_for_hang(watch, collector);
    dump_after_incident(watch, collector);
    serve_dump(collector);
}

static void start(void *state, const struct job_options *options)
{
    struct watchdog *watch = state;
    watch->timeout_ns = options->hang_timeout_ns;
    watch->kills = options->kills_on_hang;
    watch->shared_folder = options->shared_folder;
    watch->dumps_crashes = options->limits.kinds >> TRIGGER_CRASH & 1;
}

static void release(void *state)
{
    struct watchdog *watch = state;
    rtl_map_free(&watch->heads);
}

const struct sink sink_watchdog = {
    sizeof(struct watchdog), start, look_for_faults, work, dump_after_incident, .release = release};
