/* The stages of rtl_dag_build. A lack of memory is noted in the trace. */
#ifndef RTL_ANALYSIS_DAG_BUILDER_H
#define RTL_ANALYSIS_DAG_BUILDER_H

#include "analysis/dag/dag.h"
#include "base/sort.h"

/* The host's clock and the GPU's may differ by this much. */
#define CLOCK_SKEW_NS (20 * RTL_MICROSECOND)

/* Each is a range of one of the builder's lists. */
struct stream {
    uint32_t first, count, device;
};

/* The work of one process on one GPU. */
struct device {
    uint32_t first, count, process;
    RTL_ARRAY(uint32_t) streams;
};

struct dag_builder {
    struct rtl_dag *dag;
    struct rtl_trace *trace;
    RTL_ARRAY(struct stream) streams;
    RTL_ARRAY(struct device) devices;
    struct rtl_strtab stream_keys;
    struct rtl_map numbered_streams; /* by device and the stream's number: 1 + its index */
    struct rtl_keyed *by_stream;     /* the ops by stream and start; the key is the launch */
    uint32_t *last_to_end;           /* of a stream's ops up to each place there */
    struct rtl_keyed *by_end;        /* the ops by device and end, which is the key */
    uint32_t *calls_by_start;
    uint32_t *thread_devices; /* 1 + where each thread launches first, or 0 */
};

static inline void dag_add_edge(struct dag_builder *builder, enum rtl_dependency_kind kind,
                                rtl_point from, rtl_point to)
{
    builder->trace->out_of_memory |=
        !RTL_PUSH(&builder->dag->edges, (struct rtl_dependency){0, from, to, (uint8_t)kind});
}

/* threads.c */
void dag_list_calls(struct dag_builder *builder);
void dag_link_threads(struct dag_builder *builder);

/* streams.c */
void dag_list_streams(struct dag_builder *builder);
void dag_link_streams(struct dag_builder *builder);
/* Each gives 1 + an op, or 0. The last to end of those that a stream had been given before then: */
uint32_t dag_last_launched(const struct dag_builder *builder, uint32_t stream, int64_t time_ns);
/* The first that it was given after then: */
uint32_t dag_first_launched(const struct dag_builder *builder, uint32_t stream, int64_t time_ns);
/* And the last of those that were launched up to one time and had ended by another, in another
 * stream. */
uint32_t dag_last_ended(const struct dag_builder *builder, uint32_t device, int64_t launched_ns,
                        int64_t ended_ns, uint32_t other_than_stream);

/* waits.c */
void dag_link_waits(struct dag_builder *builder);

/* meetings.c. It also adds each op's own edge. */
bool dag_link_ranks(struct dag_builder *builder, struct rtl_error *err);

/* lengths.c. Puts the edges in order, drops those that close a cycle, and measures the rest. */
void dag_measure(struct rtl_dag *dag);

#endif
