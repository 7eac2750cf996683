/* Every metric. What a job does not record has no series, and so is never taken for zero. */
#include "metrics/families.h"

#include "spool/domains.h"
#include "spool/system.h"
#include "text/shorten.h"

enum { NAME_WIDTH = 120 };

struct source {
    struct series *series;
    const struct metered_job *job;
    const struct job_metrics *totals;
    const struct rank_metrics *rank;
    const struct lane_metrics *lane;
    const struct kernel_metrics *kernel;
    const char *kernel_name;
};

static struct series_label label(const char *name, const char *value)
{
    return (struct series_label){name, value};
}

static void job_info(const struct source *of)
{
    char pid[16];
    snprintf(pid, sizeof pid, "%d", of->totals->pid);
    series_info(of->series,
                (const struct series_label[]){
                    {"pid", pid}, {"command", of->totals->command}, {"version", RTL_VERSION}, {0}});
}

static void recording(const struct source *of)
{
    series_count(of->series, SERIES_PLAIN, !of->totals->is_paused);
}

static void hangs(const struct source *of)
{
    if (of->totals->watches_hangs)
        series_count(of->series, SERIES_PLAIN, of->totals->hangs);
}

static void triggers(const struct source *of)
{
    for (int kind = 0; kind < TRIGGER_KINDS; kind++)
        if (of->totals->trigger_kinds >> kind & 1)
            series_count(of->series, label("trigger", trigger_names[kind]),
                         of->totals->triggers[kind]);
}

static void losses(const struct source *of)
{
    static const char *const causes[] = {
        [SPOOL_LOST_OWN_SIGNAL] = "mode",       [SPOOL_LOST_PAUSED] = "paused",
        [SPOOL_LOST_FILTERED] = "filter",       [SPOOL_LOST_POOL] = "pool",
        [SPOOL_LOST_SPOOL_FULL] = "spool",      [SPOOL_LOST_UNFINISHED] = "unfinished",
        [SPOOL_LOST_BAD_STAMPS] = "bad_stamps", [SPOOL_LOST_SHARED_SIGNAL] = "shared_signal",
        [SPOOL_LOST_DISK_FULL] = "disk"};
    for (size_t cause = 0; cause < RTL_COUNT(causes); cause++)
        if (causes[cause])
            series_count(of->series, label("cause", causes[cause]), of->totals->lost[cause]);
}

static void lag(const struct source *of)
{
    series_seconds(of->series, SERIES_PLAIN,
                   (uint64_t)RTL_MAX(spool_now() - of->totals->time_ns, 0));
}

static void kernel_calls(const struct source *of)
{
    series_count(of->series, label("kernel", of->kernel_name), of->kernel->calls);
}

static void kernel_seconds(const struct source *of)
{
    series_seconds(of->series, label("kernel", of->kernel_name), of->kernel->ns);
}

static void steps(const struct source *of)
{
    if (of->rank->step_ns.sum)
        series_histogram(of->series, &of->rank->step_ns, metrics_step_bounds_ns, true);
}

static void collective_sizes(const struct source *of)
{
    if (of->rank->collective_bytes.sum)
        series_histogram(of->series, &of->rank->collective_bytes, metrics_collective_bounds_bytes,
                         false);
}

static void collective_times(const struct source *of)
{
    if (of->lane->collective_ns.sum)
        series_histogram(of->series, &of->lane->collective_ns, metrics_collective_bounds_ns, true);
}

static void categories(const struct source *of)
{
    for (size_t i = 0; i < METRICS_CATEGORIES; i++)
        if (of->lane->category_ns[i])
            series_seconds(of->series, label("category", of->totals->categories[i]),
                           of->lane->category_ns[i]);
}

static void flops(const struct source *of)
{
    series_real(of->series, of->lane->gemm_flops);
}

static void by_direction(const struct source *of, const uint64_t values[METRICS_DIRECTIONS])
{
    static const char *const directions[] = {"host_to_host", "host_to_device", "device_to_host",
                                             "device_to_device"};
    for (size_t i = 0; i < METRICS_DIRECTIONS; i++)
        if (i || of->lane->copies[i])
            series_count(of->series, label("direction", directions[i]), values[i]);
}

static void copies(const struct source *of)
{
    by_direction(of, of->lane->copies);
}

static void copy_bytes(const struct source *of)
{
    by_direction(of, of->lane->copy_bytes);
}

enum scope { OF_JOB, OF_KERNEL, OF_RANK, OF_LANE };

#define COUNTER(name, scope, help) "rtl_" name "_total", "counter", help, scope
#define GAUGE(name, scope, help) "rtl_" name, "gauge", help, scope
#define HISTOGRAM(name, scope, help) "rtl_" name, "histogram", help, scope
#define COUNT(type, field) .offset = offsetof(struct type##_metrics, field)
#define TIME(type, field) COUNT(type, field), .is_time = true

static const struct family {
    const char *name, *type, *help;
    enum scope scope;
    void (*write)(const struct source *source); /* or else it is 64 bits at `offset` */
    size_t offset;
    bool is_time;
    unsigned needs, lacks; /* domains of a lane */
} families[] = {
    {GAUGE("job_info", OF_JOB, "A traced job that runs. pid is that of its collector."),
     .write = job_info},
    {GAUGE("recording", OF_JOB, "1, or 0 while the job is paused."), .write = recording},
    {GAUGE("processes", OF_RANK, "Traced processes that run."), COUNT(rank, processes)},
    {COUNTER("kernels", OF_LANE, "Kernels that have finished."), COUNT(lane, kernels),
     .lacks = SPOOL_NO_KERNELS},
    {COUNTER("gpu_busy_seconds", OF_LANE, "Time in which the GPU ran a kernel or a copy."),
     TIME(lane, busy_ns), .lacks = SPOOL_NO_KERNELS},
    {COUNTER("category_seconds", OF_LANE, "Summed time of kernels, by kind."), .write = categories},
    {COUNTER("top_kernel_calls", OF_KERNEL, "Calls of the kernels that have taken the most time."),
     .write = kernel_calls},
    {COUNTER("top_kernel_seconds", OF_KERNEL, "Summed time of those kernels."),
     .write = kernel_seconds},
    {HISTOGRAM("step_duration_seconds", OF_RANK, "Periods of steps on the GPU."), .write = steps},
    {HISTOGRAM("collective_duration_seconds", OF_LANE,
               "Times of kernels that communicate, with their wait for other ranks."),
     .write = collective_times},
    {HISTOGRAM("collective_size_bytes", OF_RANK, "Sizes of RCCL's calls."),
     .write = collective_sizes},
    {COUNTER("gemm_flops", OF_LANE, "2 M N K for each product by rocBLAS, hipBLAS or hipBLASLt."),
     .write = flops, .needs = SPOOL_SHAPES},
    {COUNTER("copies", OF_LANE, "Copies that have finished, less those done by kernels."),
     .write = copies, .needs = SPOOL_MEMORY_COPY},
    {COUNTER("copy_bytes", OF_LANE, "Bytes of those copies."), .write = copy_bytes,
     .needs = SPOOL_MEMORY_COPY},
    {GAUGE("memory_allocated_bytes", OF_LANE, "GPU memory that the processes hold."),
     COUNT(lane, memory_bytes), .needs = SPOOL_ALLOCATION},
    {GAUGE("kernels_in_flight", OF_LANE, "Kernels that are launched and have not finished."),
     COUNT(lane, in_flight), .lacks = SPOOL_NO_KERNELS},
    {GAUGE("oldest_kernel_age_seconds", OF_LANE,
           "How long the oldest of them has been first in its queue."),
     TIME(lane, oldest_ns), .lacks = SPOOL_NO_KERNELS},
    {COUNTER("hangs", OF_JOB, "Hangs that --hang-timeout has reported."), .write = hangs},
    {COUNTER("faults", OF_RANK, "Processes that had a GPU memory fault or queue error."),
     COUNT(rank, faults)},
    {COUNTER("triggers", OF_JOB, "Times that a condition of --dump-on was met."),
     .write = triggers},
    {COUNTER("dumps", OF_JOB, "Dumps that triggers, hangs, faults and crashes have left."),
     COUNT(job, dumps)},
    {COUNTER("lost_events", OF_JOB, "Events that rtl did not record."), .write = losses},
    {COUNTER("collector_cpu_seconds", OF_JOB, "CPU time of the job's collector."),
     TIME(job, collector_cpu_ns)},
    {GAUGE("collector_memory_bytes", OF_JOB, "Its private memory."), COUNT(job, collector_bytes)},
    {GAUGE("buffer_bytes", OF_JOB, "Size of the spools and the flight recorder."),
     COUNT(job, buffer_bytes)},
    {GAUGE("collector_lag_seconds", OF_JOB, "Age of these figures."), .write = lag},
};

static void write_one(const struct family *family, const struct source *source, const void *fields)
{
    uint64_t value;
    memcpy(&value, (const char *)fields + family->offset, sizeof value);
    if (family->write)
        family->write(source);
    else
        (family->is_time ? series_seconds : series_count)(source->series, SERIES_PLAIN, value);
}

static int by_time(const void *left, const void *right)
{
    const struct kernel_metrics *a = *(const struct kernel_metrics *const *)left,
                                *b = *(const struct kernel_metrics *const *)right;
    return a->ns != b->ns ? RTL_ORDER(b->ns, a->ns) : RTL_ORDER(a, b);
}

/* A label must not change with the other kernels, so a long name ends in a hash of all of it. */
static const char *label_of_kernel(struct rtl_arena *arena, const char *name)
{
    uint32_t hash = 0;
    const char *shown = name;
    for (const char *at = name; *at; at++)
        hash = hash * 16777619 ^ (unsigned char)*at;
    if (!rtl_shorten_names(arena, &shown, 1, NAME_WIDTH))
        return NULL;
    return strcmp(shown, name) == 0 ? name : rtl_arena_format(arena, "%s #%08x", shown, hash);
}

static void write_kernels(const struct family *family, struct source source, size_t top)
{
    const struct metrics *metrics = &source.job->metrics;
    const struct kernel_metrics *order[METRICS_MOST_KERNELS];
    struct rtl_arena arena = {0};
    struct rtl_strtab written = {0};
    size_t count = 0;
    for (size_t i = 0; i < metrics->job.kernel_count; i++)
        if (metrics->kernels[i].calls)
            order[count++] = &metrics->kernels[i];
    qsort(order, count, sizeof(const struct kernel_metrics *), by_time);
    for (size_t i = 0; i < RTL_MIN(count, top); i++) {
        const char *name =
            names_find(&source.job->names, NAME_OF_TOTAL(order[i] - metrics->kernels));
        const size_t known = rtl_strtab_limit(&written);
        rtl_str id;
        source.kernel = order[i];
        source.kernel_name = name ? label_of_kernel(&arena, name) : NULL;
        /* Prometheus refuses a series that comes twice. */
        if (source.kernel_name &&
            rtl_strtab_intern(&written, source.kernel_name, strlen(source.kernel_name), &id) &&
            id >= known)
            family->write(&source);
    }
    rtl_strtab_free(&written);
    rtl_arena_free(&arena);
}

static void write_job(const struct family *family, struct series *series,
                      const struct metered_job *job, size_t top)
{
    const struct metrics *metrics = &job->metrics;
    struct source source = {series, job, .totals = &metrics->job};
    series->job = job;
    series->rank = series->gpu = -1;
    if (family->scope == OF_JOB)
        write_one(family, &source, &metrics->job);
    if (family->scope == OF_KERNEL)
        write_kernels(family, source, top);
    for (size_t i = 0; family->scope == OF_RANK && i < metrics->job.rank_count; i++) {
        source.rank = &metrics->ranks[i];
        series->rank = source.rank->rank;
        write_one(family, &source, source.rank);
    }
    for (size_t i = 0; family->scope == OF_LANE && i < metrics->job.lane_count; i++) {
        const struct lane_metrics *lane = source.lane = &metrics->lanes[i];
        series->rank = lane->rank;
        series->gpu = lane->gpu;
        if ((lane->domains & family->needs) == family->needs && !(lane->domains & family->lacks))
            write_one(family, &source, lane);
    }
}

void families_write(struct series *series, const struct metered_jobs *jobs, size_t top)
{
    uint64_t running = 0;
    for (size_t i = 0; i < jobs->list.count; i++)
        running += !jobs->list.items[i]->ended_ns;
    *series = (struct series){
        series->file, series->rows, "rtl_jobs", "gauge", "Traced jobs that run on this host.",
        NULL,         -1,           -1};
    series_count(series, SERIES_PLAIN, running);
    for (const struct family *family = families; family < families + RTL_COUNT(families);
         family++) {
        series->name = family->name;
        series->type = family->type;
        series->help = family->help;
        for (size_t i = 0; i < jobs->list.count; i++)
            if (!jobs->list.items[i]->ended_ns || strcmp(family->type, "gauge") != 0)
                write_job(family, series, jobs->list.items[i], top);
    }
}
