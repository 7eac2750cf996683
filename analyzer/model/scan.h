/* Visiting a trace's events, whether they are in memory or still in a database. */
#ifndef RTL_MODEL_SCAN_H
#define RTL_MODEL_SCAN_H

#include "model/trace.h"

/*
 * What a visitor needs beyond an event's times, name and kind, and an op's GPU. A database leaves
 * the rest zeroed, since each costs a column or a join.
 */
enum rtl_detail {
    RTL_DETAIL_PROCESS = 1 << 0, /* rtl_op_pid */
    RTL_DETAIL_RANGE = 1 << 1,   /* an op's range, and markers' names */
    RTL_DETAIL_LAUNCH = 1 << 2,  /* an op's launch time and site */
    RTL_DETAIL_ALL = 0xff,
};

/*
 * All ops come first, then slices, samples and flows, each in no particular order. A kind with no
 * function is not read. An event and its args last for the call only. False stops the scan.
 */
struct rtl_visitor {
    void *context;
    unsigned details; /* enum rtl_detail */
    bool (*op)(void *context, const struct rtl_op *op, struct rtl_error *err);
    bool (*slice)(void *context, const struct rtl_slice *slice, struct rtl_error *err);
    bool (*sample)(void *context, const struct rtl_sample *sample, struct rtl_error *err);
    bool (*flow)(void *context, const struct rtl_flow *flow, struct rtl_error *err);
    /* These only save a database time. A trace in memory visits all its events anyway. */
    double first_op;   /* how far into its ops to begin, from 0 to 1 */
    bool only_markers; /* of the slices */
};

/* Ops of one name on one GPU. */
struct rtl_op_sum {
    struct rtl_op op; /* without details, from the first start to the last end */
    int64_t count, total_ns, min_ns, max_ns;
    int64_t gpu_busy_ns; /* with all the GPU's other ops */
};

struct rtl_op_sums {
    RTL_ARRAY(struct rtl_op_sum) list;
};

/* Events that stay in their file. A reader embeds this in its own state. */
struct rtl_event_source {
    /* Errors of its own name the file. It counts each flaw once, however often it scans. */
    bool (*scan)(struct rtl_event_source *source, struct rtl_trace *trace,
                 const struct rtl_visitor *visitor, struct rtl_error *err);
    /* Calls `each` with every table of the file and its number of rows. */
    bool (*list_tables)(struct rtl_event_source *source,
                        bool (*each)(void *context, const char *name, int64_t rows), void *context,
                        struct rtl_error *err);
    /* Fills in the trace's waits, at its first call. */
    bool (*load_waits)(struct rtl_event_source *source, struct rtl_error *err);
    /* Of all its ops, selected or not. It may give none, as it will of fewer than `least_ops`. */
    bool (*read_sums)(struct rtl_event_source *source, int64_t least_ops, struct rtl_op_sums *sums,
                      struct rtl_error *err);
    /* Sets the trace's origin, if the file tells it without a scan. */
    bool (*find_origin)(struct rtl_event_source *source, struct rtl_error *err);
    /* At least its number of ops and slices; found at once. */
    int64_t (*bound_events)(struct rtl_event_source *source);
    void (*destroy)(struct rtl_event_source *source);
    /* Fills in the trace's PC samples, selected or not, at its first call. */
    bool (*load_pc_samples)(struct rtl_event_source *source, struct rtl_error *err);
    bool gives_ranges; /* ops come with their marker range; else model/links.h finds it */
};

/* Visits the selected events (model/selection.h). May be called any number of times. */
bool rtl_trace_scan(struct rtl_trace *trace, const struct rtl_visitor *visitor,
                    struct rtl_error *err);

/* Leaves the selected events, with all their details, in the trace's arrays. */
bool rtl_trace_load(struct rtl_trace *trace, struct rtl_error *err);

static inline bool rtl_trace_load_waits(struct rtl_trace *trace, struct rtl_error *err)
{
    return !trace->source || trace->source->load_waits(trace->source, err);
}

/* Leaves the selected PC samples in the trace's array, as rtl_trace_load does too. */
bool rtl_trace_load_pc_samples(struct rtl_trace *trace, struct rtl_error *err);

/* Copies args, with their texts, so that they outlive a visit. False when out of memory. */
bool rtl_args_keep(struct rtl_arena *arena, const struct rtl_arg **args, size_t count);

#endif
