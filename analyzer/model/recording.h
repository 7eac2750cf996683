/* What the tracer was not asked to record, which is not the same as none of it. */
#ifndef RTL_MODEL_RECORDING_H
#define RTL_MODEL_RECORDING_H

#include "model/trace.h"

/* The bits of rtl_process.unrecorded are 1 << these. */
enum rtl_recordable {
    RTL_RECORDS_KERNELS,
    RTL_RECORDS_MARKERS,
    RTL_RECORDS_COPIES,
    RTL_RECORDS_HIP_WORK,
    RTL_RECORDS_RCCL_WORK,
    RTL_RECORDS_BY_DEFAULT, /* those before it; the rest take an option */
    RTL_RECORDS_HIP_RUNTIME = RTL_RECORDS_BY_DEFAULT,
    RTL_RECORDS_HIP_COMPILER,
    RTL_RECORDS_HSA,
    RTL_RECORDS_RCCL,
    RTL_RECORDS_ROCDECODE,
    RTL_RECORDS_ROCJPEG,
    RTL_RECORDS_ALLOCATIONS,
    RTL_RECORDS_SCRATCH,
    RTL_RECORDS_DRIVER,
    RTL_RECORDABLES,
};

extern const struct rtl_recordable_terms {
    const char *name;  /* in the database and in JSON */
    const char *words; /* for people */
    unsigned domains;  /* the tracer's, of which any one records it */
} rtl_recordables[RTL_RECORDABLES];

/* The bits for a process that has these of the tracer's domains on. */
uint32_t rtl_unrecorded_with(unsigned domains);

/* The bits that all of a trace's processes have, and those that any has. */
struct rtl_unrecorded {
    uint32_t in_all, in_any;
};

/* What was not recorded in all of its processes, and in any. */
struct rtl_unrecorded rtl_trace_unrecorded(const struct rtl_trace *trace);

static inline bool rtl_trace_omits(const struct rtl_trace *trace, enum rtl_recordable what)
{
    return rtl_trace_unrecorded(trace).in_all >> what & 1;
}

/* A count or a time of that kind, or RTL_UNKNOWN. */
static inline int64_t rtl_if_recorded(const struct rtl_trace *trace, enum rtl_recordable what,
                                      int64_t value)
{
    return !value && rtl_trace_omits(trace, what) ? RTL_UNKNOWN : value;
}

/* Whether no call of any library was recorded. */
bool rtl_trace_omits_calls(const struct rtl_trace *trace);

#endif
