/* What a call of the runtime does, as far as the order of work goes. */
#ifndef RTL_MODEL_CALLS_H
#define RTL_MODEL_CALLS_H

#include "model/trace.h"

enum rtl_call_role {
    RTL_CALL_OTHER,
    RTL_CALL_LAUNCHES,
    RTL_CALL_LAUNCHES_GRAPH,
    RTL_CALL_COPIES_LATER, /* though with pageable memory it may wait after all */
    RTL_CALL_COPIES,
    RTL_CALL_ALLOCATES, /* or frees */
    RTL_CALL_RECORDS_EVENT,
    RTL_CALL_ORDERS_STREAM, /* after an event */
    RTL_CALL_AWAITS_EVENT,  /* from here on, the host waits */
    RTL_CALL_AWAITS_STREAM,
    RTL_CALL_AWAITS_DEVICE,
};

/* Any slice will do. The runtime's own record of an allocation counts as a call. */
enum rtl_call_role rtl_call_role_of(struct rtl_trace *trace, const struct rtl_slice *slice);

#endif
