/* CPU cost of a HIP kernel launch, from a stack that is so many FRAMES deeper. */
#include "bench.h"
#include "hip_util.h"

__global__ void empty(int)
{
}

static hipStream_t stream;
static hipEvent_t done;

static int frames;

__attribute__((noinline)) static void submit_below(int depth, int count)
{
    if (depth)
        submit_below(depth - 1, count);
    while (!depth && count--)
        empty<<<4, 64, 0, stream>>>(count);
    __asm__ volatile("" ::: "memory"); /* or the call would become a jump */
}

static void submit(int count)
{
    submit_below(frames, count);
    CHECK(hipEventRecord(done, stream));
}

static int finished()
{
    return hipEventQuery(done) == hipSuccess;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return fputs("usage: hip_bench [FRAMES] DISPATCHES\n", stderr), 2;
    frames = argc > 2 ? atoi(argv[1]) : 0;
    bench_begin();
    stream = new_stream();
    CHECK(hipEventCreateWithFlags(&done, hipEventDisableTiming));
    bench_run(atol(argv[argc - 1]), submit, finished);
}
