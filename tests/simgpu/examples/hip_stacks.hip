/*
 * Launches from many kinds of native stack, each with a number of workgroups of its own, and prints
 * that number with the function and line. With "hang" it only launches a kernel, and waits.
 */
#include "hip_util.h"

#include <alloca.h>
#include <atomic>
#include <cstring>
#include <stdexcept>
#include <thread>
#include <vector>

#define OUT_OF_LINE __attribute__((noinline))
/* What follows a call keeps it from becoming a jump. */
#define STAY() __asm__ volatile("" ::: "memory")
#define LAUNCH(name)                                  \
    do {                                              \
        const int groups = ++launches;                \
        printf("%d %s %d\n", groups, name, __LINE__); \
        work<<<groups, 64, 0, stream>>>();            \
        STAY();                                       \
    } while (0)

__global__ void work()
{
}

static std::atomic<int> launches;
static hipStream_t stream;

static inline __attribute__((always_inline)) void inlined()
{
    LAUNCH("inlined");
}

namespace model
{
struct Layer {
    OUT_OF_LINE void forward();
};

void Layer::forward()
{
    LAUNCH("model::Layer::forward");
    inlined();
    LAUNCH("model::Layer::forward");
}
} // namespace model

OUT_OF_LINE void with_alloca(int bytes)
{
    char *room = (char *)alloca(bytes);
    memset(room, 1, bytes);
    model::Layer().forward();
    __asm__ volatile("" : : "r"(room) : "memory");
}

OUT_OF_LINE void throws()
{
    LAUNCH("throws");
    throw std::runtime_error("thrown");
}

OUT_OF_LINE void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        LAUNCH("descend");
    STAY();
}

OUT_OF_LINE void step(int number)
{
    with_alloca(16 + 100 * (number % 4));
    descend(number % 5);
    try {
        throws();
    } catch (const std::runtime_error &) {
        LAUNCH("step");
    }
}

OUT_OF_LINE hipGraphExec_t capture()
{
    hipGraph_t graph;
    hipGraphExec_t runnable;
    CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    model::Layer().forward();
    CHECK(hipStreamEndCapture(stream, &graph));
    CHECK(hipGraphInstantiate(&runnable, graph, nullptr, nullptr, 0));
    return runnable;
}

OUT_OF_LINE void replay(hipGraphExec_t graph)
{
    CHECK(hipGraphLaunch(graph, stream));
    STAY();
}

OUT_OF_LINE void move_data()
{
    void *host, *device;
    CHECK(hipHostMalloc(&host, 1 << 22));
    CHECK(hipMalloc(&device, 1 << 22));
    CHECK(hipMemcpyAsync(device, host, 1 << 22, hipMemcpyHostToDevice, stream));
    CHECK(hipStreamSynchronize(stream));
    STAY();
}

int main(int argc, char **argv)
{
    stream = new_stream();
    if (argc > 1 && strcmp(argv[1], "hang") == 0) {
        descend(1);
    } else if (argc > 1) {
        const hipGraphExec_t graph = capture();
        for (int i = 0; i < 3; i++)
            replay(graph);
    } else {
        std::vector<std::thread> threads;
        for (int i = 0; i < 3; i++)
            threads.emplace_back([] {
                for (int number = 0; number < 20; number++)
                    step(number);
            });
        for (std::thread &thread : threads)
            thread.join();
        move_data();
    }
    CHECK(hipStreamSynchronize(stream));
}
