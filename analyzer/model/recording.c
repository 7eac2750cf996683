/* What the tracer was not asked to record, which is not the same as none of it. */
#include "model/recording.h"

#include "spool/domains.h"

/* For the two that are recorded unless a bit says otherwise, that bit. */
const struct rtl_recordable_terms rtl_recordables[RTL_RECORDABLES] = {
    [RTL_RECORDS_KERNELS] = {"kernel", "kernels", SPOOL_NO_KERNELS},
    [RTL_RECORDS_MARKERS] = {"marker", "markers", SPOOL_NO_MARKERS},
    [RTL_RECORDS_COPIES] = {"memory_copy", "copies", SPOOL_MEMORY_COPY},
    [RTL_RECORDS_HIP_WORK] = {"hip_work", "HIP calls", SPOOL_HIP_WORK | SPOOL_HIP_RUNTIME},
    [RTL_RECORDS_RCCL_WORK] = {"rccl_work", "RCCL calls", SPOOL_RCCL_WORK | SPOOL_RCCL},
    [RTL_RECORDS_HIP_RUNTIME] = {"hip_runtime", "other HIP calls", SPOOL_HIP_RUNTIME},
    [RTL_RECORDS_HIP_COMPILER] = {"hip_compiler", "the compiler's HIP calls", SPOOL_HIP_COMPILER},
    [RTL_RECORDS_HSA] = {"hsa", "HSA calls", SPOOL_HSA},
    [RTL_RECORDS_RCCL] = {"rccl", "other RCCL calls", SPOOL_RCCL},
    [RTL_RECORDS_ROCDECODE] = {"rocdecode", "rocDecode calls", SPOOL_ROCDECODE},
    [RTL_RECORDS_ROCJPEG] = {"rocjpeg", "rocJPEG calls", SPOOL_ROCJPEG},
    [RTL_RECORDS_ALLOCATIONS] = {"memory_allocation", "allocations", SPOOL_ALLOCATION},
    [RTL_RECORDS_SCRATCH] = {"scratch_memory", "scratch memory", SPOOL_SCRATCH},
    [RTL_RECORDS_DRIVER] = {"kfd", "the driver's events", SPOOL_KFD},
};

uint32_t rtl_unrecorded_with(unsigned domains)
{
    uint32_t bits = 0;
    domains ^= SPOOL_NO_KERNELS | SPOOL_NO_MARKERS;
    for (enum rtl_recordable what = 0; what < RTL_RECORDABLES; what++)
        bits |= (uint32_t) !(domains & rtl_recordables[what].domains) << what;
    return bits;
}

struct rtl_unrecorded rtl_trace_unrecorded(const struct rtl_trace *trace)
{
    struct rtl_unrecorded bits = {trace->processes.count > 1 ? UINT32_MAX : 0, 0};
    for (size_t i = 1; i < trace->processes.count; i++) {
        bits.in_all &= trace->processes.items[i].unrecorded;
        bits.in_any |= trace->processes.items[i].unrecorded;
    }
    return bits;
}

bool rtl_trace_omits_calls(const struct rtl_trace *trace)
{
    const uint32_t calls = 1 << RTL_RECORDS_HIP_WORK | 1 << RTL_RECORDS_RCCL_WORK |
                           1 << RTL_RECORDS_HIP_COMPILER | 1 << RTL_RECORDS_HSA |
                           1 << RTL_RECORDS_ROCDECODE | 1 << RTL_RECORDS_ROCJPEG;
    return (rtl_trace_unrecorded(trace).in_all & calls) == calls;
}
