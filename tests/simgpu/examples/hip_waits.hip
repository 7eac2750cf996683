/* Streams that wait for each other. Each kernel's name is its own. Usage: hip_waits NAME */
#include "hip_util.h"

#include <cstring>

#define KERNEL(name)                  \
    extern "C" __global__ void name() \
    {                                 \
    }
KERNEL(slow_a)
KERNEL(slow_b)
KERNEL(first)
KERNEL(second)

static hipStream_t a, b, c;
static hipEvent_t event;

static void follow(hipStream_t waiter, hipStream_t awaited)
{
    CHECK(hipEventRecord(event, awaited));
    CHECK(hipStreamWaitEvent(waiter, event, 0));
}

static void pending()
{
    slow_a<<<1, 64, 0, a>>>();
    follow(b, a);
    first<<<1, 64, 0, b>>>();
    second<<<1, 64, 0, b>>>();
}

/* HIP needs no packet for this wait. */
static void already_met()
{
    slow_a<<<1, 64, 0, a>>>();
    CHECK(hipEventRecord(event, a));
    CHECK(hipEventSynchronize(event));
    CHECK(hipStreamWaitEvent(b, event, 0));
    first<<<1, 64, 0, b>>>();
}

static void two_streams()
{
    slow_a<<<1, 64, 0, a>>>();
    slow_b<<<1, 64, 0, b>>>();
    follow(c, a);
    follow(c, b);
    first<<<1, 64, 0, c>>>();
}

/* Stream b launches nothing, as RCCL's inner streams do. */
static void relayed()
{
    for (int step = 0; step < 100; step++) {
        first<<<step + 1, 64, 0, a>>>();
        follow(b, a);
        follow(c, b);
        second<<<step + 1, 64, 0, c>>>();
    }
}

static void stop_event()
{
    CHECK(hipExtLaunchKernel((const void *)slow_a, 1, 64, nullptr, 0, a, nullptr, event, 0));
    CHECK(hipStreamWaitEvent(b, event, 0));
    first<<<1, 64, 0, b>>>();
}

static void copied()
{
    const size_t bytes = 64 << 20;
    void *host, *device;
    CHECK(hipHostMalloc(&host, bytes));
    CHECK(hipMalloc(&device, bytes));
    slow_a<<<1, 64, 0, a>>>();
    follow(b, a);
    CHECK(hipMemcpyAsync(device, host, bytes, hipMemcpyHostToDevice, b));
    follow(c, b);
    first<<<1, 64, 0, c>>>();
}

/* The graph is never launched, so nothing has waited. */
static void captured()
{
    hipGraph_t graph;
    slow_a<<<1, 64, 0, a>>>();
    slow_b<<<1, 64, 0, b>>>();
    CHECK(hipStreamBeginCapture(a, hipStreamCaptureModeRelaxed));
    first<<<1, 64, 0, a>>>();
    follow(b, a);
    first<<<1, 64, 0, b>>>();
    follow(a, b);
    CHECK(hipStreamEndCapture(a, &graph));
    second<<<1, 64, 0, a>>>();
    second<<<1, 64, 0, b>>>();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)();
    } cases[] = {{"pending", pending},  {"already-met", already_met}, {"two-streams", two_streams},
                 {"relayed", relayed},  {"stop-event", stop_event},   {"copied", copied},
                 {"captured", captured}};
    for (auto &one : cases)
        if (argc == 2 && strcmp(argv[1], one.name) == 0) {
            a = new_stream(), b = new_stream(), c = new_stream();
            event = new_event();
            one.run();
            CHECK(hipDeviceSynchronize());
            return 0;
        }
    return fputs("usage: hip_waits NAME\n", stderr), 2;
}
