/* The first or last events of a trace, which are all that a timeline has room for. */
#ifndef RTL_EXPORT_CUT_H
#define RTL_EXPORT_CUT_H

#include "export/ids.h"
#include "model/trace.h"

struct rtl_cut {
    bool keeps_last;
    int64_t limit;                /* events whose key is below it stay */
    struct rtl_map broken_arrows; /* ids of those that have lost a point */
};

/* Orders events from the first to be kept to the last. A long range stays with what it holds. */
static inline int64_t rtl_cut_key(const struct rtl_cut *cut, int64_t start_ns, int64_t end_ns)
{
    return cut->keeps_last ? -end_ns : start_ns;
}

/* Both accept NULL, which keeps all. */
static inline bool rtl_cut_keeps(const struct rtl_cut *cut, int64_t start_ns, int64_t end_ns)
{
    return !cut || rtl_cut_key(cut, start_ns, end_ns) < cut->limit;
}

static inline bool rtl_cut_keeps_flow(const struct rtl_cut *cut, const struct rtl_flow *flow)
{
    return !cut || !rtl_set_has(&cut->broken_arrows, flow->id);
}

#endif
