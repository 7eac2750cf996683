/* CPU cost of a kernel in a replayed graph. */
#include "bench.h"
#include "hip_util.h"

__global__ void empty(int)
{
}

static hipStream_t stream;
static hipGraphExec_t runnable;
static hipEvent_t done;

/* The graph is one whole burst. */
static void submit(int)
{
    CHECK(hipGraphLaunch(runnable, stream));
    CHECK(hipEventRecord(done, stream));
}

static int finished()
{
    return hipEventQuery(done) == hipSuccess;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return fputs("usage: hip_graph_bench DISPATCHES\n", stderr), 2;
    bench_begin();
    hipGraph_t graph;
    stream = new_stream();
    CHECK(hipEventCreateWithFlags(&done, hipEventDisableTiming));
    CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    for (int node = 0; node < BENCH_BURST; node++)
        empty<<<4, 64, 0, stream>>>(node);
    CHECK(hipStreamEndCapture(stream, &graph));
    CHECK(hipGraphInstantiate(&runnable, graph, nullptr, nullptr, 0));
    bench_run(atol(argv[1]), submit, finished);
}
