/*
 * Replays a captured graph, as a serving engine does, with a plain kernel after each replay.
 * Usage: hip_graph NODES BRANCHES REPLAYS wait|no-wait
 */
#include "hip_util.h"

#include <cstring>
#include <vector>

extern "C" __global__ void node(int)
{
}
extern "C" __global__ void sample()
{
}

/* One node leads to all the branches, and they to one last node. */
static hipGraphExec_t capture(hipStream_t stream, int nodes, int branches)
{
    std::vector<hipStream_t> streams{stream};
    hipEvent_t event = new_event();
    hipGraph_t graph;
    hipGraphExec_t runnable;
    while ((int)streams.size() < branches)
        streams.push_back(new_stream());
    CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    node<<<1, 64, 0, stream>>>(0);
    for (int branch = 1; branch < branches; branch++) {
        CHECK(hipEventRecord(event, stream));
        CHECK(hipStreamWaitEvent(streams[branch], event, 0));
    }
    for (int number = 1; number < nodes - 1; number++)
        node<<<number + 1, 64, 0, streams[number % branches]>>>(number);
    for (int branch = 1; branch < branches; branch++) {
        CHECK(hipEventRecord(event, streams[branch]));
        CHECK(hipStreamWaitEvent(stream, event, 0));
    }
    node<<<nodes, 64, 0, stream>>>(nodes - 1);
    CHECK(hipStreamEndCapture(stream, &graph));
    CHECK(hipGraphInstantiate(&runnable, graph, nullptr, nullptr, 0));
    return runnable;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return fputs("usage: hip_graph NODES BRANCHES REPLAYS wait|no-wait\n", stderr), 2;
    hipStream_t stream = new_stream();
    hipGraphExec_t runnable = capture(stream, atoi(argv[1]), atoi(argv[2]));
    for (int replays = atoi(argv[3]); replays--;) {
        CHECK(hipGraphLaunch(runnable, stream));
        sample<<<1, 64, 0, stream>>>();
        if (strcmp(argv[4], "wait") == 0)
            CHECK(hipStreamSynchronize(stream));
    }
    CHECK(hipDeviceSynchronize());
}
