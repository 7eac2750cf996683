/*
 * Events laid out in lanes, for formats in which slices on one track must not cross.
 *
 * Within a lane, events come in order of start, the longer first. Ops never overlap, and slices
 * nest. A database is not held in memory: its rows are put in order within a window, and one that
 * comes too late for its lane goes to another.
 */
#ifndef RTL_EXPORT_LAYOUT_H
#define RTL_EXPORT_LAYOUT_H

#include "export/cut.h"
#include "export/export.h"

struct rtl_lane {
    uint32_t index;  /* among all lanes, from 0 in order of appearance */
    uint32_t track;  /* likewise: a thread, a thread's async slices, a stream or a queue */
    uint32_t number; /* within its track, from 0 */
    bool on_gpu, async;
    uint32_t gpu, thread; /* one or the other */
    const char *name;     /* "Stream 2", "Queue 1 (overlap 2)"; empty for an unnamed thread */
};

/* All slices come before all ops, or after them. A lane is announced before its first event. */
struct rtl_timeline_visitor {
    void *context;
    bool (*lane)(void *context, const struct rtl_lane *lane, struct rtl_error *err);
    bool (*slice)(void *context, const struct rtl_slice *slice, uint32_t lane,
                  struct rtl_error *err);
    bool (*op)(void *context, const struct rtl_op *op, uint32_t lane, struct rtl_error *err);
    bool ops_first;
};

/* Ops come with their launch wherever their call is on record. */
bool rtl_timeline_walk(struct rtl_trace *trace, const struct rtl_export_options *options,
                       const struct rtl_timeline_visitor *visitor, struct rtl_error *err);

#endif
