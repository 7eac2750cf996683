/*
 * Collectives through RCCL. Usage: rccl processes|threads RANKS LATE_RANK
 * Each step has an all-reduce of all ranks, and an all-gather within the even and the odd ones.
 * At the end come two all-reduces in one group, and a broadcast.
 *
 * Or, as the rank in RANK of a job whose hosts share the working directory:
 *     rccl stalls|goes-on SKIPPING_RANK STEP
 * Each step has an all-reduce and a broadcast. One rank skips an all-reduce, and then does as
 * named.
 */
#include "hip_util.h"

#include <cstring>
#include <pthread.h>
#include <rccl/rccl.h>
#include <string>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#define CHECK_RCCL(call) check_zero(call, #call)

static const size_t COUNT = 1 << 18;
static const int STEPS = 6, DELAY_US = 100000;

/* Simulated kernels do not wait for their peers, so the ranks meet here after each step. */
static struct Shared {
    pthread_barrier_t barrier;
    ncclUniqueId id;
} * shared;

extern "C" __global__ void gemm(float *)
{
}

static void run_rank(int rank, int ranks, bool is_late)
{
    ncclComm_t world, half;
    float *data;
    CHECK(hipSetDevice(rank));
    if (rank == 0)
        CHECK_RCCL(ncclGetUniqueId(&shared->id));
    pthread_barrier_wait(&shared->barrier);
    CHECK_RCCL(ncclCommInitRank(&world, ranks, shared->id, rank));
    CHECK_RCCL(ncclCommSplit(world, ranks > 2 ? rank % 2 : 0, rank, &half, nullptr));
    CHECK(hipMalloc(&data, ranks * COUNT * sizeof *data));
    hipStream_t stream = new_stream();
    for (int step = 0; step < STEPS; step++) {
        pthread_barrier_wait(&shared->barrier);
        usleep(is_late ? DELAY_US : 0);
        gemm<<<1, 64, 0, stream>>>(data);
        CHECK_RCCL(ncclAllReduce(data, data, COUNT, ncclFloat, ncclSum, world, stream));
        CHECK_RCCL(ncclAllGather(data, data, COUNT / 4, ncclBfloat16, half, stream));
        CHECK(hipStreamSynchronize(stream));
    }
    CHECK_RCCL(ncclGroupStart());
    CHECK_RCCL(ncclAllReduce(data, data, COUNT, ncclFloat, ncclSum, world, stream));
    CHECK_RCCL(
        ncclAllReduce(data + COUNT, data + COUNT, COUNT / 2, ncclFloat, ncclSum, world, stream));
    CHECK_RCCL(ncclGroupEnd());
    CHECK_RCCL(ncclBroadcast(data, data, COUNT / 2, ncclHalf, 0, world, stream));
    CHECK(hipStreamSynchronize(stream));
    pthread_barrier_wait(&shared->barrier);
    CHECK_RCCL(ncclCommDestroy(half));
    CHECK_RCCL(ncclCommDestroy(world));
}

static void run_processes(int ranks, int late)
{
    for (int rank = 0; rank < ranks; rank++)
        if (fork() == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL); /* or it would wait for ever for a rank that failed */
            setenv("RANK", std::to_string(rank).c_str(), 1);
            setenv("WORLD_SIZE", std::to_string(ranks).c_str(), 1);
            run_rank(rank, ranks, rank == late);
            exit(0);
        }
    for (int status; wait(&status) > 0;)
        check_zero(status, "a rank");
}

static void run_threads(int ranks, int late)
{
    std::vector<std::thread> all;
    for (int rank = 0; rank < ranks; rank++)
        all.emplace_back(run_rank, rank, ranks, rank == late);
    for (std::thread &thread : all)
        thread.join();
}

static ncclUniqueId exchange_id(int rank)
{
    ncclUniqueId id;
    if (rank == 0) {
        CHECK_RCCL(ncclGetUniqueId(&id));
        FILE *file = fopen("id.new", "w");
        check_zero(fwrite(&id, sizeof id, 1, file) != 1 || fclose(file) || rename("id.new", "id"),
                   "writing the id");
        return id;
    }
    FILE *file;
    while (!(file = fopen("id", "r")))
        usleep(10000);
    check_zero(fread(&id, sizeof id, 1, file) != 1 || fclose(file), "reading the id");
    return id;
}

static __attribute__((noinline)) void wait_for_a_batch()
{
    for (;;)
        sleep(1);
}

static void run_on_a_host(bool stalls, int skipping_rank, int skipped_step)
{
    const int rank = atoi(getenv("RANK")), ranks = atoi(getenv("WORLD_SIZE"));
    ncclComm_t world;
    float *data;
    CHECK_RCCL(ncclCommInitRank(&world, ranks, exchange_id(rank), rank));
    CHECK(hipMalloc(&data, COUNT * sizeof *data));
    hipStream_t stream = new_stream();
    for (int step = 0; step < STEPS; step++) {
        gemm<<<1, 64, 0, stream>>>(data);
        if (rank != skipping_rank || step != skipped_step)
            CHECK_RCCL(ncclAllReduce(data, data, COUNT, ncclFloat, ncclSum, world, stream));
        else if (stalls)
            wait_for_a_batch();
        CHECK_RCCL(ncclBroadcast(data, data, COUNT / 2, ncclHalf, 0, world, stream));
        CHECK(hipStreamSynchronize(stream));
    }
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return fputs("usage: rccl processes|threads RANKS LATE_RANK\n", stderr), 2;
    if (strcmp(argv[1], "stalls") == 0 || strcmp(argv[1], "goes-on") == 0)
        return run_on_a_host(*argv[1] == 's', atoi(argv[2]), atoi(argv[3])), 0;
    const int ranks = atoi(argv[2]);
    pthread_barrierattr_t attributes;
    shared = (Shared *)mmap(nullptr, sizeof *shared, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_barrierattr_init(&attributes);
    pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&shared->barrier, &attributes, ranks);
    (strcmp(argv[1], "threads") == 0 ? run_threads : run_processes)(ranks, atoi(argv[3]));
}
