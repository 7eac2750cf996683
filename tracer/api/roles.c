/* What a function of HIP or of a library does with the GPU's work, as far as we follow it. */
#include "api/roles.h"

#include "core/common.h"

#include <fnmatch.h>
#include <stddef.h>

/* The first that matches holds. */
static const struct {
    const char *pattern;
    struct call_part part;
} parts[] = {
    {"hipblasLtMatmul", {ROLE_MATMUL, false}},
    {"hipblasLt*", {ROLE_OTHER, false}},
    {"???blas*", {ROLE_GEMM, false}},
    {"miopen*", {ROLE_CONVOLUTION, false}},

    {"hipGraphAddKernelNode", {ROLE_EDITS_GRAPH, false}},
    {"hipGraphAddChildGraphNode", {ROLE_EDITS_GRAPH, false}},
    {"hipGraphClone", {ROLE_EDITS_GRAPH, false}},
    {"hipGraphInstantiate*", {ROLE_EDITS_GRAPH, false}},
    {"hipGraphExecUpdate", {ROLE_EDITS_GRAPH, false}},
    {"hipGraphDestroy", {ROLE_EDITS_GRAPH, false}},
    {"hipGraphExecDestroy", {ROLE_EDITS_GRAPH, false}},
    {"hip*Node*", {ROLE_NONE, false}},
    {"hipGraphLaunch*", {ROLE_LAUNCHES_GRAPH, true}},
    {"hipLaunchHostFunc*", {ROLE_OTHER, true}},
    {"hip*Launch*", {ROLE_SUBMITS, true}},
    {"hip*Memcpy*", {ROLE_SUBMITS, true}},
    {"hip*Memset*", {ROLE_SUBMITS, true}},
    {"hipMemPrefetch*", {ROLE_OTHER, true}},
    {"hipEventRecord*", {ROLE_RECORDS_EVENT, true}},
    {"hipStreamWaitEvent*", {ROLE_AWAITS_EVENT, true}},
    {"hip*Synchronize*", {ROLE_OTHER, true}},
    {"hipStreamWaitValue*", {ROLE_SUBMITS, true}},
    {"hipStreamWriteValue*", {ROLE_SUBMITS, true}},
    {"hipStreamBatchMemOp*", {ROLE_SUBMITS, true}},
    {"hip*ExternalSemaphoresAsync", {ROLE_OTHER, true}},
    {"hipEventDestroy", {ROLE_DESTROYS_EVENT, false}},
    {"hipStreamBeginCapture*", {ROLE_BEGINS_CAPTURE, false}},
    {"hipStreamEndCapture*", {ROLE_ENDS_CAPTURE, false}},
    {"hipSetDevice", {ROLE_SETS_DEVICE, false}},
    {"hip*StreamCreate*", {ROLE_OTHER, false}},
    {"hip*Malloc*", {ROLE_ALLOCATES, false}},
    {"hip*Free*", {ROLE_ALLOCATES, false}},
    {"hipHostAlloc", {ROLE_ALLOCATES, false}},
    {"hipMemCreate", {ROLE_ALLOCATES, false}},
    {"hipMemRelease", {ROLE_ALLOCATES, false}},

    {"ncclAll*", {ROLE_OTHER, true}},
    {"ncclB*cast", {ROLE_OTHER, true}},
    {"ncclReduce*", {ROLE_OTHER, true}},
    {"ncclGather", {ROLE_OTHER, true}},
    {"ncclScatter", {ROLE_OTHER, true}},
    {"ncclSend", {ROLE_OTHER, true}},
    {"ncclRecv", {ROLE_OTHER, true}},
    {"mscclRunAlgo", {ROLE_OTHER, true}},
    {"ncclGroup*", {ROLE_OTHER, true}},
    {"ncclCommInit*", {ROLE_OTHER, true}},
    {"ncclCommSplit", {ROLE_OTHER, true}},
    {"ncclCommShrink", {ROLE_OTHER, true}},
    {"ncclCommGrow", {ROLE_OTHER, true}},
    {"ncclCommDestroy", {ROLE_OTHER, true}},
    {"ncclCommAbort", {ROLE_OTHER, true}},
};

struct call_part call_part_of(const char *function)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (fnmatch(parts[i].pattern, function, 0) == 0)
            return parts[i].part;
    return (struct call_part){ROLE_NONE, false};
}
