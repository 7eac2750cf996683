/*
 * What every format is read into. Single-threaded; it owns all that it points to.
 *
 * A reader appends events to the arrays and may patch them until it returns. A database's reader
 * sets `source` instead, and its events are read anew for each scan. So other code sees events
 * through rtl_trace_scan, or calls rtl_trace_load before it touches the arrays (model/scan.h).
 *
 * Functions that return an id or index do not fail. Out of memory, they return 0 and set
 * `out_of_memory`, which fails the next rtl_trace_add_* and the read or scan as a whole.
 */
#ifndef RTL_MODEL_TRACE_H
#define RTL_MODEL_TRACE_H

#include "base/error.h"
#include "base/map.h"
#include "model/event.h"
#include "model/pc_samples.h"
#include "model/sites.h"

#include <string.h>

struct rtl_gpu {
    int64_t id;     /* what users see: the index among GPUs, or else the number in the file */
    int64_t agent;  /* its number among CPUs and GPUs, as in "Agent 4"; or RTL_UNKNOWN */
    int64_t handle; /* rocprofv3's opaque one; or RTL_UNKNOWN */
    rtl_str architecture, product, pci, uuid;
    uint32_t compute_units, chiplets; /* or 0 */
    int32_t rank; /* while traces are joined: 1 + the rank whose own it is, or 0 */
};

/* One for each distinct GPU, process, queue and stream. The numbers may be RTL_UNKNOWN. */
struct rtl_queue {
    int64_t pid, id, stream;
    uint32_t gpu;
    rtl_str name; /* a track's name in the file, where it has no numbers */
};

struct rtl_process {
    int64_t pid;
    int64_t start_ns, end_ns; /* of its recording; equal if not known */
    rtl_str name, labels;
    rtl_str mode, runtime; /* in our own traces */
    rtl_str host;          /* where the trace is of several machines */
    int32_t rank;          /* its place in a job of many, plus 1 */
    uint32_t unrecorded;   /* see model/recording.h */
};

struct rtl_thread {
    int64_t tid;
    uint32_t process;
    rtl_str name;
};

/* How a kernel was launched and what it uses. A size known only as a product goes in [0]. */
struct rtl_shape {
    uint64_t grid[3]; /* in work-items: multiply a count of blocks by the workgroup */
    uint32_t workgroup[3];
    uint32_t lds, scratch; /* bytes */
    uint32_t vgpr, agpr, sgpr;
    rtl_str short_name; /* rocprofv3's truncated name, if the file gives it */
    uint32_t unused;    /* in place of padding, since shapes are compared as bytes */
};

struct rtl_counter {
    rtl_str name, unit;
    uint32_t gpu, process; /* what it describes: one or neither */
};

enum rtl_total_kind { RTL_TOTAL_KERNEL, RTL_TOTAL_COPY, RTL_TOTAL_CALL, RTL_TOTAL_OTHER };

/* Events known only as a total, from a file of statistics. Never also present as events. */
struct rtl_total {
    rtl_str name;
    enum rtl_total_kind kind;
    int64_t count, total_ns;
    int64_t min_ns, max_ns; /* or RTL_UNKNOWN */
    double deviation_ns;    /* over n - 1; or NAN */
};

/* Events that the tracer knows it did not record; docs/database.md has the words. */
struct rtl_loss {
    rtl_str kind, cause, detail;
    int64_t count;
};

/* A way in which a record can be wrong. Each reader declares its own, as static constants. */
struct rtl_flaw {
    const char *key;         /* for --json, so it never changes: "unmatched_end" */
    const char *description; /* follows a count: "ends that close no slice" */
    bool dropped;            /* or else repaired */
};

extern const struct rtl_flaw rtl_impossible_times;

struct rtl_flaw_count {
    const struct rtl_flaw *flaw;
    int64_t count;
};

struct rtl_property {
    rtl_str key, value;
};

/* An XLA program, whose instructions kernels name in their args. */
struct rtl_program {
    rtl_str name;    /* "jit_step(17)" */
    const char *hlo; /* an HloProto, in the trace's arena */
    size_t hlo_size;
};

/* The collector's report of a hang or a fault, in lines of text. */
struct rtl_incident {
    rtl_str kind, text;
    int64_t time_ns;
};

/* Kinds of event that make up much of a PyTorch trace, and that a reader may be told to pass over.
 */
enum rtl_unwanted { RTL_UNWANTED_FRAMES = 1 << 0, RTL_UNWANTED_ALLOCATIONS = 1 << 1 };

struct rtl_trace {
    char *path;         /* as the user gave it */
    const char *format; /* static; `rtl info --json` shows it, so it never changes */
    struct rtl_strtab strings;
    struct rtl_arena arena;      /* for args */
    RTL_ARRAY(uint8_t) meanings; /* by an arg's key: enum rtl_meaning */

    /* Entry 0 of these ten stands for "not known". A scan may add to them, and so move them. */
    RTL_ARRAY(struct rtl_gpu) gpus;
    RTL_ARRAY(struct rtl_queue) queues;
    RTL_ARRAY(struct rtl_process) processes;
    RTL_ARRAY(struct rtl_thread) threads;
    RTL_ARRAY(struct rtl_shape) shapes;
    RTL_ARRAY(struct rtl_counter) counters;
    RTL_ARRAY(struct rtl_location) locations;
    RTL_ARRAY(struct rtl_frame) frames;
    RTL_ARRAY(struct rtl_library_call) library_calls;
    RTL_ARRAY(struct rtl_site) sites;

    /* In no particular order. */
    RTL_ARRAY(struct rtl_op) ops;
    RTL_ARRAY(struct rtl_slice) slices;
    RTL_ARRAY(struct rtl_sample) samples;
    RTL_ARRAY(struct rtl_flow) flows;
    RTL_ARRAY(struct rtl_total) totals;
    RTL_ARRAY(struct rtl_wait) waits; /* a database's are there after rtl_trace_load_waits */
    struct rtl_map batches; /* the name of an op that is a batch, to its number of kernels */

    RTL_ARRAY(struct rtl_program) programs;
    RTL_ARRAY(struct rtl_hot_spot) hot_spots;
    RTL_ARRAY(struct rtl_pc_sample) pc_samples; /* after rtl_trace_load_pc_samples */
    RTL_ARRAY(struct rtl_incident) incidents;
    RTL_ARRAY(struct rtl_loss) losses;
    RTL_ARRAY(struct rtl_flaw_count) flaws;
    RTL_ARRAY(rtl_str) warnings;               /* from reading: "cut off at byte 812" */
    RTL_ARRAY(rtl_str) notes;                  /* from the tracer, kept in the file */
    RTL_ARRAY(struct rtl_property) properties; /* hostname, command, distributedInfo... */

    rtl_str step_marker;   /* the user's pattern for what a step is called, or 0 */
    unsigned unwanted;     /* enum rtl_unwanted */
    uint32_t next_part;    /* for rtl_trace_join, once it has been called */
    uint32_t record_count; /* of all kinds, where events have an `order`; else 0 */

    int64_t origin_ns; /* see rtl_selection_origin */
    bool has_origin;
    bool is_settled;          /* it is loaded and linked, and its events stay as they are for now */
    bool was_counted;         /* kernels have hardware counters, and so ran one at a time */
    bool has_recorded_stacks; /* our tracer took them, so the user wants to see them */
    struct rtl_event_source *source;
    struct rtl_selection *selection;
    bool out_of_memory;

    struct rtl_strtab queue_keys, process_keys, thread_keys, shape_keys, counter_keys;
    struct rtl_strtab location_keys, frame_keys, library_call_keys, site_keys, hot_spot_keys;
    struct rtl_map kernel_names;    /* spelling to name */
    struct rtl_map copy_directions; /* name to 1 + the direction that it tells */
    struct rtl_map call_roles;      /* likewise, for model/calls.h */
};

struct rtl_trace *rtl_trace_create(const char *path); /* NULL when out of memory */
void rtl_trace_destroy(struct rtl_trace *trace);      /* accepts NULL */

/* Copies the text, once. A lack of memory gives 0, and is noted in the trace. */
rtl_str rtl_trace_intern(struct rtl_trace *trace, const char *text, size_t size);

static inline rtl_str rtl_trace_string(struct rtl_trace *trace, const char *text)
{
    return text ? rtl_trace_intern(trace, text, strlen(text)) : 0;
}

RTL_PRINTF(2) rtl_str rtl_trace_format(struct rtl_trace *trace, const char *format, ...);

/* Stays valid, and in place, for the life of the trace. */
static inline const char *rtl_trace_text(const struct rtl_trace *trace, rtl_str id)
{
    return rtl_strtab_text(&trace->strings, id);
}

/* Demangled and without ".kd". Worked out once for each spelling. */
rtl_str rtl_trace_kernel_name(struct rtl_trace *trace, rtl_str spelling);

/* Each finds or adds an entry and returns its index. Fill in the rest through the list. */
uint32_t rtl_trace_gpu(struct rtl_trace *trace, int64_t id);
uint32_t rtl_trace_queue(struct rtl_trace *trace, const struct rtl_queue *queue);
uint32_t rtl_trace_process(struct rtl_trace *trace, int64_t pid);
uint32_t rtl_trace_thread(struct rtl_trace *trace, int64_t pid, int64_t tid);
uint32_t rtl_trace_shape(struct rtl_trace *trace, const struct rtl_shape *shape);
uint32_t rtl_trace_counter(struct rtl_trace *trace, const struct rtl_counter *counter);

/* A lasting copy for an event. Texts must last already: intern them, or use the trace's arena. */
const struct rtl_arg *rtl_trace_args(struct rtl_trace *trace, const struct rtl_arg *args,
                                     size_t count);
/* The arg with this key, or NULL. For readers and exporters; analysis uses model/fields.h. */
const struct rtl_arg *rtl_trace_find_arg(const struct rtl_trace *trace, const struct rtl_arg *args,
                                         size_t count, const char *key);

/* Whether an event can have these times. If not, it is counted as dropped. */
bool rtl_trace_check_times(struct rtl_trace *trace, int64_t start_ns, int64_t end_ns);

/* These fail only when out of memory. They leave out what rtl_trace_check_times refuses. */
bool rtl_trace_add_op(struct rtl_trace *trace, const struct rtl_op *op, struct rtl_error *err);
bool rtl_trace_add_slice(struct rtl_trace *trace, const struct rtl_slice *slice,
                         struct rtl_error *err);
bool rtl_trace_add_sample(struct rtl_trace *trace, const struct rtl_sample *sample,
                          struct rtl_error *err);
bool rtl_trace_add_flow(struct rtl_trace *trace, const struct rtl_flow *flow,
                        struct rtl_error *err);
bool rtl_trace_add_total(struct rtl_trace *trace, const struct rtl_total *total,
                         struct rtl_error *err);

/* Copies the bytes. */
void rtl_trace_add_program(struct rtl_trace *trace, rtl_str name, const char *hlo, size_t size);
void rtl_trace_add_loss(struct rtl_trace *trace, const struct rtl_loss *loss);
void rtl_trace_count_flaw(struct rtl_trace *trace, const struct rtl_flaw *flaw, int64_t count);
/* One line, without the trace's path. Saying the same twice keeps one. */
RTL_PRINTF(2) void rtl_trace_warn(struct rtl_trace *trace, const char *format, ...);
RTL_PRINTF(2) void rtl_trace_note(struct rtl_trace *trace, const char *format, ...);
void rtl_trace_set_property(struct rtl_trace *trace, const char *key, const char *value);
/* The property that says why a part of the run is missing, where losses do not. Exports keep it. */
#define RTL_CUT_SHORT "cut_short"
/* NULL if there is none. */
const char *rtl_trace_property(const struct rtl_trace *trace, const char *key);

/* How many kernels an op of this name stands for: more than one if they were timed as a batch. */
static inline int64_t rtl_kernels_named(const struct rtl_trace *trace, rtl_str name)
{
    const uint64_t kernels = trace->batches.count ? rtl_map_get(&trace->batches, name) : 0;
    return kernels ? (int64_t)kernels : 1;
}

static inline uint32_t rtl_op_gpu(const struct rtl_trace *trace, const struct rtl_op *op)
{
    return trace->queues.items[op->queue].gpu;
}

/* RTL_UNKNOWN for thread 0. */
static inline int64_t rtl_thread_pid(const struct rtl_trace *trace, uint32_t thread)
{
    return trace->processes.items[trace->threads.items[thread].process].pid;
}

/* The process that launched an op, or RTL_UNKNOWN. */
static inline int64_t rtl_op_pid(const struct rtl_trace *trace, const struct rtl_op *op)
{
    int64_t pid = trace->queues.items[op->queue].pid;
    return pid != RTL_UNKNOWN ? pid : rtl_thread_pid(trace, op->thread);
}

#endif
