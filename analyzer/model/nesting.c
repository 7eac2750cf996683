/*
 * An index of chosen slices of a loaded trace, which finds the innermost around a moment on a
 * thread.
 */
#include "model/nesting.h"

static int outer_first(const void *left, const void *right)
{
    const struct rtl_slice *a = ((const struct rtl_nested *)left)->slice;
    const struct rtl_slice *b = ((const struct rtl_nested *)right)->slice;
    if (a->thread != b->thread)
        return RTL_ORDER(a->thread, b->thread);
    if (a->start_ns != b->start_ns)
        return RTL_ORDER(a->start_ns, b->start_ns);
    return a->end_ns != b->end_ns ? RTL_ORDER(b->end_ns, a->end_ns) : RTL_ORDER(a, b);
}

static const struct rtl_nested *first_open(const struct rtl_nested *from, uint32_t thread,
                                           int64_t time_ns)
{
    if (from && from->slice->thread != thread)
        return NULL;
    while (from && from->slice->end_ns <= time_ns)
        from = from->outer;
    return from;
}

bool rtl_nesting_build(struct rtl_nesting *nesting, const struct rtl_trace *trace,
                       bool (*chosen)(const struct rtl_slice *slice), struct rtl_error *err)
{
    for (size_t i = 0; i < trace->slices.count; i++)
        if (chosen(&trace->slices.items[i]) &&
            !RTL_PUSH(&nesting->slices, (struct rtl_nested){&trace->slices.items[i], NULL}))
            return rtl_fail_memory(err);
    RTL_SORT(&nesting->slices, outer_first);
    for (size_t i = 1; i < nesting->slices.count; i++) {
        struct rtl_nested *each = &nesting->slices.items[i];
        each->outer = first_open(each - 1, each->slice->thread, each->slice->start_ns);
    }
    return true;
}

const struct rtl_nested *rtl_nesting_find(const struct rtl_nesting *nesting, uint32_t thread,
                                          int64_t start_ns, int64_t end_ns)
{
    size_t begun = 0;
    for (size_t end = nesting->slices.count; begun < end;) {
        size_t middle = begun + (end - begun) / 2;
        const struct rtl_slice *slice = nesting->slices.items[middle].slice;
        if (slice->thread < thread || (slice->thread == thread && slice->start_ns <= start_ns))
            begun = middle + 1;
        else
            end = middle;
    }
    return first_open(begun ? &nesting->slices.items[begun - 1] : NULL, thread, end_ns);
}

const struct rtl_slice *rtl_nesting_holding(const struct rtl_nesting *nesting, uint32_t thread,
                                            int64_t start_ns, int64_t end_ns)
{
    const struct rtl_nested *open = rtl_nesting_find(nesting, thread, start_ns, end_ns);
    return open ? open->slice : NULL;
}

const struct rtl_slice *rtl_nesting_around(const struct rtl_nesting *nesting, uint32_t thread,
                                           int64_t time_ns)
{
    return rtl_nesting_holding(nesting, thread, time_ns, time_ns);
}

void rtl_nesting_free(struct rtl_nesting *nesting)
{
    free(nesting->slices.items);
    *nesting = (struct rtl_nesting){0};
}
