/*
 * Keeps a job's exact totals in every mode. It reads each record once, as soon as it is whole, also
 * from blocks that are still open; and it tells the triggers what went over their limits.
 */
#ifndef RTL_COLLECTOR_SINKS_METER_METER_H
#define RTL_COLLECTOR_SINKS_METER_METER_H

#include "collector/job/spools.h"
#include "collector/sinks/meter/busy.h"
#include "collector/sinks/meter/collectives.h"
#include "collector/sinks/meter/metrics.h"
#include "collector/sinks/meter/steps.h"

#include <stdio.h>

/* How long after its time a launch or a copy may still come on record. */
#define METER_LATENESS_NS INT64_C(50000000)

enum { METER_PATTERN_BYTES = 1024 };

/* Zeros set none. */
struct meter_limits {
    unsigned kinds; /* a bit for each enum trigger_kind */
    double step_factor;
    int64_t ns[TRIGGER_KINDS];
    char patterns[TRIGGER_KINDS][METER_PATTERN_BYTES];
    const char *step_marker; /* borrowed */
};

struct meter_alert {
    enum trigger_kind kind;
    uint64_t process_id;
    int32_t pid, rank, gpu;
    struct rtl_interval time;
    bool goes_on; /* the GPU is still idle */
    char name[200];
    int64_t host_step, usual_ns; /* of its process at the time */
    bool has_step, has_usual;    /* the step that it fell in has ended; there is one to compare */
    struct live_step step, usual;
};

/* How far one block of a spool has been read. */
struct meter_cursor {
    uint64_t first_id;
    uint32_t at; /* bytes */
};

/* What a symbol's id stands for. It fits a map's value, and is never all zeros. */
struct meter_symbol {
    rtl_str name; /* its index among the totals; 0 for the others */
    uint8_t category;
    bool is_collective, is_watched, is_known;
};

struct meter_lane {
    struct lane_metrics *totals;
    int64_t memory_bytes, memory_ns;
};

/* The steps that a capture wants, on the host's clock. */
struct meter_window {
    int64_t begin_ns, end_ns; /* or 0, so far */
    bool has_ended;           /* on the GPU too */
};

struct meter_process {
    struct meter_process *next;
    const struct spool *spool; /* until it has ended */
    char file[sizeof((struct spool *)0)->name];
    uint64_t id;
    int32_t pid;
    struct rank_metrics *rank;
    RTL_ARRAY(struct meter_cursor) cursors; /* by block */
    RTL_ARRAY(struct meter_lane) lanes;     /* by GPU */
    struct rtl_map symbols;
    RTL_ARRAY(double) flops; /* by site */
    uint64_t lost[SPOOL_LOSS_COUNT];
    bool has_fault, has_ended, lacks_calls, was_interrupted;
    int32_t last_gpu, last_tid;
    struct rtl_map queue_ends; /* by GPU and queue: when its latest kernel ended */
    int64_t unread_ns;         /* the earliest launch that has yet to be counted */

    struct steps steps;
    int64_t step_number, usual_ns;
    struct meter_window window;
    struct collective_groups groups;
    const struct spool_span *open_call; /* its latest of RCCL, while that has not returned */
    const struct spool_block *open_call_block;
    struct collective_call last_call;
    int64_t last_call_ns;
};

struct meter_gpu {
    struct busy busy;
    int64_t searched_ns, unread_ns; /* for idle time */
    struct meter_process *user;     /* the latest, while it lives */
};

struct meter_block {
    uint64_t first_id;
    uint32_t kind, index;
};

struct meter {
    struct metrics metrics;
    struct meter_process *processes;
    struct meter_gpu gpus[SPOOL_MAX_GPUS];
    struct meter_limits limits;
    struct rtl_pattern *patterns[TRIGGER_KINDS], *step_marker;
    struct rtl_trace *names; /* which has nothing but the kernels' */
    enum spool_naming naming;
    struct meter_symbol batch, unknown;
    RTL_ARRAY(struct meter_block) unread;
    FILE *names_file;
    int fd;
    uint64_t recorder_bytes;

    bool has_alert; /* until a trigger has dealt with it; others are only counted meanwhile */
    struct meter_alert alert;
    int64_t first_wanted, end_wanted; /* steps, for a capture */
};

/* NULL when out of memory. */
struct meter *meter_create(const struct job_folder *folder, const struct labels *labels,
                           const struct meter_limits *limits);
/* Again, after one was deleted or replaced. */
void meter_open_files(struct meter *meter, const char *folder);
/* Writes the totals a last time. Accepts NULL. */
void meter_destroy(struct meter *meter);

/* Counts all that is new, now and then or else `now`, and writes the totals. */
void meter_read(struct meter *meter, const struct spools *spools, bool now);
/* Counts the rest of a block that is about to be freed. */
void meter_finish_block(struct meter *meter, const struct spool *spool, uint32_t index);

/* The call of RCCL that the process is in, or NULL. */
const struct collective_call *meter_open_call(const struct meter_process *process);

/* For the files that read each kind of block. */

static inline uint64_t meter_queue_of(const struct spool_block *block)
{
    return rtl_map_pair((uint32_t)block->gpu, (uint32_t)block->queue);
}

#define METER_LARGEST (INT64_C(1) << 52) /* time or size, so that no sum overflows */

static inline bool meter_is_sound(struct rtl_interval time)
{
    return time.start > 0 && time.end >= time.start && time.end - time.start < METER_LARGEST;
}

static inline double meter_flops_at(const struct meter_process *process, uint32_t site)
{
    return site < process->flops.count ? process->flops.items[site] : 0;
}

struct rank_metrics *meter_rank_of(struct meter *meter, int32_t number);
/* NULL when out of memory, or for a GPU that cannot be. */
struct meter_lane *meter_lane_of(struct meter *meter, struct meter_process *process, int32_t gpu);
/* Counts it. NULL if an earlier one is still being dealt with. */
struct meter_alert *meter_raise(struct meter *meter, const struct meter_process *process,
                                enum trigger_kind kind, struct rtl_interval time);
void meter_take_steps(struct meter *meter, struct meter_process *process);
void meter_watch_idleness(struct meter *meter, int64_t now_ns);

struct meter_symbol meter_name_kernel(struct meter *meter, const char *name);
void meter_read_definitions(struct meter *meter, struct meter_process *process,
                            const struct spool_block *block, uint32_t *at);
void meter_read_events(struct meter *meter, struct meter_process *process,
                       const struct spool_block *block, uint32_t *at);
/* Up to the first that is in flight or was launched after `until_ns`; INT64_MAX takes all. */
void meter_read_kernels(struct meter *meter, struct meter_process *process,
                        const struct spool_block *block, uint32_t *at, int64_t until_ns);

#endif
