/* The runtime's sampling sessions, and the thread that empties their buffers. */
#include "sampling/sampler.h"

#include "core/definitions.h"
#include "core/job.h"
#include "hsa/tool.h"
#include "sampling/code_objects.h"
#include "sampling/samples.h"
#include "spool/sampling.h"
#include "spool/system.h"

#include <signal.h>
#include <sys/prctl.h>

/* The runtime hands over only a full buffer, and a kill would lose what it holds. */
#define FLUSH_EVERY_NS (20 * SPOOL_MS)
#define FLUSH_LIMIT_NS (2 * SPOOL_SECOND)

enum { ROOT_SLOT = 5, SHUT_DOWN_SLOT = 1, QUEUE_INFO_SLOT = 68, LAST_SLOT_OF_7_0 = 73 };
enum { QUEUE_INFO_DOORBELL = 1, BUFFER_BYTES = 8 << 20, EXPECTED_LATENCY_US = 1000 };

/* Later than the oldest headers that we build with. A session's handle is one word. */
typedef hsa_status_t copy_function(void *runtime_data, size_t bytes, void *to);
typedef void ready_function(void *own_data, size_t bytes, size_t lost, copy_function *copy,
                            void *runtime_data);
static struct {
    void *iterate_configurations;
    hsa_status_t (*create)(hsa_agent_t, int method, int unit, size_t interval, size_t latency,
                           size_t buffer_bytes, ready_function *, void *, uint64_t *session);
    void *create_from_id, *destroy;
    hsa_status_t (*start)(uint64_t), (*stop)(uint64_t), (*flush)(uint64_t);
} pcs;
static hsa_status_t (*queue_get_info)(hsa_queue_t *, int, void *);
static hsa_status_t (*next_shut_down)(void);

struct session {
    struct session *next;
    uint64_t handle;
    bool is_running;
    struct sample_sink sink;
    struct gpu_sample samples[BUFFER_BYTES / sizeof(struct gpu_sample)];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* taken before any other of ours */
static struct session *sessions;
static _Atomic pid_t owner; /* the process that has the thread */
static _Atomic uint32_t requests, served;
static atomic_bool is_on;

/* With signals held off, which threads that start meanwhile inherit. */
struct holding {
    struct detour detour;
    sigset_t before;
};

static struct holding hold(void)
{
    struct holding holding = {.detour = detour_begin()};
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &holding.before);
    pthread_mutex_lock(&lock);
    return holding;
}

static void let_go(const struct holding *holding)
{
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &holding->before, NULL);
    detour_end(holding->detour);
}

/* The runtime calls it under a lock of the session. */
static void take(void *own_data, size_t bytes, size_t lost, copy_function *copy, void *runtime_data)
{
    struct session *session = own_data;
    const size_t count = bytes / sizeof *session->samples;
    if (bytes <= BUFFER_BYTES && copy(runtime_data, bytes, session->samples) == HSA_STATUS_SUCCESS)
        samples_store(&session->sink, session->samples, count);
    else
        lost += count;
    spool_count_lost(SPOOL_SAMPLE, SPOOL_LOST_POOL, (int64_t)lost);
}

/* Twice: each flush swaps two buffers, and the runtime's thread goes on watching the first. */
static void flush_all(void)
{
    for (const struct session *session = sessions; session; session = session->next)
        for (int half = 0; half < 2 && session->is_running && is_on; half++)
            pcs.flush(session->handle);
}

static void *flush_often(void *unused)
{
    prctl(PR_SET_NAME, "rtl-sampler");
    for (;;) {
        const uint32_t asked = requests;
        pthread_mutex_lock(&lock);
        flush_all();
        pthread_mutex_unlock(&lock);
        served = asked - 1;
        spool_ring(&served);
        spool_sleep_on(&requests, asked, FLUSH_EVERY_NS);
    }
    return unused;
}

/* A flush needs the GPU, which may never answer after a fault. */
static bool await_flush(void)
{
    if (!owner || owner != getpid())
        return false;
    spool_ring(&requests);
    const uint32_t wanted = requests;
    const int64_t deadline = spool_now() + FLUSH_LIMIT_NS;
    for (uint32_t seen; (int32_t)((seen = served) - wanted) < 0;) {
        if (spool_now() > deadline)
            return false;
        spool_sleep_on(&served, seen, FLUSH_EVERY_NS);
    }
    return true;
}

void sampler_flush(void)
{
    await_flush();
}

static void stop_all(void)
{
    flush_all();
    for (struct session *session = sessions; session; session = session->next)
        if (session->is_running)
            session->is_running = pcs.stop(session->handle) != HSA_STATUS_SUCCESS;
}

/* Before the runtime's destructors, under which no flush may run. */
static void at_exit(void)
{
    const bool answers = await_flush();
    is_on = false;
    if (!answers)
        return;
    const struct holding holding = hold();
    stop_all();
    let_go(&holding);
}

/* Nothing tells whether this one is the last. A session is not destroyed, since 7.2 would begin
 * its successor in the wrong buffer, and the GPU would wait for ever. */
static hsa_status_t shut_down(void)
{
    if (owner != getpid() || !is_on)
        return next_shut_down();
    struct holding holding = hold();
    stop_all();
    let_go(&holding);
    const hsa_status_t status = next_shut_down();
    holding = hold();
    for (struct session *session = sessions; session; session = session->next)
        if (tool_is_active && session->handle)
            session->is_running = pcs.start(session->handle) == HSA_STATUS_SUCCESS;
    while (!tool_is_active && sessions) {
        struct session *ended = sessions;
        sessions = ended->next;
        writer_close(&ended->sink.writer);
        free(ended);
    }
    let_go(&holding);
    return status;
}

static bool start_thread(void)
{
    pthread_t thread;
    if (owner)
        return true;
    if (pthread_create(&thread, NULL, flush_often, NULL) != 0)
        return false;
    pthread_detach(thread);
    owner = getpid();
    atexit(at_exit);
    return true;
}

static void start(struct session *session)
{
    const struct spool_sampling *asked = &job->filters.sampling;
    const struct gpu *gpu = session->sink.gpu;
    const char *why = "an unknown error";
    uint64_t handle;
    hsa_status_t status =
        start_thread()
            ? pcs.create(gpu->agent, (int)asked->method - SPOOL_HOST_TRAP, (int)asked->unit,
                         asked->interval, EXPECTED_LATENCY_US, BUFFER_BYTES, take, session, &handle)
            : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    if (status == HSA_STATUS_SUCCESS && (status = pcs.start(handle)) == HSA_STATUS_SUCCESS) {
        session->handle = handle;
        session->is_running = true;
        return;
    }
    hsa.status_string(status, &why);
    note("GPU %d is not sampled: %s", gpu->index,
         status == HSA_STATUS_ERROR
             ? "the driver refused, as it does when another process samples that GPU in another way"
             : why);
}

static struct session *session_of(const struct gpu *gpu)
{
    struct session *session = sessions;
    while (session && session->sink.gpu != gpu)
        session = session->next;
    if (session)
        return session;
    if (!(session = calloc(1, sizeof *session))) {
        note("out of memory; GPU %d is not sampled", gpu->index);
        return NULL;
    }
    session->sink.gpu = gpu;
    session->sink.writer.kind = SPOOL_BLOCK_EVENTS;
    session->next = sessions;
    sessions = session;
    start(session);
    return session;
}

void sampler_add_queue(hsa_queue_t *proxy, const struct gpu *gpu, int32_t queue_id)
{
    uint64_t doorbell;
    if (!job->filters.sampling.method)
        return;
    const struct holding holding = hold();
    struct session *session = is_on ? session_of(gpu) : NULL;
    if (session && queue_get_info(proxy, QUEUE_INFO_DOORBELL, &doorbell) == HSA_STATUS_SUCCESS) {
        _Atomic int32_t *known = &session->sink.queues[doorbell / sizeof doorbell % DOORBELLS];
        if (*known)
            flush_all(); /* the samples of the queue that had this doorbell */
        *known = queue_id + 1;
    }
    let_go(&holding);
}

void sampler_install(const struct api_table *root)
{
    if (!job->filters.sampling.method)
        return;
    void **ending = table_slot(TABLE_CORE, SHUT_DOWN_SLOT);
    /* 6.2 and 6.3 have it, but clear four times their buffer, and so the program's memory. */
    const struct api_table *table =
        table_slot(TABLE_AMD, LAST_SLOT_OF_7_0) ? root->slots[ROOT_SLOT] : NULL;
    is_on = table && table->major == 1 && table->bytes >= sizeof *table + sizeof pcs;
    if (!table || !is_on) {
        note("rtl samples from ROCm 7.0 on, and not with this HSA runtime; --counters-by rocprofv3 "
             "hands the run over");
        return;
    }
    memcpy(&pcs, table->slots, sizeof pcs);
    queue_get_info = (__typeof__(queue_get_info))*table_slot(TABLE_AMD, QUEUE_INFO_SLOT);
    next_shut_down = (__typeof__(next_shut_down))*ending;
    *ending = (void *)shut_down;
    code_objects_install(sampler_flush);
}
