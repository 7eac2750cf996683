/*
 * The dependency graph of a loaded trace, which it borrows. docs/critical-path.md has its rules.
 *
 * A point is the start or end of an op or a call, or the moment when all ranks have reached a
 * collective. It comes as soon as each of its edges allows. The edge that held it up in the trace
 * has the length that was measured, and the others have their usual one. So a replay needs no
 * recorded time but that of a point with no edge.
 */
#ifndef RTL_ANALYSIS_DAG_DAG_H
#define RTL_ANALYSIS_DAG_DAG_H

#include "analysis/steps/steps.h"
#include "model/calls.h"

#define RTL_MICROSECOND INT64_C(1000)
/* No launch or hand-over takes this much longer than usual by itself. */
#define RTL_LONG_GAP_NS (200 * RTL_MICROSECOND)

typedef uint32_t rtl_point;

enum rtl_dependency_kind {
    RTL_ON_THREAD,   /* from a call's end to the next one's start */
    RTL_HANDED_OVER, /* likewise, from another thread's */
    RTL_IN_CALL,
    RTL_LAUNCHED,  /* from a call's start to its op's */
    RTL_IN_STREAM, /* from an op's end to another's start */
    RTL_ACROSS_STREAMS,
    RTL_AWAITED, /* from an op's end to that of a call that waits for it */
    RTL_IN_OP,
    RTL_ARRIVED, /* from the start of a rank's collective; its length only sets the clocks alike */
    RTL_TRANSFERRED, /* to its end */
    RTL_DEPENDENCY_KINDS,
};

struct rtl_dependency {
    int64_t ns;
    rtl_point from, to;
    uint8_t kind; /* enum rtl_dependency_kind */
};

enum rtl_time_class {
    RTL_TIME_HOST,
    RTL_TIME_LAUNCH,
    RTL_TIME_COMPUTE,
    RTL_TIME_COMMUNICATION,
    RTL_TIME_COPY,
    RTL_TIME_WAITING,  /* for another rank */
    RTL_TIME_UNTRACED, /* for something that is not in the trace */
    RTL_TIME_CLASSES,
};

extern const char *const rtl_time_class_names[RTL_TIME_CLASSES];

/* One that matters to the order of work, or a launch or wait whose call is not on record. */
struct rtl_dag_call {
    uint32_t thread;
    uint32_t slice, op; /* each 1 + an index, or 0; the op is the first that it launched */
    uint32_t role;      /* enum rtl_call_role */
};

struct rtl_dag_op {
    uint32_t call, meeting; /* each 1 + an index, or 0 */
    uint32_t stream;        /* the same for the ops of one stream */
    int32_t step;           /* or -1 */
    bool is_collective;
    float bus_bytes; /* what a collective sends over each link; 0 if that is not known */
};

/* A collective that several of the trace's ranks have. */
struct rtl_meeting {
    int64_t transfer_ns; /* the least that any took; the rest is waiting */
    int64_t last_rank;
    uint32_t last_op;
    int64_t delay_ns;       /* by which that rank came after all others */
    uint32_t stragglers_op; /* 1 + that of the rank that usually comes last, or 0 */
};

struct rtl_dag {
    struct rtl_trace *trace;
    struct rtl_steps steps; /* if the trace has none, all of it is one */
    bool has_steps;
    struct rtl_dag_op *ops;
    RTL_ARRAY(struct rtl_dag_call) calls; /* by thread and start */
    RTL_ARRAY(struct rtl_meeting) meetings;
    RTL_ARRAY(int64_t) times; /* by point, as recorded */
    /* By the point that they lead to, and first the one that held it up. */
    RTL_ARRAY(struct rtl_dependency) edges;
    uint32_t *first_edges; /* by point, and one more */
    rtl_point *order;      /* each after those that it depends on */
    int64_t usual_ns[RTL_DEPENDENCY_KINDS];
    bool has_launches, has_calls, has_waits, has_collectives, has_straggler;
    int64_t straggler; /* its rank */
};

/* Loads the trace. Free the graph whatever the outcome. */
bool rtl_dag_build(struct rtl_dag *dag, struct rtl_trace *trace, struct rtl_error *err);
/* The same, with the steps that were found in it. */
bool rtl_dag_build_on(struct rtl_dag *dag, struct rtl_trace *trace, const struct rtl_steps *steps,
                      struct rtl_error *err);
void rtl_dag_free(struct rtl_dag *dag);

/* The points are the starts and ends of ops, then those of calls, and then the meetings. */
static inline rtl_point rtl_op_start(size_t op)
{
    return (rtl_point)(2 * op);
}

static inline rtl_point rtl_call_start(const struct rtl_dag *dag, size_t call)
{
    return (rtl_point)(2 * (dag->trace->ops.count + call));
}

static inline rtl_point rtl_meeting_point(const struct rtl_dag *dag, size_t meeting)
{
    return rtl_call_start(dag, dag->calls.count) + (rtl_point)meeting;
}

/* Each is NULL for a point of another kind. */
static inline const struct rtl_op *rtl_op_at(const struct rtl_dag *dag, rtl_point point)
{
    return point / 2 < dag->trace->ops.count ? &dag->trace->ops.items[point / 2] : NULL;
}

static inline const struct rtl_dag_call *rtl_call_at(const struct rtl_dag *dag, rtl_point point)
{
    const size_t call = point / 2 - dag->trace->ops.count;
    return call < dag->calls.count ? &dag->calls.items[call] : NULL;
}

/* The edge that held a point up, or NULL. */
static inline const struct rtl_dependency *rtl_cause_of(const struct rtl_dag *dag, rtl_point point)
{
    return dag->first_edges[point] < dag->first_edges[point + 1]
               ? &dag->edges.items[dag->first_edges[point]]
               : NULL;
}

static inline bool rtl_is_host_gap(const struct rtl_dependency *edge)
{
    return edge->kind <= RTL_HANDED_OVER;
}

enum rtl_time_class rtl_time_class_of(const struct rtl_dag *dag, const struct rtl_dependency *edge);

/* The call's name; "launch" or "wait" for one that is not on record. */
rtl_str rtl_dag_call_name(const struct rtl_dag *dag, const struct rtl_dag_call *call);

/* How much of a collective's edge is transfer; the whole length of any other. */
int64_t rtl_own_length(const struct rtl_dag *dag, const struct rtl_dependency *edge);

#endif
