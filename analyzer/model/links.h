/*
 * Ties GPU work to the calls and ranges that launched it, in a loaded trace. Nothing else does.
 * Each function fails only when out of memory.
 */
#ifndef RTL_MODEL_LINKS_H
#define RTL_MODEL_LINKS_H

#include "model/trace.h"

/* A call of HIP or CUDA, as opposed to one of the layers around them. */
static inline bool rtl_is_runtime_call(const struct rtl_slice *slice)
{
    return slice->kind == RTL_SLICE_CALL &&
           (slice->domain == RTL_DOMAIN_HIP || slice->domain == RTL_DOMAIN_CUDA);
}

/* A marker that nests with the rest of its thread. */
static inline bool rtl_is_range(const struct rtl_slice *slice)
{
    return slice->kind == RTL_SLICE_MARKER &&
           !(slice->flags & (RTL_SLICE_INSTANT | RTL_SLICE_ASYNC));
}

enum rtl_launcher {
    RTL_NUMBERED_CALL, /* the slice with the op's correlation, or else with its external id */
    RTL_PROGRAMS_CALL, /* the same, but for an HSA call the HIP call that it lies in */
};

/* Gives each op's launcher, as 1 + an index into the slices, or 0. The caller frees `*calls`. */
bool rtl_find_launchers(const struct rtl_trace *trace, enum rtl_launcher which, uint32_t **calls,
                        struct rtl_error *err);

/* Gives each op whose call is on record that call's thread and start, as its launch. */
bool rtl_link_launches(struct rtl_trace *trace, struct rtl_error *err);

/* Gives each op that has a launch and no range the innermost marker range around that launch. */
bool rtl_link_ranges(struct rtl_trace *trace, struct rtl_error *err);

#endif
