/* What the blocks of a spool hold. Times are CLOCK_BOOTTIME in ns. */
#ifndef RTL_SPOOL_RECORDS_H
#define RTL_SPOOL_RECORDS_H

#include "spool/layout.h"

#define SPOOL_UNKNOWN_KERNEL "unknown_kernel"

enum { SPOOL_NO_STREAM = (1 << 20) - 1, SPOOL_MOST_SITES = (1 << 20) - 1, SPOOL_HOST = -1 };

enum { SPOOL_TID_BITS = 22 }; /* as many as Linux allows a thread's id */

/* Who asked for a kernel or a copy. An id of 0 means that no range or call was open. */
struct spool_origin {
    int64_t time_ns;
    uint64_t range_id;
    uint64_t call_id;
    uint64_t tid : SPOOL_TID_BITS;
    uint64_t stream : 20;
    uint64_t site : 20; /* see sites.h */
    uint64_t in_graph : 1;
    uint64_t paused : 1;
};

enum spool_kernel_state {
    SPOOL_IN_FLIGHT,
    SPOOL_TIMED,
    SPOOL_BAD_STAMPS,
    SPOOL_OVERWRITTEN, /* it was timed by the program's signal, which another packet then took */
    SPOOL_ABANDONED,   /* the same, and that signal was destroyed */
};

/*
 * A batch that is timed as one piece is the record of its first kernel, and then records with this
 * flag, all in one block. The other bits are the tracer's.
 */
enum { SPOOL_JOINS_BATCH = 0x80 };

/* Written at the launch. The times and the state follow when the kernel has finished. */
struct spool_kernel {
    struct spool_origin origin;
    int64_t start_ns, end_ns;
    uint64_t symbol_id; /* 0 if the kernel's code object was never seen */
    uint32_t packet;
    union {
        uint32_t lds_bytes;
        uint32_t joined; /* kernels since the batch's last record, with this one */
    };
    uint32_t scratch_bytes;
    uint32_t grid[3];
    uint16_t workgroup[3];
    uint8_t flags;
    _Atomic uint8_t state;
};
_Static_assert(sizeof(struct spool_kernel) == 88, "the launch path writes all of it");

static inline uint32_t spool_kernels_in(const struct spool_kernel *record)
{
    return record->flags & SPOOL_JOINS_BATCH ? record->joined : 1;
}

enum {
    SPOOL_DATA_BYTES = sizeof((struct spool_block *)0)->data,
    SPOOL_KERNELS_PER_BLOCK = SPOOL_DATA_BYTES / sizeof(struct spool_kernel),
    SPOOL_MIN_RECORD_BYTES = SPOOL_BLOCK_BYTES / SPOOL_IDS_PER_BLOCK,
    SPOOL_MAX_TEXT_BYTES = SPOOL_DATA_BYTES - 64,
};

enum spool_record_type {
    SPOOL_RECORD_MARK,          /* spool_span, whose words are an earlier part's id and the text */
    SPOOL_RECORD_RANGE,         /* the same */
    SPOOL_RECORD_PROCESS_RANGE, /* the same */
    SPOOL_RECORD_CALL,          /* spool_span, then the words of its recorded arguments */
    SPOOL_RECORD_END,
    SPOOL_RECORD_COPY,
    SPOOL_RECORD_MEMORY,
    SPOOL_RECORD_DRIVER, /* spool_text: a line as the driver gave it, with the GPU as `tid` */
    SPOOL_RECORD_TEXT_PART,
    SPOOL_RECORD_SYMBOL,
    SPOOL_RECORD_GPU,
    SPOOL_RECORD_QUEUE,
    SPOOL_RECORD_THREAD_NAME, /* spool_text */
    SPOOL_RECORD_RUNTIME,     /* spool_text */
    SPOOL_RECORD_NOTE,        /* spool_text */
    SPOOL_RECORD_WAIT,
    SPOOL_RECORD_LOCATION, /* these four are in sites.h */
    SPOOL_RECORD_STACK,
    SPOOL_RECORD_SHAPE,
    SPOOL_RECORD_JOIN,
    SPOOL_RECORD_COUNTS, /* in counters.h */
    SPOOL_RECORD_SAMPLE, /* in sampling.h */
};

/* Begins every record outside a kernel block. Texts end with a NUL. */
struct spool_record {
    uint64_t type : 8;
    uint64_t function : 16; /* of a call: its row in signature.h */
    uint64_t site : 20;     /* of a call or an allocation */
    uint64_t bytes : 20;    /* a multiple of 8, and at least SPOOL_MIN_RECORD_BYTES */
};

/* `end_ns` is 0 while the span is open. If its block has gone by then, a spool_end closes it. */
struct spool_span {
    struct spool_record head;
    int64_t start_ns;
    _Atomic int64_t end_ns;
    uint64_t words[];
};

struct spool_end {
    struct spool_record head;
    uint64_t span_id;
    int64_t end_ns;
};

struct spool_copy {
    struct spool_record head;
    struct spool_origin origin;
    uint64_t id; /* given at its submission, so that later work can wait for it */
    int64_t start_ns, end_ns;
    uint64_t bytes, width, height; /* the last two for a rectangle only */
    uint64_t source, target;
    int32_t source_gpu, target_gpu; /* or SPOOL_HOST */
    int32_t gpu, queue;
};

/* With `call_id`, which is the call that asked for the wait, the other two are the calls that
 * submitted the work. Without, they are the kernels or copies themselves. */
struct spool_wait {
    struct spool_record head;
    uint64_t waiter_id, awaited_id, call_id;
};

enum spool_memory_operation {
    SPOOL_ALLOCATE,
    SPOOL_ALLOCATE_VIRTUAL,
    SPOOL_FREE_MEMORY,
    SPOOL_FREE_VIRTUAL,
    SPOOL_SCRATCH_ALLOCATE,
    SPOOL_SCRATCH_FREE,
    SPOOL_SCRATCH_RECLAIM,
    SPOOL_MEMORY_OPERATIONS,
};

struct spool_memory {
    struct spool_record head;
    int64_t start_ns, end_ns;
    uint64_t address, bytes;
    int64_t in_use; /* by this process on that GPU, afterwards; without scratch */
    int32_t gpu;    /* or SPOOL_HOST */
    int32_t queue;  /* of scratch, as are the flags */
    uint32_t operation, flags;
};

/* The driver's own numbers. */
enum spool_driver_event {
    SPOOL_MIGRATE_START = 5,
    SPOOL_MIGRATE_END,
    SPOOL_FAULT_START,
    SPOOL_FAULT_END,
    SPOOL_EVICTION,
    SPOOL_RESTORE,
    SPOOL_UNMAP,
    SPOOL_DROPPED = 14,
};

/* A text too long for one record begins with a chain of these. An id of 0 ends the chain. */
struct spool_text_part {
    struct spool_record head;
    uint64_t earlier_part;
    char text[];
};

struct spool_symbol {
    struct spool_record head;
    uint64_t earlier_part;
    uint32_t lds_bytes, scratch_bytes;
    int32_t vgpr, agpr, sgpr; /* -1 if the descriptor could not be read */
    char name[];
};

struct spool_gpu {
    struct spool_record head;
    int32_t gpu;
    uint32_t compute_units, driver_id;
    char architecture[64], product[64], uuid[32], pci[32];
};

struct spool_queue {
    struct spool_record head;
    int32_t gpu, queue;
    uint32_t for_copies;
};

struct spool_text {
    struct spool_record head;
    int32_t tid;
    char text[];
};

#endif
