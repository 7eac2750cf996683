/* Finding attributes among an event's args. */
#ifndef RTL_READ_COMMON_ARG_ATTRS_H
#define RTL_READ_COMMON_ARG_ATTRS_H

#include "read/common/attrs.h"

/* What each key of one trace means, worked out once. A zeroed one is ready. */
struct rtl_attr_keys {
    RTL_ARRAY(uint8_t) meanings; /* by the key's id */
};

/* The attribute that `arg` stated, or RTL_ATTR_NONE if it says something else, or more. */
enum rtl_attr rtl_attrs_take_arg(struct rtl_attrs *attrs, struct rtl_attr_keys *keys,
                                 struct rtl_trace *trace, const struct rtl_arg *arg);
void rtl_attr_keys_free(struct rtl_attr_keys *keys);

#endif
