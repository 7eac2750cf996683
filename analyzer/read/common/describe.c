/* Small things that several readers say about a trace. */
#include "read/common/describe.h"

#include <inttypes.h>
#include <stdio.h>

rtl_str rtl_numbered_name(struct rtl_trace *trace, const char *prefix, int64_t number)
{
    char name[128];
    snprintf(name, sizeof name, "%.64s_%" PRId64, prefix, number == RTL_UNKNOWN ? 0 : number);
    return rtl_trace_string(trace, name);
}

void rtl_describe_gpu(struct rtl_trace *trace, const struct rtl_gpu *description)
{
    for (size_t i = 1; i < trace->gpus.count; i++) {
        struct rtl_gpu *gpu = &trace->gpus.items[i];
        if (gpu->id == description->id) {
            struct rtl_gpu described = *description;
            described.agent = gpu->agent;
            described.handle = gpu->handle;
            *gpu = described;
        }
    }
}

void rtl_describe_process(struct rtl_trace *trace, int64_t pid, struct rtl_span program,
                          int64_t start_ns, int64_t end_ns)
{
    while (rtl_span_has(program, "/"))
        program = rtl_span_after(program, "/");
    uint32_t index = rtl_trace_process(trace, pid);
    if (!index)
        return;
    struct rtl_process *process = &trace->processes.items[index];
    process->name = rtl_trace_intern(trace, program.data, program.size);
    if (start_ns >= 0 && start_ns <= end_ns && end_ns <= RTL_TIME_LIMIT) {
        process->start_ns = start_ns;
        process->end_ns = end_ns;
    }
}

int64_t rtl_last_time(const struct rtl_trace *trace)
{
    int64_t end_ns = -RTL_TIME_LIMIT;
    for (size_t i = 0; i < trace->slices.count; i++)
        end_ns = RTL_MAX(end_ns, trace->slices.items[i].end_ns);
    for (size_t i = 0; i < trace->ops.count; i++)
        end_ns = RTL_MAX(end_ns, trace->ops.items[i].end_ns);
    return end_ns;
}
