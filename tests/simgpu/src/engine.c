/* The hardware queues of all GPUs, and the one thread that polls their doorbells and runs them. */
#include "sim.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

enum {
    MAX_QUEUES = DOORBELL_PAGE_BYTES / sizeof(uint64_t), /* a queue's id is its doorbell's index */
    STEPS_PER_TURN = 128,
    SPIN_NS = 15000, /* a sleep this short would overshoot */
    LONGEST_NAP_NS = 500000,
    DOORBELL_GPU_SHIFT = 40, /* GPU n's doorbells are at mmap offset (n + 1) << this */
};
#define DOORBELL_QUIET UINT64_MAX

static struct engine_state {
    pthread_mutex_t lock;
    atomic_int contenders;
    bool started;
    pthread_t thread;
    unsigned queues_created;
    unsigned id_limit; /* above every id used so far */
    struct queue *queues[MAX_QUEUES];
    uint64_t *doorbells[MAX_GPUS];
} engine = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* For other threads: a busy engine would otherwise take the lock straight back. */
static void lock_engine(void)
{
    engine.contenders++;
    pthread_mutex_lock(&engine.lock);
    engine.contenders--;
}

/* Polling can miss a doorbell value, so any ring announces all up to the write index. */
static void answer_doorbell(struct queue *queue)
{
    uint64_t *page = engine.doorbells[queue->gpu];
    if (!page || __atomic_load_n(&page[queue->id], __ATOMIC_RELAXED) == DOORBELL_QUIET)
        return;
    __atomic_exchange_n(&page[queue->id], DOORBELL_QUIET, __ATOMIC_SEQ_CST);
    queue->announced = __atomic_load_n(queue->write_index, __ATOMIC_ACQUIRE);
}

/* Returns when the queue next needs a turn: 0 for at once, NEVER if only others can unblock it. */
static uint64_t give_turn(struct queue *queue)
{
    answer_doorbell(queue);
    sampling_catch_up(queue);
    for (int steps = 0; steps < STEPS_PER_TURN; steps++) {
        if (clock_now() < queue->busy_until)
            return steps ? 0 : queue->busy_until;
        if (!(queue->is_sdma ? sdma_step(queue) : aql_step(queue)))
            return steps ? 0 : NEVER;
    }
    return 0;
}

static uint64_t run_queues(void)
{
    uint64_t next = NEVER;
    while (engine.contenders)
        sched_yield();
    pthread_mutex_lock(&engine.lock);
    for (unsigned id = 0; id < engine.id_limit; id++) {
        struct queue *queue = engine.queues[id];
        uint64_t wanted = queue && !queue->suspended ? give_turn(queue) : NEVER;
        next = wanted < next ? wanted : next;
    }
    pthread_mutex_unlock(&engine.lock);
    return next;
}

/* Sleeps until the next poll or just before `next`. Polls thin out while nothing happens. */
static void nap(uint64_t next, uint64_t last_activity)
{
    uint64_t now = clock_now();
    if (config()->poll_ns == 0 || next <= now + SPIN_NS)
        return;
    uint64_t backoff = (now - last_activity) / 16;
    uint64_t ns = config()->poll_ns + (backoff < LONGEST_NAP_NS ? backoff : LONGEST_NAP_NS);
    if (ns > next - now - SPIN_NS)
        ns = next - now - SPIN_NS;
    nanosleep(&(struct timespec){.tv_nsec = (long)ns}, NULL);
}

static void *engine_main(void *unused)
{
    prctl(PR_SET_NAME, "simgpu");
    prctl(PR_SET_TIMERSLACK, 1);
    for (uint64_t last_activity = clock_now();;) {
        uint64_t next = run_queues();
        if (next == 0)
            last_activity = clock_now();
        else
            nap(next, last_activity);
    }
    return unused;
}

/* The thread blocks every signal: a GPU does not receive them. */
static void start_engine(void)
{
    sigset_t all, before;
    log_open();
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&engine.thread, NULL, engine_main, NULL))
        fatal("cannot start the engine thread");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    engine.started = true;
}

static bool add_queue(struct queue *queue)
{
    while (queue->id < MAX_QUEUES && engine.queues[queue->id])
        queue->id++;
    if (queue->id == MAX_QUEUES)
        return false;
    if (!engine.started)
        start_engine();
    if (queue->id >= engine.id_limit)
        engine.id_limit = queue->id + 1;
    queue->serial = engine.queues_created++;
    engine.queues[queue->id] = queue;
    return true;
}

int engine_create_queue(struct kfd_ioctl_create_queue_args *args)
{
    int gpu = gpu_index(args->gpu_id);
    if (gpu < 0 || args->queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE) /* that type is raw PM4 */
        return -EINVAL;
    struct queue *queue = malloc(sizeof *queue);
    if (!queue)
        return -ENOMEM;
    *queue = (struct queue){
        .gpu = gpu,
        .is_sdma = args->queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL,
        .ring = (void *)args->ring_base_address,
        .ring_bytes = args->ring_size,
        .read_index = (void *)args->read_pointer_address,
        .write_index = (void *)args->write_pointer_address,
    };
    lock_engine();
    bool added = add_queue(queue);
    pthread_mutex_unlock(&engine.lock);
    if (!added) {
        free(queue);
        return -ENOMEM;
    }
    args->queue_id = queue->id;
    args->doorbell_offset =
        (uint64_t)(gpu + 1) << DOORBELL_GPU_SHIFT | queue->id * sizeof(uint64_t);
    return 0;
}

int engine_update_queue(const struct kfd_ioctl_update_queue_args *args)
{
    lock_engine();
    struct queue *queue = args->queue_id < MAX_QUEUES ? engine.queues[args->queue_id] : NULL;
    if (queue)
        queue->suspended = (args->queue_percentage & 0xff) == 0 || !args->ring_base_address;
    pthread_mutex_unlock(&engine.lock);
    return queue ? 0 : -EINVAL;
}

int engine_destroy_queue(uint32_t id)
{
    lock_engine();
    struct queue *queue = id < MAX_QUEUES ? engine.queues[id] : NULL;
    if (queue)
        engine.queues[id] = NULL;
    pthread_mutex_unlock(&engine.lock);
    int result = queue ? 0 : -EINVAL;
    free(queue);
    return result;
}

void engine_doorbells_mapped(uint64_t mmap_offset, void *page)
{
    uint64_t gpu = (mmap_offset >> DOORBELL_GPU_SHIFT) - 1;
    if (gpu >= MAX_GPUS)
        return;
    memset(page, 0xff, DOORBELL_PAGE_BYTES);
    lock_engine();
    engine.doorbells[gpu] = page;
    pthread_mutex_unlock(&engine.lock);
}

/* The runtime unmaps the doorbells at hsa_shut_down, and maps new ones after its next queue. */
void engine_doorbells_freed(uint64_t address)
{
    lock_engine();
    for (int gpu = 0; gpu < MAX_GPUS; gpu++)
        if (engine.doorbells[gpu] == (void *)address)
            engine.doorbells[gpu] = NULL;
    pthread_mutex_unlock(&engine.lock);
}

void engine_forget(void)
{
    engine = (struct engine_state){.lock = PTHREAD_MUTEX_INITIALIZER};
}

/* CPU time of the engine thread, for benchmarks to subtract. They find it with dlsym. */
EXPORT uint64_t simgpu_cpu_ns(void)
{
    clockid_t clock;
    struct timespec used;
    if (!engine.started || pthread_getcpuclockid(engine.thread, &clock) ||
        clock_gettime(clock, &used))
        return 0;
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}
