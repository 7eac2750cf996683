/* Whose blocks are alive at a moment. */
#ifndef RTL_ANALYSIS_MEMORY_HOLDERS_H
#define RTL_ANALYSIS_MEMORY_HOLDERS_H

#include "analysis/memory/ledger.h"

enum rtl_holding { RTL_BY_OPERATOR, RTL_BY_LINE, RTL_BY_STACK, RTL_HOLDINGS };

struct rtl_holder {
    rtl_str name; /* 0 if it is not known */
    int64_t bytes, blocks;
};

/* The largest first. The caller frees the items. */
struct rtl_holders {
    struct rtl_holder *items;
    size_t count, capacity;
};

/* The outermost operator, or else the range; the user's own line; or the whole stack. */
rtl_str rtl_holder_of(struct rtl_trace *trace, const struct rtl_entry *entry, enum rtl_holding by);

/* Of the blocks that entries [first, end) made, those that outlive entry `last`. False when out of
 * memory. */
bool rtl_find_holders(struct rtl_trace *trace, const struct rtl_pool *pool, size_t first,
                      size_t end, size_t last, enum rtl_holding by, struct rtl_holders *holders);

#endif
