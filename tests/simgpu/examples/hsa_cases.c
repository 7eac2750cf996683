/* Small HSA programs that are hard on a tracer. Usage: hsa_cases KERNELS.hsaco NAME */
#include "hsa_util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *path;
static hsa_queue_t *queue;
static hsa_signal_t done;
static uint64_t kernel;
static void *arguments;

static void start(uint32_t queue_packets)
{
    struct machine machine = machine_open();
    kernel = find_kernel(load_code(machine.gpus[0], path), machine.gpus[0], "gemm.kd");
    arguments = allocate(&machine, machine.cpu, 64);
    queue = create_queue(machine.gpus[0], queue_packets);
    CHECK(hsa_signal_create(0, 0, NULL, &done));
}

/* The kernels share one signal, which counts down, and are announced together. */
static void run_batch(int count)
{
    uint64_t last = 0;
    hsa_signal_store_relaxed(done, count);
    while (count--)
        last = enqueue(queue, kernel, arguments, done);
    /* ROCr 7.2 aborts on a ring that comes right after its proxy has filled an empty queue. */
    for (int rings = 0; rings < 2; rings++)
        hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)last);
    await(done);
}

static void batch(void)
{
    start(1024);
    run_batch(500);
}

/* Batches as long as the queue, which an intercepted queue cannot pass on whole. */
static void full_queue(void)
{
    start(64);
    for (int i = 0; i < 10; i++)
        run_batch(64);
}

/* ROCr 7.2 copies a batch that wraps into room for 256 packets, however long it is. */
static void wrap(void)
{
    start(16384);
    run_batch(8000);
    run_batch(8000);
    run_batch(8000);
}

static void restart(void)
{
    for (int i = 0; i < 2; i++) {
        batch();
        CHECK(hsa_queue_destroy(queue));
        CHECK(hsa_shut_down());
    }
}

/* The child inherits the tracer's state but not its threads, and runs its exit handlers. */
static void fork_and_exit(void)
{
    int status;
    batch();
    pid_t child = fork();
    if (child == 0) {
        alarm(10);
        exit(0);
    }
    waitpid(child, &status, 0);
    printf("child_status %d\n", status);
    run_batch(500);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"batch", batch},
                 {"full-queue", full_queue},
                 {"wrap", wrap},
                 {"restart", restart},
                 {"fork", fork_and_exit}};
    for (size_t i = 0; argc == 3 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[2], cases[i].name) == 0) {
            path = argv[1];
            cases[i].run();
            return 0;
        }
    fputs("usage: hsa_cases KERNELS.hsaco batch|full-queue|wrap|restart|fork\n", stderr);
    return 2;
}
