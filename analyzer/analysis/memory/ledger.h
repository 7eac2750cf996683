/* Every allocation and free of a loaded trace, paired, with what was in use after each. */
#ifndef RTL_ANALYSIS_MEMORY_LEDGER_H
#define RTL_ANALYSIS_MEMORY_LEDGER_H

#include "model/trace.h"

#define RTL_NEVER_FREED UINT32_MAX

struct rtl_entry {
    int64_t time_ns, address;
    int64_t bytes;               /* negative for a free */
    int64_t allocated, reserved; /* the second may be RTL_UNKNOWN */
    const struct rtl_slice *slice;
    uint32_t frame; /* the innermost of its stack, or 0 */
    rtl_str range;  /* the marker around it, or 0 */
    uint32_t freed; /* the place of its free; 0 if it is no block that can be followed */
    bool has_failed;
};

/* What one allocator holds on one device. */
struct rtl_pool {
    int64_t gpu; /* its number; RTL_UNKNOWN for the host */
    int64_t pid; /* of PyTorch's allocator; RTL_UNKNOWN for the runtime's, which serves all */
    RTL_ARRAY(struct rtl_entry) entries; /* by time; there is at least one */
    size_t peak;                         /* the first with the most allocated */
};

/* A zeroed one is empty. */
struct rtl_ledger {
    RTL_ARRAY(struct rtl_pool) pools; /* the host's only if there is no other */
};

/* Free it whatever the outcome. */
bool rtl_ledger_build(struct rtl_ledger *ledger, struct rtl_trace *trace, struct rtl_error *err);
void rtl_ledger_free(struct rtl_ledger *ledger);

/* How many entries there are before a time. */
size_t rtl_entries_before(const struct rtl_pool *pool, int64_t time_ns);

#endif
