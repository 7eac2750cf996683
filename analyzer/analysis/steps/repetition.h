/* repetition: steps found from kernels alone, by the names that recur and the gaps between them. */
#ifndef RTL_ANALYSIS_STEPS_REPETITION_H
#define RTL_ANALYSIS_STEPS_REPETITION_H

#include "model/trace.h"

struct rtl_beat {
    int64_t start_ns, end_ns;
    rtl_str name;
    uint32_t kernels; /* more than one in a batch */
    uint32_t gpu, op; /* `op` is the caller's */
};

static inline struct rtl_beat rtl_beat_of(const struct rtl_trace *trace, const struct rtl_op *op,
                                          uint32_t index)
{
    return (struct rtl_beat){
        op->start_ns,          op->end_ns, op->name, (uint32_t)rtl_kernels_named(trace, op->name),
        rtl_op_gpu(trace, op), index};
}

/* Zeroed at first. The caller frees the list's items. */
struct rtl_beats {
    RTL_ARRAY(struct rtl_beat) list;
    bool is_partial;
};

struct rtl_cuts {
    size_t *items;
    size_t count, capacity;
};

/* Adds a kernel, unless there are enough to go by. False when out of memory. */
bool rtl_beats_sample(struct rtl_beats *beats, const struct rtl_trace *trace,
                      const struct rtl_op *op);

/*
 * Leaves the busiest GPU's beats, by start, and lists where each step starts among them and then
 * where the last one ends; nothing if they do not repeat. False when out of memory.
 */
bool rtl_find_repetition(struct rtl_beats *beats, struct rtl_cuts *cuts);

#endif
