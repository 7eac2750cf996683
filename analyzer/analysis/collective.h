/* Telling the kernels that communicate between GPUs. */
#ifndef RTL_ANALYSIS_COLLECTIVE_H
#define RTL_ANALYSIS_COLLECTIVE_H

#include <stdbool.h>
#include <string.h>

static inline bool rtl_is_collective(const char *kernel)
{
    return strcasestr(kernel, "nccl") || strcasestr(kernel, "rccl") ||
           strcasestr(kernel, "cross_device_reduce");
}

#endif
