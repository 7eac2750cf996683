/*
 * The files that a job's processes share with its collector: one job file, and one spool for each
 * process, in a private folder. Both sides map them, so what is stored survives any kill.
 */
#ifndef RTL_SPOOL_LAYOUT_H
#define RTL_SPOOL_LAYOUT_H

#include "spool/filters.h"

#include <stdatomic.h>
#include <stdint.h>

#define SPOOL_JOB_FILE "job"
#define SPOOL_SUFFIX ".spool"
#define SPOOL_MAGIC UINT64_C(0x6c6f6f70736c7472) /* "rtlspool" */
#define SPOOL_JOB_CLOSED (UINT64_C(1) << 63)

enum {
    SPOOL_VERSION = 9, /* rises with any change in this folder's structures or tables */
    SPOOL_BLOCK_BYTES = 64 * 1024,
    SPOOL_MAX_BLOCKS = 60 * 1024,
    SPOOL_IDS_PER_BLOCK = 2048,
    SPOOL_MAX_GPUS = 256,
};

enum spool_event {
    SPOOL_KERNEL,
    SPOOL_COPY,
    SPOOL_CALL,
    SPOOL_MARKER,
    SPOOL_WAIT,
    SPOOL_COUNTS, /* those of one kernel */
    SPOOL_SAMPLE,
    SPOOL_EVENT_COUNT
};

/* `rtl ctl` fills in the path and raises `asked`. The collector answers by raising `served`. */
struct spool_dump {
    _Atomic uint32_t asked, served;
    char path[4096], failure[1024];
};

/* The events of some blocks. A sum is made in the spare copy, so that a kill cannot leave half. */
struct spool_tally {
    struct spool_sum {
        uint64_t last_block; /* its first id: it may still be where it was */
        uint64_t events[SPOOL_EVENT_COUNT];
    } copies[2];
    _Atomic uint32_t current;
};

/* The collector holds a POSIX write lock on this file for as long as it lives. */
struct spool_job {
    uint64_t magic;
    uint32_t version;
    uint32_t detached;               /* no `rtl trace`: the last process waits for the database */
    uint64_t max_bytes;              /* of the files beside the output; 0 is no limit */
    _Atomic uint64_t members;        /* spools announced, and SPOOL_JOB_CLOSED once none may be */
    _Atomic uint64_t next_id;        /* ids are the database's own, so records need no mapping */
    _Atomic uint64_t reserved_bytes; /* of all the spools together */
    _Atomic uint32_t doorbell;       /* a futex that wakes the collector */
    _Atomic uint32_t accepting;      /* a detached collector is ready for more processes */
    _Atomic uint32_t recording;      /* processes, when the collector last looked */
    _Atomic uint32_t is_stored;      /* so if NAME.partial is gone, it has got its name */
    _Atomic uint32_t finished;       /* the database is in place, or `failure` says why not */
    _Atomic uint32_t without_spool;  /* processes that could not make one */
    _Atomic uint32_t next_queue[SPOOL_MAX_GPUS];
    char failure[1024];
    char output[4096];
    int64_t start_ns; /* of the command; this and the filters are set before it starts */
    struct spool_filters filters;
    uint32_t is_counting; /* see counters.h */

    char command[256];
    int32_t collector_pid, launcher_pid;
    uint32_t is_one_rank; /* its launcher has started a job like this for each rank */

    uint32_t is_metrics_only;    /* its working files are then in its folder, and make no trace */
    int64_t keep_bytes, keep_ns; /* of a flight recorder, or 0 */
    int64_t horizon_ns;          /* the latest event that it has pushed out */
    struct spool_tally pushed_out;

    /* Counted here, since the output's disk may be full and its files deleted. */
    struct spool_tally taken;   /* out of the spools */
    struct spool_tally dropped; /* of those, for want of room */

    /* `rtl trace -p` has switched recording on, for as long as it holds a flock on this file. */
    _Atomic uint32_t is_attached;

    struct spool_dump dump;
    _Atomic uint32_t requests;             /* rises when `rtl ctl` has left one in the folder */
    _Alignas(64) _Atomic uint32_t stopped; /* each launch reads it */
};

enum spool_loss {
    SPOOL_LOST_OWN_SIGNAL,
    SPOOL_LOST_PAUSED,
    SPOOL_LOST_FILTERED,
    SPOOL_LOST_POOL,
    SPOOL_LOST_SPOOL_FULL,
    SPOOL_LOST_UNFINISHED,
    SPOOL_LOST_BAD_STAMPS,
    SPOOL_LOST_SHARED_SIGNAL,
    SPOOL_LOST_COLLECTIVE, /* these three are of counts alone */
    SPOOL_LOST_OVERDUE,
    SPOOL_LOST_NO_COUNTERS,
    SPOOL_LOST_DISK_FULL, /* this and the rest are counted by the collector */
    SPOOL_LOST_MAX_SIZE,
    SPOOL_LOST_DELETED,
    SPOOL_LOST_KEEP_LAST,
    SPOOL_LOSS_COUNT,
};

/* The tracer moves a block from free to sealed. The collector frees it once it is stored. */
enum spool_block_state { SPOOL_FREE, SPOOL_CLAIMED, SPOOL_OPEN, SPOOL_SEALED };

enum { SPOOL_NO_FAULT, SPOOL_FAULT_BEGUN, SPOOL_FAULT_WHOLE };

struct spool_fault {
    _Atomic uint32_t state;
    int32_t gpu; /* or -1 */
    int64_t time_ns;
    uint64_t address;
    uint64_t nearest, nearest_bytes; /* of the allocations, if they are traced */
    uint32_t reasons, nearest_was_freed;
    char queue_error[200]; /* empty for a memory fault */
};

/* The start of a spool; its blocks follow. Its process holds a POSIX write lock on the file. */
struct spool_header {
    uint64_t magic;
    uint32_t version;
    uint32_t mode;
    uint64_t process_id;
    int32_t pid, ppid;
    int32_t rank, world_size;      /* as spool_rank_of_process gives them */
    uint64_t pid_namespace, birth; /* with the pid, these tell a live process from a namesake */
    int64_t start_ns;
    _Atomic int64_t alive_ns; /* the last time that the process was known to run */
    _Atomic uint32_t ended;   /* it is exiting, and records no more */
    _Atomic uint32_t noticed; /* the job's `recording` no longer counts it */
    _Atomic uint32_t block_count;
    uint32_t block_limit;
    char name[64];
    uint32_t domains;
    _Atomic uint32_t left; /* by exit, and not by a crash */
    struct spool_fault fault;
    _Alignas(64) _Atomic uint64_t lost[SPOOL_EVENT_COUNT][SPOOL_LOSS_COUNT];
    _Alignas(64) _Atomic uint8_t states[SPOOL_MAX_BLOCKS];
};
_Static_assert(sizeof(struct spool_header) <= SPOOL_BLOCK_BYTES, "the header takes one block");

enum spool_block_kind {
    SPOOL_BLOCK_KERNELS,     /* an array of spool_kernel, from one queue */
    SPOOL_BLOCK_EVENTS,      /* records of calls, markers, copies and waits */
    SPOOL_BLOCK_DEFINITIONS, /* records that others refer to, which are read before it is sealed */
};

/* Blocks stand alone and may be stored in any order. The nth record's id is first_id + n. */
struct spool_block {
    uint64_t first_id;
    uint64_t process_id;
    uint64_t first_packet;    /* the queue's packet index that `spool_kernel.packet` counts from */
    uint64_t earlier_records; /* in its queue's earlier blocks */
    uint32_t kind;
    uint32_t serial; /* among its queue's blocks, from 1 */
    int32_t pid, tid, gpu, queue;
    _Atomic uint32_t used; /* bytes of whole records in `data` */
    _Alignas(64) unsigned char data[SPOOL_BLOCK_BYTES - 64];
};
_Static_assert(sizeof(struct spool_block) == SPOOL_BLOCK_BYTES, "a block has no padding");

static inline struct spool_block *spool_block_at(struct spool_header *spool, uint32_t index)
{
    return (struct spool_block *)spool + 1 + index;
}

static inline uint64_t spool_bytes(uint32_t block_count)
{
    return ((uint64_t)block_count + 1) * SPOOL_BLOCK_BYTES;
}

#endif
