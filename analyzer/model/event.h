/*
 * What happened, and when. Times are nanoseconds on the trace's one clock. Names are ids in
 * the trace's string table; `thread`, `queue`, `shape`, `site` and GPUs are indexes into its lists,
 * where 0 stands for "not known". So a zeroed field always means that the file does not say.
 */
#ifndef RTL_MODEL_EVENT_H
#define RTL_MODEL_EVENT_H

#include "base/strtab.h"
#include "base/unknown.h"

/* Times lie within this of 0, so that the difference of any two is an int64. */
#define RTL_TIME_LIMIT (INT64_MAX / 2)

static inline bool rtl_times_possible(int64_t start_ns, int64_t end_ns)
{
    return start_ns >= -RTL_TIME_LIMIT && start_ns <= end_ns && end_ns <= RTL_TIME_LIMIT;
}

/* Sums of durations and counts stop at the largest int64, which only a corrupt file reaches. */
static inline int64_t rtl_add_capped(int64_t sum, int64_t more)
{
    return __builtin_add_overflow(sum, more, &sum) ? INT64_MAX : sum;
}

/*
 * A correlation joins a call to the ops that it made, and is unique in a trace. A reader that joins
 * several processes, each counting from 1, numbers them from 0 as `part`.
 */
static inline uint64_t rtl_correlation_in(uint32_t part, uint64_t id)
{
    return id ? id + ((uint64_t)part << 40) : 0;
}

enum rtl_arg_type {
    RTL_ARG_INT,
    RTL_ARG_REAL,
    RTL_ARG_TEXT,
    RTL_ARG_JSON, /* valid JSON source: an array, an object, true, false or null */
};

/* A detail of an event that has no member of its own. model/fields.h finds those that have a
 * meaning. */
struct rtl_arg {
    rtl_str key;
    uint8_t type;    /* enum rtl_arg_type */
    uint8_t meaning; /* enum rtl_meaning; or 0, for that of its key */
    union {
        int64_t integer;
        double real;
        const char *text; /* TEXT and JSON; lives as long as the event */
    };
};

enum rtl_op_kind { RTL_OP_KERNEL, RTL_OP_COPY, RTL_OP_FILL, RTL_OP_OTHER, RTL_OP_KINDS };

enum rtl_direction {
    RTL_COPY_UNKNOWN,
    RTL_COPY_HOST_TO_DEVICE,
    RTL_COPY_DEVICE_TO_HOST,
    RTL_COPY_DEVICE_TO_DEVICE,
    RTL_COPY_HOST_TO_HOST,
};

enum rtl_op_flag {
    RTL_OP_HAS_LAUNCH = 1 << 0,       /* launch_ns is known */
    RTL_OP_HAS_BYTES = 1 << 1,        /* bytes is known, even if 0 */
    RTL_OP_NO_CALL = 1 << 2,          /* its submission is on record, but no call that made it */
    RTL_OP_GRID_FROM_BLOCKS = 1 << 3, /* for readers: its grid was taken to count blocks */
};

/* Work on a GPU. RTL_OP_OTHER (a barrier, say) is drawn, but is not busy time. */
struct rtl_op {
    int64_t start_ns, end_ns;
    int64_t launch_ns; /* when `thread` submitted it, or when its call began */
    uint64_t correlation;
    uint64_t dispatch_id;
    uint64_t bytes; /* of a copy or fill */
    const struct rtl_arg *args;
    rtl_str name;     /* of a kernel: from rtl_trace_kernel_name */
    rtl_str spelling; /* the name as the file has it, if it may differ: mangled, or with ".kd" */
    rtl_str range;    /* the innermost marker range around its launch */
    uint32_t queue;   /* which gives the GPU too */
    uint32_t thread;  /* that launched it */
    uint32_t shape;
    uint32_t site;             /* of its launch */
    uint32_t order;            /* its record's place in the file, where the format gives one */
    uint16_t from_gpu, to_gpu; /* of a copy; 0 is the host too */
    uint16_t arg_count;
    uint8_t kind : 4;      /* enum rtl_op_kind */
    uint8_t direction : 4; /* enum rtl_direction */
    uint8_t flags;         /* enum rtl_op_flag */
};

/* Tells an op from all others, also among traces that were joined. */
struct rtl_op_key {
    uint64_t dispatch_id;
    int64_t start_ns;
};

static inline struct rtl_op_key rtl_op_key_of(const struct rtl_op *op)
{
    return (struct rtl_op_key){op->dispatch_id, op->start_ns};
}

static inline uint64_t rtl_op_key_hash(struct rtl_op_key key)
{
    return key.dispatch_id * UINT64_C(0x9e3779b97f4a7c15) + (uint64_t)key.start_ns;
}

/* Work that could not start until other work had ended. Either may be outside the selection. */
struct rtl_wait {
    struct rtl_op_key waiter, awaited;
    uint64_t correlation; /* of the call that asked for it, or 0 */
    bool by_barrier;      /* the GPU was given a packet for it */
};

enum rtl_slice_kind {
    RTL_SLICE_OTHER,  /* a framework's operator, a Python frame, anything else */
    RTL_SLICE_CALL,   /* of a GPU runtime or driver */
    RTL_SLICE_MARKER, /* the user's: roctx, NVTX, record_function */
    RTL_SLICE_KINDS,
};

/* Whose call it is. */
enum rtl_domain {
    RTL_DOMAIN_OTHER,
    RTL_DOMAIN_HIP, /* the runtime's and the compiler's calls */
    RTL_DOMAIN_HSA,
    RTL_DOMAIN_CUDA, /* runtime and driver */
    RTL_DOMAIN_RCCL,
    RTL_DOMAIN_LIBRARY, /* any other above the runtime, such as hipBLASLt */
    RTL_DOMAINS,
};

enum rtl_slice_flag {
    RTL_SLICE_INSTANT = 1 << 0,  /* a point in time */
    RTL_SLICE_ASYNC = 1 << 1,    /* need not nest with the rest of its thread */
    RTL_SLICE_UNCLOSED = 1 << 2, /* never ended: end_ns is the end of its process or trace */
    RTL_SLICE_OPERATOR = 1 << 3, /* a framework's */
    RTL_SLICE_FRAME = 1 << 4,    /* a Python function */
};

/* Time on a host thread, or on any other track that is not GPU work. */
struct rtl_slice {
    int64_t start_ns, end_ns;
    uint64_t correlation;
    const struct rtl_arg *args;
    rtl_str name;     /* of a marker: its message */
    rtl_str category; /* as the file has it */
    uint32_t thread;
    uint32_t order;
    uint16_t arg_count;    /* as the file has them */
    uint8_t derived_count; /* of those after them, which have a meaning and no key */
    uint8_t kind;          /* enum rtl_slice_kind */
    uint8_t domain;        /* enum rtl_domain */
    uint8_t flags;         /* enum rtl_slice_flag */
};

/* A counter's value from this time on. */
struct rtl_sample {
    int64_t time_ns;
    double value;
    uint32_t counter;
};

enum rtl_flow_phase { RTL_FLOW_START, RTL_FLOW_STEP, RTL_FLOW_END };

/* One end of an arrow that correlations do not already give, such as forward to backward. */
struct rtl_flow {
    int64_t time_ns;
    uint64_t id; /* with name and category, tells its arrow */
    rtl_str name, category;
    uint32_t thread;
    uint32_t order;
    uint8_t phase;      /* enum rtl_flow_phase */
    bool binds_to_next; /* an end that points at the next slice, not the one around it */
};

#endif
