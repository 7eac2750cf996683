/*
 * Repeats a step that its words describe. Usage: hip_steps WORD... [and WORD...]
 * Each list of words is a rank, on a GPU and a thread of its own. Times are in microseconds.
 *   host:TIME                    the host works
 *   gemm:STREAM:TIME             a kernel; likewise norm and reduce, which is a collective
 *   many:COUNT:TIME:HOST_TIME    so many of norm on stream 0, with the host's work between
 *   graph:COUNT:TIME             the same kernels as one graph
 *   meet                         a collective that lasts until every rank has launched its own
 *   follow:WAITER:AWAITED        one stream waits for another
 *   wait:STREAM, sync            the host waits for a stream, or for the GPU
 * Run it with SIMGPU_KERNELS=gemm=arg,norm=arg,AllReduce=arg,AllGather=wait.
 */
#include "hip_util.h"

#include <atomic>
#include <chrono>
#include <string>
#include <thread>
#include <vector>

extern "C" __global__ void gemm(uint64_t)
{
}
extern "C" __global__ void layer_norm(uint64_t)
{
}
extern "C" __global__ void ncclDevKernel_AllReduce(uint64_t)
{
}
extern "C" __global__ void ncclDevKernel_AllGather(uint32_t *)
{
}

static const int STEPS = 21;
static uint32_t *released;
static std::atomic<size_t> arrived[STEPS];
static std::vector<std::vector<const char *>> ranks(1);

/* It sleeps through most of a long time, as the ranks may have no core each. */
static void work(long us)
{
    using namespace std::chrono;
    const auto end = steady_clock::now() + microseconds(us);
    std::this_thread::sleep_until(end - microseconds(200));
    while (steady_clock::now() < end) {
    }
}

struct Rank {
    hipStream_t streams[2] = {new_stream(), new_stream()};
    hipEvent_t event = new_event();
    hipGraphExec_t runnable = nullptr;

    void launch_many(long count, long us, long host_us)
    {
        for (long i = 0; i < count; i++) {
            work(host_us);
            layer_norm<<<1, 64, 0, streams[0]>>>(1000 * us);
        }
    }

    void launch_graph(long count, long us)
    {
        hipGraph_t graph;
        if (!runnable) {
            CHECK(hipStreamBeginCapture(streams[0], hipStreamCaptureModeRelaxed));
            launch_many(count, us, 0);
            CHECK(hipStreamEndCapture(streams[0], &graph));
            CHECK(hipGraphInstantiate(&runnable, graph, nullptr, nullptr, 0));
        }
        CHECK(hipGraphLaunch(runnable, streams[0]));
    }

    void act(const char *word, int step)
    {
        long a, b, c;
        if (sscanf(word, "host:%ld", &a) == 1) {
            work(a);
        } else if (sscanf(word, "gemm:%ld:%ld", &a, &b) == 2) {
            gemm<<<1, 64, 0, streams[a]>>>(1000 * b);
        } else if (sscanf(word, "norm:%ld:%ld", &a, &b) == 2) {
            layer_norm<<<1, 64, 0, streams[a]>>>(1000 * b);
        } else if (sscanf(word, "reduce:%ld:%ld", &a, &b) == 2) {
            ncclDevKernel_AllReduce<<<1, 64, 0, streams[a]>>>(1000 * b);
        } else if (sscanf(word, "many:%ld:%ld:%ld", &a, &b, &c) == 3) {
            launch_many(a, b, c);
        } else if (sscanf(word, "graph:%ld:%ld", &a, &b) == 2) {
            launch_graph(a, b);
        } else if (strcmp(word, "meet") == 0) {
            ncclDevKernel_AllGather<<<1, 64, 0, streams[0]>>>(&released[step]);
            if (++arrived[step] == ranks.size())
                __atomic_store_n(&released[step], 1, __ATOMIC_RELEASE);
        } else if (sscanf(word, "follow:%ld:%ld", &a, &b) == 2) {
            CHECK(hipEventRecord(event, streams[b]));
            CHECK(hipStreamWaitEvent(streams[a], event, 0));
        } else if (sscanf(word, "wait:%ld", &a) == 1) {
            CHECK(hipStreamSynchronize(streams[a]));
        } else {
            check_zero(strcmp(word, "sync"), word);
            CHECK(hipDeviceSynchronize());
        }
    }
};

static void run_rank(int number)
{
    CHECK(hipSetDevice(number));
    if (ranks.size() > 1)
        CHECK(hipSetDeviceFlags(hipDeviceScheduleBlockingSync));
    Rank rank;
    for (int step = 0; step < STEPS; step++) {
        const Range range("step");
        for (const char *word : ranks[number])
            rank.act(word, step);
    }
    CHECK(hipDeviceSynchronize());
}

int main(int argc, char **argv)
{
    std::vector<std::thread> threads;
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "and") == 0)
            ranks.emplace_back();
        else
            ranks.back().push_back(argv[i]);
    CHECK(hipHostMalloc(&released, STEPS * sizeof *released));
    memset(released, 0, STEPS * sizeof *released);
    for (size_t number = 0; number < ranks.size(); number++)
        threads.emplace_back(run_rank, number);
    for (std::thread &thread : threads)
        thread.join();
}
