/* Finds the waits that an op has a part in, as the ops go by. */
#ifndef RTL_MODEL_WAITS_H
#define RTL_MODEL_WAITS_H

#include "model/trace.h"

/* The ends of wait n are numbered 2n + 1 for the awaited op, and 2n + 2 for the waiter. */
struct rtl_wait_index {
    struct rtl_map first_ends;
    size_t *next_ends;
};

/* Loads the trace's waits too. Free the index whatever the outcome. */
bool rtl_wait_index_build(struct rtl_wait_index *index, struct rtl_trace *trace,
                          struct rtl_error *err);
void rtl_wait_index_free(struct rtl_wait_index *index);

/* Both give 0 when the op has no more. */
size_t rtl_wait_first_end(const struct rtl_wait_index *index, const struct rtl_op *op);

static inline size_t rtl_wait_next_end(const struct rtl_wait_index *index, size_t end)
{
    return index->next_ends[end - 1];
}

static inline size_t rtl_wait_of_end(size_t end)
{
    return (end - 1) / 2;
}

#endif
