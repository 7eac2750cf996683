/*
 * A job's running totals, and the file in its folder through which other processes read them.
 * The file has two copies, so a reader takes no lock and never holds the collector up.
 */
#ifndef RTL_COLLECTOR_SINKS_METER_METRICS_H
#define RTL_COLLECTOR_SINKS_METER_METRICS_H

#include "base/array.h"
#include "collector/job/labels.h"
#include "spool/layout.h"

enum {
    METRICS_MOST_RANKS = 128, /* further ones count as processes with no rank */
    METRICS_MOST_LANES = METRICS_MOST_RANKS + SPOOL_MAX_GPUS,
    METRICS_MOST_KERNELS = 4096, /* further names count as one */
    METRICS_CATEGORIES = 24,
    METRICS_MOST_BOUNDS = 16,
    METRICS_DIRECTIONS = 4, /* in the order of hipMemcpyKind */
};

/* A value counts under the first bound that it does not exceed, or else after the last. */
struct histogram {
    uint64_t counts[METRICS_MOST_BOUNDS + 1], sum;
};

/* Each ends with 0. */
extern const uint64_t metrics_step_bounds_ns[], metrics_collective_bounds_ns[],
    metrics_collective_bounds_bytes[];

void histogram_add(struct histogram *histogram, const uint64_t *bounds, uint64_t value);

/* A lane is one rank's work on one GPU. It outlasts the rank's processes. */
struct lane_metrics {
    int32_t rank, gpu;
    uint32_t domains; /* that its processes record */
    uint64_t kernels, busy_ns, category_ns[METRICS_CATEGORIES];
    struct histogram collective_ns;
    double gemm_flops;
    uint64_t copies[METRICS_DIRECTIONS], copy_bytes[METRICS_DIRECTIONS];
    /* Of the moment. */
    int64_t memory_bytes, oldest_ns;
    int64_t running_ns; /* of the kernels in flight, which `busy_ns` has yet to count */
    uint64_t in_flight;
};

struct rank_metrics {
    int32_t rank;
    uint32_t has_crashed; /* its last process to end */
    uint64_t processes, faults;
    struct histogram step_ns, collective_bytes;
};

struct kernel_metrics {
    uint64_t calls, ns;
};

enum trigger_kind {
    TRIGGER_STEP,
    TRIGGER_IDLE,
    TRIGGER_KERNEL,
    TRIGGER_COLLECTIVE,
    TRIGGER_MARKER,
    TRIGGER_CRASH,
    TRIGGER_KINDS
};

extern const char *const trigger_names[TRIGGER_KINDS];

struct job_metrics {
    int64_t time_ns;
    struct labels labels;
    char run[16], command[256], categories[METRICS_CATEGORIES][24];
    int32_t pid;
    uint8_t has_ended, is_paused, watches_hangs, trigger_kinds;
    uint64_t hangs, dumps, triggers[TRIGGER_KINDS], lost[SPOOL_LOSS_COUNT];
    uint64_t collector_cpu_ns, collector_bytes, buffer_bytes;
    uint32_t rank_count, lane_count, kernel_count;
};

/* A kernel's name is in the job's file of names, as NAME_OF_TOTAL of its index. */
struct metrics {
    struct job_metrics job;
    struct rank_metrics ranks[METRICS_MOST_RANKS + 1];
    struct lane_metrics lanes[METRICS_MOST_LANES];
    struct kernel_metrics kernels[METRICS_MOST_KERNELS];
};

/* A descriptor, or -1. It can still be read when the job has ended. */
int metrics_open(const char *folder, bool to_write);
bool metrics_write(int fd, const struct metrics *metrics);
/* False if none has been written yet, or they are of another release. */
bool metrics_read(int fd, struct metrics *metrics);

#endif
