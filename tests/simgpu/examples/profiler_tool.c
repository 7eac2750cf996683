/*
 * Treats queues and signals as rocprofiler-sdk does under torch.profiler, and prints each kernel's
 * times as "sdk START END". It starts as an HSA tool or through rocprofiler-register.
 *
 * Inline, its default: it keeps each queue's write index to itself, and at the doorbell edits the
 * packets in the ring. A program's signal is raised by one, and lowered once the times are read.
 * With ROCPROFILER_QUEUE_INTERPOSITION=0: each queue is a proxy, and a packet's signal moves to a
 * barrier after the kernel.
 */
#include "api_table.h"

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa_ext_amd.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_QUEUES = 64, MOST_KERNELS = 1 << 16, ORDERS = 4 };
enum {
    CORE_SHUT_DOWN = 1,
    CORE_LOAD_WRITE_INDEX = 13,
    CORE_ADD_WRITE_INDEX = 21,
    CORE_SIGNAL_STORE = 41,
};

typedef hsa_kernel_dispatch_packet_t packet;

static struct queue {
    const hsa_queue_t *handle;
    hsa_agent_t gpu;
    _Atomic uint64_t claimed;
    uint64_t published;
} queues[MOST_QUEUES];
static atomic_uint queue_count;

static struct watch {
    hsa_agent_t gpu;
    hsa_signal_t signal;
    hsa_signal_value_t armed;
    bool is_borrowed, is_done;
} watches[MOST_KERNELS];
static atomic_uint watch_count;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t watcher;
static atomic_bool is_watching;
static queue_create_fn *create_queue, *create_proxy;
static register_fn *add_handler;
static __typeof__(hsa_signal_store_relaxed) *store_signal;
static __typeof__(hsa_shut_down) *shut_down;

static bool is_kernel(const packet *one)
{
    return (one->header & 0xff) == HSA_PACKET_TYPE_KERNEL_DISPATCH;
}

static void look_at_all(void)
{
    static unsigned oldest;
    for (unsigned i = oldest; i < watch_count; i++) {
        struct watch *watch = &watches[i];
        hsa_amd_profiling_dispatch_time_t time;
        if (!watch->is_done && hsa_signal_load_scacquire(watch->signal) < watch->armed) {
            hsa_amd_profiling_get_dispatch_time(watch->gpu, watch->signal, &time);
            printf("sdk %lu %lu\n", time.start, time.end);
            watch->is_done = true;
            if (watch->is_borrowed)
                hsa_signal_subtract_relaxed(watch->signal, 1);
        }
        oldest += i == oldest && watch->is_done;
    }
}

static void *keep_looking(void *unused)
{
    for (; is_watching; usleep(100))
        look_at_all();
    look_at_all();
    return unused;
}

static void stop(void)
{
    if (atomic_exchange(&is_watching, false))
        pthread_join(watcher, NULL);
}

static hsa_status_t stop_and_shut_down(void)
{
    stop();
    return shut_down();
}

/* Under the lock. */
static void watch_kernel(const struct queue *queue, packet *kernel)
{
    const bool is_borrowed = kernel->completion_signal.handle;
    if (watch_count == MOST_KERNELS ||
        (!is_borrowed && hsa_amd_signal_create(0, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY,
                                               &kernel->completion_signal)))
        abort();
    hsa_signal_add_scacq_screl(kernel->completion_signal, 1);
    watches[watch_count] =
        (struct watch){queue->gpu, kernel->completion_signal,
                       hsa_signal_load_scacquire(kernel->completion_signal), is_borrowed, false};
    watch_count++;
}

static struct queue *add_queue(const hsa_queue_t *handle, hsa_agent_t gpu)
{
    pthread_mutex_lock(&lock);
    if (queue_count == MOST_QUEUES)
        abort();
    struct queue *queue = &queues[queue_count];
    const uint64_t index = ((const amd_queue_t *)handle)->write_dispatch_id;
    *queue = (struct queue){handle, gpu, index, index};
    queue_count++;
    pthread_mutex_unlock(&lock);
    hsa_amd_profiling_set_profiler_enabled((hsa_queue_t *)handle, true);
    return queue;
}

static void move_signals(const void *packets, uint64_t count, uint64_t index, void *queue,
                         writer_fn *write)
{
    (void)index;
    packet *out = calloc(2 * count, sizeof *out), *next = out;
    if (!out)
        abort();
    pthread_mutex_lock(&lock);
    for (const packet *in = packets; count--; in++) {
        packet *copy = memcpy(next++, in, sizeof *in);
        if (!is_kernel(in))
            continue;
        copy->completion_signal.handle = 0;
        watch_kernel(queue, copy);
        if (in->completion_signal.handle)
            *next++ =
                (packet){.header = HSA_PACKET_TYPE_BARRIER_AND | 1 << HSA_PACKET_HEADER_BARRIER,
                         .completion_signal = in->completion_signal};
    }
    pthread_mutex_unlock(&lock);
    write(out, (uint64_t)(next - out));
    free(out);
}

static hsa_status_t create(hsa_agent_t gpu, uint32_t size, hsa_queue_type32_t type,
                           void (*on_error)(hsa_status_t, hsa_queue_t *, void *), void *data,
                           uint32_t private_bytes, uint32_t group_bytes, hsa_queue_t **handle)
{
    const hsa_status_t status = (create_proxy ? create_proxy : create_queue)(
        gpu, size, type, on_error, data, private_bytes, group_bytes, handle);
    if (status != HSA_STATUS_SUCCESS)
        return status;
    struct queue *queue = add_queue(*handle, gpu);
    return create_proxy ? add_handler(*handle, move_signals, queue) : status;
}

static struct queue *find_queue(const void *handle)
{
    for (unsigned i = queue_count; i--;)
        if (queues[i].handle == handle)
            return &queues[i];
    return NULL;
}

/* A queue from before its start is taken over too, though its kernels are not timed. */
static struct queue *adopt(const hsa_queue_t *handle)
{
    struct queue *known = find_queue(handle);
    return known ? known : add_queue(handle, (hsa_agent_t){0});
}

static uint64_t load_write_index(const hsa_queue_t *handle)
{
    return adopt(handle)->claimed;
}

static uint64_t add_write_index(const hsa_queue_t *handle, uint64_t count)
{
    return atomic_fetch_add(&adopt(handle)->claimed, count);
}

static void ring_or_store(hsa_signal_t handle, hsa_signal_value_t value)
{
    const amd_signal_t *signal = (const amd_signal_t *)handle.handle;
    struct queue *queue =
        signal->kind == AMD_SIGNAL_KIND_DOORBELL ? find_queue(signal->queue_ptr) : NULL;
    if (!queue) {
        store_signal(handle, value);
        return;
    }
    pthread_mutex_lock(&lock);
    for (packet *ring = queue->handle->base_address; queue->published < queue->claimed;
         queue->published++) {
        packet *slot = &ring[queue->published % queue->handle->size];
        if ((__atomic_load_n(&slot->header, __ATOMIC_ACQUIRE) & 0xff) == HSA_PACKET_TYPE_INVALID)
            break;
        if (is_kernel(slot) && queue->gpu.handle)
            watch_kernel(queue, slot);
    }
    __atomic_store_n(&((amd_queue_t *)queue->handle)->write_dispatch_id, queue->published,
                     __ATOMIC_RELEASE);
    store_signal(handle, (hsa_signal_value_t)queue->published - 1);
    pthread_mutex_unlock(&lock);
}

static bool start(struct table *root)
{
    void **core = ((struct table *)root->slots[ROOT_CORE])->slots;
    const char *way = getenv("ROCPROFILER_QUEUE_INTERPOSITION");
    const bool is_inline = !way || strcmp(way, "0") != 0;
    printf("sdk_way %s\n", is_inline ? "inline" : "proxy");
    create_queue = core[CORE_QUEUE_CREATE];
    core[CORE_QUEUE_CREATE] = create;
    shut_down = core[CORE_SHUT_DOWN];
    core[CORE_SHUT_DOWN] = stop_and_shut_down;
    if (is_inline) {
        store_signal = core[CORE_SIGNAL_STORE + 1];
        core[CORE_SIGNAL_STORE] = core[CORE_SIGNAL_STORE + 1] = ring_or_store;
        core[CORE_LOAD_WRITE_INDEX] = core[CORE_LOAD_WRITE_INDEX + 1] = load_write_index;
        for (int order = 0; order < ORDERS; order++)
            core[CORE_ADD_WRITE_INDEX + order] = add_write_index;
    } else {
        create_proxy = intercept_slots(root)[0];
        add_handler = intercept_slots(root)[1];
    }
    is_watching = true;
    atexit(stop);
    return pthread_create(&watcher, NULL, keep_looking, NULL) == 0;
}

bool OnLoad(struct table *root, uint64_t version, uint64_t failures, const char *const *failed)
{
    (void)version, (void)failures, (void)failed;
    return start(root);
}

/* By this, rocprofiler-register sees that a profiler is there. */
void *rocprofiler_configure(void)
{
    return NULL;
}

int rocprofiler_set_api_table(const char *name, uint64_t version, uint64_t instance,
                              struct table **tables, uint64_t count)
{
    (void)version, (void)instance, (void)count;
    return strcmp(name, "hsa") == 0 && !start(tables[0]);
}
