/* The numbers that profilers give about one event. Each tool has its own words for
 * them, as columns, arguments or annotations; here they are gathered and become the event's fields.
 */
#ifndef RTL_READ_COMMON_ATTRS_H
#define RTL_READ_COMMON_ATTRS_H

#include "read/common/agents.h"
#include "read/common/describe.h"
#include "read/common/words.h"

enum rtl_attr {
    RTL_ATTR_NONE,
    RTL_ATTR_START,
    RTL_ATTR_END,
    RTL_ATTR_DURATION,
    RTL_ATTR_CORRELATION,
    RTL_ATTR_PID,
    RTL_ATTR_TID, /* those up to here are fields of a slice too */
    RTL_ATTR_LAUNCH,
    RTL_ATTR_DISPATCH,
    RTL_ATTR_QUEUE,
    RTL_ATTR_STREAM,
    RTL_ATTR_BYTES,
    /* A device is a GPU's index. Each is followed by the same place as an agent's key. */
    RTL_ATTR_DEVICE,
    RTL_ATTR_AGENT,
    RTL_ATTR_FROM_DEVICE,
    RTL_ATTR_FROM_AGENT,
    RTL_ATTR_TO_DEVICE,
    RTL_ATTR_TO_AGENT,
    /* The grid counts work-items beside a workgroup, as in HSA, and blocks beside a block. */
    RTL_ATTR_GRID,
    RTL_ATTR_GRID_Y,
    RTL_ATTR_GRID_Z,
    RTL_ATTR_WORKGROUP,
    RTL_ATTR_WORKGROUP_Y,
    RTL_ATTR_WORKGROUP_Z,
    RTL_ATTR_BLOCK,
    RTL_ATTR_BLOCK_Y,
    RTL_ATTR_BLOCK_Z,
    RTL_ATTR_LDS,
    RTL_ATTR_DYNAMIC_LDS, /* adds to the other */
    RTL_ATTR_SCRATCH,
    RTL_ATTR_VGPR,
    RTL_ATTR_AGPR,
    RTL_ATTR_SGPR,
    RTL_ATTRS,
};

/* Setting `known` to 0 empties it. */
struct rtl_attrs {
    uint64_t known; /* a bit for each attribute */
    int64_t values[RTL_ATTRS];
};

static inline bool rtl_attrs_have(const struct rtl_attrs *attrs, enum rtl_attr attr)
{
    return attrs->known >> attr & 1;
}

static inline int64_t rtl_attr_or(const struct rtl_attrs *attrs, enum rtl_attr attr,
                                  int64_t fallback)
{
    return rtl_attrs_have(attrs, attr) ? attrs->values[attr] : fallback;
}

/* Does nothing for RTL_UNKNOWN. */
static inline void rtl_attrs_set(struct rtl_attrs *attrs, enum rtl_attr attr, int64_t value)
{
    if (value != RTL_UNKNOWN) {
        attrs->known |= (uint64_t)1 << attr;
        attrs->values[attr] = value;
    }
}

static inline void rtl_attrs_default(struct rtl_attrs *attrs, enum rtl_attr attr, int64_t value)
{
    if (!rtl_attrs_have(attrs, attr))
        rtl_attrs_set(attrs, attr, value);
}

/* The attribute that a column or an arg of this name gives, or RTL_ATTR_NONE. */
enum rtl_attr rtl_attr_named(struct rtl_span name);

/* Takes a number, three sizes such as "[8, 8, 1]", or an agent such as "Agent 2" or "GPU-0". */
bool rtl_attrs_parse(struct rtl_attrs *attrs, enum rtl_attr attr, struct rtl_span text);
/* Takes what it knows of "regs:38 grid:160,1,1" or "( sizeBytes(4096) kind(1))". */
void rtl_attrs_parse_details(struct rtl_attrs *attrs, struct rtl_span details);

/* An index into the trace's shapes. */
uint32_t rtl_attrs_shape(const struct rtl_attrs *attrs, struct rtl_trace *trace,
                         rtl_str short_name);

/* Completes an op that has its `kind`, its name in `spelling`, and perhaps a `direction`. Missing
 * times become impossible ones. `agents` may be NULL. */
void rtl_attrs_fill_op(const struct rtl_attrs *attrs, struct rtl_agents *agents,
                       struct rtl_trace *trace, struct rtl_op *op);
/* Completes a slice that has its name and category. */
void rtl_attrs_fill_slice(const struct rtl_attrs *attrs, enum rtl_role role,
                          struct rtl_trace *trace, struct rtl_slice *slice);

static inline bool rtl_attrs_grid_is_in_blocks(const struct rtl_attrs *attrs)
{
    return rtl_attrs_have(attrs, RTL_ATTR_BLOCK) && !rtl_attrs_have(attrs, RTL_ATTR_WORKGROUP);
}

#endif
