/* Follows a job's processes and how far each block has been read, and writes the totals. */
#include "collector/sinks/meter/meter.h"

#include "collector/decoder/decoder.h"
#include "collector/job/tally.h"
#include "collector/sinks/live/names.h"
#include "spool/system.h"

#include <inttypes.h>
#include <sys/random.h>

#define INTERVAL_NS (40 * SPOOL_MS)
#define NO_BLOCK UINT32_MAX

enum { MOST_QUEUES = 4096 };

static bool compile(const char *text, struct rtl_pattern **pattern)
{
    return !text || !*text || rtl_pattern_compile(text, pattern, &(struct rtl_error){0});
}

static void close_files(struct meter *meter)
{
    if (meter->fd >= 0)
        close(meter->fd);
    if (meter->names_file)
        fclose(meter->names_file);
}

void meter_open_files(struct meter *meter, const char *folder)
{
    close_files(meter);
    meter->fd = metrics_open(folder, true);
    meter->names_file = names_open_to_add(folder);
    for (rtl_str id = 0; id < rtl_strtab_limit(&meter->names->strings); id++)
        names_add(meter->names_file, NAME_OF_TOTAL(id),
                  id ? rtl_trace_text(meter->names, id) : "(other kernels)");
}

struct meter *meter_create(const struct job_folder *folder, const struct labels *labels,
                           const struct meter_limits *limits)
{
    struct meter *meter = calloc(1, sizeof *meter);
    uint32_t run;
    if (!meter)
        return NULL;
    struct job_metrics *job = &meter->metrics.job;
    meter->fd = -1;
    meter->naming = folder->job->filters.naming;
    meter->limits = *limits;
    bool ok =
        (meter->names = rtl_trace_create("")) && compile(limits->step_marker, &meter->step_marker);
    for (int kind = 0; kind < TRIGGER_KINDS; kind++)
        ok = ok && compile(limits->patterns[kind], &meter->patterns[kind]);
    if (!ok) {
        meter_destroy(meter);
        return NULL;
    }
    if (getrandom(&run, sizeof run, GRND_NONBLOCK) != sizeof run)
        run = (uint32_t)spool_now();
    snprintf(job->run, sizeof job->run, "%08" PRIx32, run);
    memcpy(job->command, folder->job->command, sizeof job->command - 1);
    job->labels = *labels;
    job->pid = getpid();
    job->trigger_kinds = (uint8_t)limits->kinds;
    meter_open_files(meter, folder->path);
    meter->unknown = meter_name_kernel(meter, SPOOL_UNKNOWN_KERNEL);
    meter->batch = meter_name_kernel(meter, NAME_OF_A_BATCH);
    meter->batch.is_watched = false;
    return meter;
}

/* NULL when out of memory. */
static struct meter_process *process_of(struct meter *meter, const struct spool *spool)
{
    struct meter_process *process = meter->processes;
    while (process && strcmp(process->file, spool->name) != 0)
        process = process->next;
    if (!process && (process = calloc(1, sizeof *process))) {
        const struct spool_header *header = spool->header;
        memcpy(process->file, spool->name, sizeof process->file);
        process->spool = spool;
        process->id = header->process_id;
        process->pid = header->pid;
        process->step_number = process->last_gpu = -1;
        process->steps.rounds.is_sampling = true;
        process->rank = meter_rank_of(meter, header->rank);
        process->rank->processes++;
        process->next = meter->processes;
        meter->processes = process;
        labels_learn_job(&meter->metrics.job.labels, header);
    }
    return process && RTL_EXTEND(&process->cursors, spool->block_count) ? process : NULL;
}

static void count_losses(struct meter *meter, struct meter_process *process)
{
    const struct spool_header *header = process->spool->header;
    process->was_interrupted = false;
    for (int cause = 0; cause < SPOOL_LOST_DISK_FULL; cause++) {
        uint64_t lost = 0;
        for (int event = 0; event < SPOOL_EVENT_COUNT; event++)
            lost += event == SPOOL_SAMPLE ? 0 : header->lost[event][cause]; /* they break no step */
        /* A copy counts as unfinished for as long as it is in flight. */
        if (lost <= process->lost[cause] ||
            (cause == SPOOL_LOST_UNFINISHED && !process->spool->over))
            continue;
        meter->metrics.job.lost[cause] += lost - process->lost[cause];
        process->lost[cause] = lost;
        process->was_interrupted |= cause == SPOOL_LOST_PAUSED || cause == SPOOL_LOST_SPOOL_FULL;
        process->lacks_calls |= header->lost[SPOOL_CALL][cause] > 0;
    }
    process->rank->faults += !process->has_fault && header->fault.state;
    process->has_fault |= header->fault.state != SPOOL_NO_FAULT;
}

static int in_reading_order(const void *left, const void *right)
{
    const struct meter_block *a = left, *b = right;
    return a->kind != b->kind ? RTL_ORDER(b->kind, a->kind) : RTL_ORDER(a->first_id, b->first_id);
}

/* Definitions, then events, then kernels: each needs those before it. */
static void list_unread(struct meter *meter, struct meter_process *process)
{
    const struct spool *spool = process->spool;
    meter->unread.count = 0;
    for (uint32_t i = 0; i < RTL_MIN(spool->block_count, process->cursors.count); i++) {
        const struct spool_block *block = spool_block_at(spool->header, i);
        struct meter_cursor *cursor = &process->cursors.items[i];
        if (spool_state(spool, i) < SPOOL_OPEN)
            continue;
        if (cursor->first_id != block->first_id)
            *cursor = (struct meter_cursor){block->first_id, 0};
        if (cursor->at < decoder_used_bytes(block) &&
            !RTL_PUSH(&meter->unread, (struct meter_block){block->first_id, block->kind, i}))
            break;
    }
    RTL_SORT(&meter->unread, in_reading_order);
}

/* With a block that is `ready` to be freed, later kernels wait, so that it stays in the cache.
 * Any other kernel waits unless all that it needs is surely listed.
 */
static void read_process(struct meter *meter, struct meter_process *process, uint32_t ready)
{
    const struct spool *spool = process->spool;
    const int64_t listed_ns = spool_now();
    list_unread(meter, process);
    for (size_t i = 0; i < meter->unread.count; i++) {
        const struct meter_block unread = meter->unread.items[i];
        const struct spool_block *block = spool_block_at(spool->header, unread.index);
        uint32_t *at = &process->cursors.items[unread.index].at;
        if (unread.kind == SPOOL_BLOCK_DEFINITIONS)
            meter_read_definitions(meter, process, block, at);
        else if (unread.kind == SPOOL_BLOCK_EVENTS)
            meter_read_events(meter, process, block, at);
        else if (spool->over || ready == NO_BLOCK ||
                 unread.first_id <= process->cursors.items[ready].first_id)
            meter_read_kernels(meter, process, block, at,
                               spool->over || unread.index == ready ? INT64_MAX : listed_ns);
    }
}

/* The first unfinished kernel of a queue is taken to be running. */
static void note_flights(struct meter *meter, struct meter_process *process, int64_t now_ns)
{
    process->unread_ns = now_ns - METER_LATENESS_NS;
    if (process->queue_ends.count > MOST_QUEUES) { /* most of which are gone */
        rtl_map_free(&process->queue_ends);
        process->queue_ends = (struct rtl_map){0};
    }
    for (size_t i = 0; i < meter->unread.count; i++) {
        const struct meter_block unread = meter->unread.items[i];
        const struct spool_block *block = spool_block_at(process->spool->header, unread.index);
        const struct spool_kernel *records = (const struct spool_kernel *)block->data;
        const size_t at = process->cursors.items[unread.index].at / sizeof *records,
                     count = decoder_used_bytes(block) / sizeof *records;
        const struct meter_lane *lane = unread.kind == SPOOL_BLOCK_KERNELS && at < count
                                            ? meter_lane_of(meter, process, block->gpu)
                                            : NULL;
        if (!lane)
            continue;
        struct meter_gpu *gpu = &meter->gpus[lane->totals->gpu];
        const int64_t launch_ns = RTL_MAX(records[at].origin.time_ns, 0);
        const int64_t free_ns = (int64_t)rtl_map_get(&process->queue_ends, meter_queue_of(block));
        process->unread_ns = RTL_MIN(process->unread_ns, launch_ns);
        gpu->unread_ns = RTL_MIN(gpu->unread_ns, launch_ns);
        if (records[at].state != SPOOL_IN_FLIGHT)
            continue;
        const int64_t age_ns = RTL_MAX(now_ns - RTL_MAX(launch_ns, free_ns), 0);
        lane->totals->in_flight += count - at;
        lane->totals->oldest_ns = RTL_MAX(lane->totals->oldest_ns, age_ns);
    }
}

/* A step that a pause lies in would look slow. */
static void drop_interrupted_steps(struct meter_process *process)
{
    if (!process->was_interrupted)
        return;
    process->steps.ended.count = 0;
    steps_interrupt(&process->steps);
}

static void end_process(struct meter *meter, struct meter_process *process)
{
    process->has_ended = true;
    process->rank->processes--;
    process->rank->has_crashed = !process->spool->header->left;
    process->open_call = NULL;
    drop_interrupted_steps(process);
    steps_end_all(&process->steps);
    meter_take_steps(meter, process);
    for (size_t gpu = 0; gpu < process->lanes.count; gpu++) {
        if (process->lanes.items[gpu].totals)
            process->lanes.items[gpu].totals->memory_bytes -=
                process->lanes.items[gpu].memory_bytes;
        if (meter->gpus[gpu].user == process)
            meter->gpus[gpu].user = NULL;
    }
}

static void catch_up(struct meter *meter, struct meter_process *process, uint32_t ready)
{
    if (process->has_ended)
        return;
    read_process(meter, process, ready);
    if (process->spool->over) {
        count_losses(meter, process);
        end_process(meter, process);
    }
}

void meter_finish_block(struct meter *meter, const struct spool *spool, uint32_t index)
{
    struct meter_process *process = process_of(meter, spool);
    const struct spool_block *block = spool_block_at(spool->header, index);
    if (!process)
        return;
    const struct meter_cursor cursor = process->cursors.items[index];
    if (spool->over || cursor.first_id != block->first_id || cursor.at < decoder_used_bytes(block))
        catch_up(meter, process, index);
    if (process->open_call_block == block)
        process->open_call = NULL;
}

const struct collective_call *meter_open_call(const struct meter_process *process)
{
    return process->open_call && !process->open_call->end_ns ? &process->last_call : NULL;
}

static void free_process(struct meter_process *process)
{
    void *lists[] = {process->cursors.items, process->lanes.items, process->flops.items,
                     process->groups.items};
    for (size_t i = 0; i < RTL_COUNT(lists); i++)
        free(lists[i]);
    rtl_map_free(&process->symbols);
    rtl_map_free(&process->queue_ends);
    steps_free(&process->steps);
    free(process);
}

static void forget_removed(struct meter *meter, const struct spools *spools)
{
    for (struct meter_process **link = &meter->processes, *process; (process = *link);) {
        const struct spool *spool = spools->first;
        while (spool && strcmp(spool->name, process->file) != 0)
            spool = spool->next;
        if (spool || (meter->end_wanted && process->window.begin_ns)) {
            link = &process->next;
            continue;
        }
        *link = process->next;
        free_process(process);
    }
}

static uint64_t resident_bytes(void)
{
    char text[128] = "", *next = text;
    const int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    uint64_t pages[3] = {0}; /* all, resident, and of those the files' */
    for (size_t i = read(fd, text, sizeof text - 1) > 0 ? 0 : 3; i < 3; i++)
        pages[i] = strtoull(next, &next, 10);
    close(fd);
    return (pages[1] - pages[2]) * (uint64_t)getpagesize();
}

static void write_totals(struct meter *meter, const struct spool_job *shared, int64_t now_ns)
{
    struct job_metrics *job = &meter->metrics.job;
    struct timespec cpu;
    uint64_t dropped = 0;
    for (struct lane_metrics *lane = meter->metrics.lanes;
         lane < meter->metrics.lanes + job->lane_count; lane++)
        lane->running_ns =
            RTL_MAX(RTL_MIN(lane->oldest_ns, now_ns - busy_until(&meter->gpus[lane->gpu].busy)), 0);
    for (int event = 0; event < SPOOL_EVENT_COUNT; event++)
        dropped += tally_sum(&shared->dropped)->events[event];
    job->lost[SPOOL_LOST_DISK_FULL] = dropped;
    if (now_ns / SPOOL_SECOND != job->time_ns / SPOOL_SECOND)
        job->collector_bytes = resident_bytes();
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    job->collector_cpu_ns = (uint64_t)(cpu.tv_sec * SPOOL_SECOND + cpu.tv_nsec);
    job->buffer_bytes = shared->reserved_bytes + meter->recorder_bytes;
    job->time_ns = now_ns;
    metrics_write(meter->fd, &meter->metrics);
}

void meter_read(struct meter *meter, const struct spools *spools, bool now)
{
    const int64_t now_ns = spool_now();
    struct metrics *metrics = &meter->metrics;
    for (const struct spool *spool = spools->first; spool; spool = spool->next)
        now |= spool->over;
    if (!now && now_ns - metrics->job.time_ns < INTERVAL_NS)
        return;
    forget_removed(meter, spools);
    metrics->job.is_paused = spools->folder->job->stopped;
    for (size_t i = 0; i < metrics->job.lane_count; i++) {
        metrics->lanes[i].in_flight = 0;
        metrics->lanes[i].oldest_ns = 0;
        meter->gpus[metrics->lanes[i].gpu].unread_ns = INT64_MAX;
    }
    for (const struct spool *spool = spools->first; spool; spool = spool->next) {
        struct meter_process *process = process_of(meter, spool);
        if (process)
            catch_up(meter, process, NO_BLOCK);
        if (!process || process->has_ended)
            continue;
        count_losses(meter, process);
        note_flights(meter, process, now_ns);
        steps_search(&process->steps, meter->names, now_ns);
    }
    meter_watch_idleness(meter, now_ns);
    for (struct meter_process *process = meter->processes; process; process = process->next) {
        drop_interrupted_steps(process);
        steps_end_up_to(&process->steps, process->unread_ns);
        meter_take_steps(meter, process);
    }
    write_totals(meter, spools->folder->job, now_ns);
}

void meter_destroy(struct meter *meter)
{
    if (!meter)
        return;
    meter->metrics.job.has_ended = true;
    metrics_write(meter->fd, &meter->metrics);
    close_files(meter);
    for (struct meter_process *process; (process = meter->processes); free_process(process))
        meter->processes = process->next;
    for (size_t gpu = 0; gpu < SPOOL_MAX_GPUS; gpu++)
        busy_free(&meter->gpus[gpu].busy);
    for (int kind = 0; kind < TRIGGER_KINDS; kind++)
        rtl_pattern_destroy(meter->patterns[kind]);
    rtl_pattern_destroy(meter->step_marker);
    rtl_trace_destroy(meter->names);
    free(meter->unread.items);
    free(meter);
}
