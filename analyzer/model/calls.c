/* What a call of the runtime does, as far as the order of work goes. */
#include "model/calls.h"

#include "model/links.h"
#include "model/memory.h"

#include <fnmatch.h>

/* For HIP and CUDA alike. The first that matches holds. */
static const struct {
    const char *pattern;
    enum rtl_call_role role;
} roles[] = {
    {"*Node*", RTL_CALL_OTHER},
    {"*GraphLaunch*", RTL_CALL_LAUNCHES_GRAPH},
    {"*Launch*", RTL_CALL_LAUNCHES},
    {"*Memset*", RTL_CALL_LAUNCHES},
    {"*Memcpy*Async*", RTL_CALL_COPIES_LATER},
    {"*Memcpy*", RTL_CALL_COPIES},
    {"*EventRecord*", RTL_CALL_RECORDS_EVENT},
    {"*StreamWaitEvent*", RTL_CALL_ORDERS_STREAM},
    {"*EventSynchronize*", RTL_CALL_AWAITS_EVENT},
    {"*StreamSynchronize*", RTL_CALL_AWAITS_STREAM},
    {"*Synchronize*", RTL_CALL_AWAITS_DEVICE},
    {"*Async*", RTL_CALL_OTHER},
    {"*[Aa]lloc*", RTL_CALL_ALLOCATES},
    {"*Free*", RTL_CALL_ALLOCATES},
    {"*HostRegister*", RTL_CALL_ALLOCATES},
};

static enum rtl_call_role role_named(const char *name)
{
    for (size_t i = 0; i < RTL_COUNT(roles); i++)
        if (fnmatch(roles[i].pattern, name, 0) == 0)
            return roles[i].role;
    return RTL_CALL_OTHER;
}

enum rtl_call_role rtl_call_role_of(struct rtl_trace *trace, const struct rtl_slice *slice)
{
    struct rtl_memory_event event;
    if (!rtl_is_runtime_call(slice))
        return slice->kind == RTL_SLICE_OTHER && rtl_memory_event_of(trace, slice, &event) &&
                       event.operation < RTL_SCRATCH_ALLOCATE
                   ? RTL_CALL_ALLOCATES
                   : RTL_CALL_OTHER;
    uint64_t *known = rtl_map_at(&trace->call_roles, slice->name);
    trace->out_of_memory |= !known;
    if (known && !*known)
        *known = 1 + role_named(rtl_trace_text(trace, slice->name));
    return known ? (enum rtl_call_role)(*known - 1) : RTL_CALL_OTHER;
}
