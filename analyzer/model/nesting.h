/*
 * An index of chosen slices of a loaded trace, which finds the innermost around a moment on a
 * thread.
 */
#ifndef RTL_MODEL_NESTING_H
#define RTL_MODEL_NESTING_H

#include "model/trace.h"

struct rtl_nested {
    const struct rtl_slice *slice;
    const struct rtl_nested *outer; /* the latest that was still open when this one began */
};

/* A zeroed one is empty. It points into the trace's slices. */
struct rtl_nesting {
    RTL_ARRAY(struct rtl_nested) slices;
};

/* Fails only when out of memory. Free it whatever the outcome. */
bool rtl_nesting_build(struct rtl_nesting *nesting, const struct rtl_trace *trace,
                       bool (*chosen)(const struct rtl_slice *slice), struct rtl_error *err);
/* NULL if there is none. */
const struct rtl_slice *rtl_nesting_around(const struct rtl_nesting *nesting, uint32_t thread,
                                           int64_t time_ns);
/* The innermost around both moments. */
const struct rtl_slice *rtl_nesting_holding(const struct rtl_nesting *nesting, uint32_t thread,
                                            int64_t start_ns, int64_t end_ns);
/* The same, with those around it. */
const struct rtl_nested *rtl_nesting_find(const struct rtl_nesting *nesting, uint32_t thread,
                                          int64_t start_ns, int64_t end_ns);
void rtl_nesting_free(struct rtl_nesting *nesting);

#endif
