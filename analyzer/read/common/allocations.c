/* Where a foreign file's allocation lies, as the args of model/memory.h. */
#include "read/common/allocations.h"

#include "text/digits.h"
#include "text/number.h"

#include <inttypes.h>
#include <stdio.h>

int64_t rtl_allocation_gpu(struct rtl_agents *agents, struct rtl_trace *trace, int64_t agent)
{
    const uint32_t gpu = rtl_agents_find(agents, agent) ? rtl_agents_gpu(agents, trace, agent) : 0;
    return gpu ? trace->gpus.items[gpu].id : RTL_UNKNOWN;
}

size_t rtl_allocation_args(struct rtl_trace *trace, struct rtl_agents *agents,
                           const struct rtl_attrs *attrs, struct rtl_span address,
                           struct rtl_arg args[RTL_MOST_ALLOCATION_ARGS])
{
    const int64_t gpu =
        rtl_allocation_gpu(agents, trace, rtl_attr_or(attrs, RTL_ATTR_AGENT, RTL_UNKNOWN));
    size_t count = 0;
    int64_t place;
    char text[RTL_NUMBER_ROOM];
    if (rtl_attrs_have(attrs, RTL_ATTR_BYTES))
        args[count++] =
            rtl_integer_arg(rtl_trace_string(trace, "bytes"), attrs->values[RTL_ATTR_BYTES]);
    if (rtl_parse_integer(address, &place) && place)
        args[count++] =
            rtl_text_arg(trace, rtl_trace_string(trace, "address"), text,
                         (size_t)snprintf(text, sizeof text, "0x%" PRIx64, (uint64_t)place));
    if (rtl_attr_or(attrs, RTL_ATTR_QUEUE, 0) > 0)
        args[count++] =
            rtl_integer_arg(rtl_trace_string(trace, "queue"), attrs->values[RTL_ATTR_QUEUE]);
    if (gpu != RTL_UNKNOWN)
        args[count++] = rtl_integer_arg(rtl_trace_string(trace, "gpu"), gpu);
    return count;
}
