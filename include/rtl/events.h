/* A trace's events, in order of their start. The rules of trace.h hold. */
#ifndef RTL_EVENTS_H
#define RTL_EVENTS_H

#include "trace.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct rtl_events;

/* Its texts are valid until the trace is closed, and empty if the trace does not give them. */
struct rtl_event_info {
    /* On a GPU: "kernel", "copy", "fill" or "gpu". On the host: "call", "marker" or "host". */
    const char *kind;
    const char *name;     /* of a kernel: demangled */
    const char *category; /* of a host event, as the file has it, such as "cpu_op" */
    int64_t start_ns, end_ns;
    /* The rest may be RTL_NOT_RECORDED. */
    int64_t pid, tid; /* of GPU work: who launched it */
    int64_t gpu, queue, stream;
    int64_t correlation; /* the same for a call and the GPU work that it made */
    int64_t bytes;       /* of a copy or fill */
    /* Of a kernel, in work-items; 0 if not recorded. A bare product is in the first. */
    int64_t grid[3], workgroup[3];
};

/* Reads all events into memory. Close them before the trace. */
struct rtl_events *rtl_open_events(struct rtl_trace *trace);
void rtl_close_events(struct rtl_events *events); /* accepts NULL */

/* Events are counted from 0. Reading fails if there is no such event. */
size_t rtl_event_count(const struct rtl_events *events);
bool rtl_read_event(const struct rtl_events *events, size_t index, struct rtl_event_info *event,
                    size_t size);

/* What else the file says of an event, as a JSON object. Valid until the next such call. */
const char *rtl_event_args(struct rtl_events *events, size_t index);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
