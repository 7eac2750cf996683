/* When harvests happen. */
#include "hsa/harvester.h"

#include "core/process.h"
#include "core/spool.h"
#include "counters/counted.h"
#include "hsa/harvest.h"
#include "hsa/queues.h"
#include "hsa/tool.h"
#include "sampling/sampler.h"
#include "spool/system.h"

#include <signal.h>
#include <sys/prctl.h>

/* Each wake-up costs microseconds, so polls are only as frequent as the kernels make worthwhile. */
#define COUNTING_POLL_NS (SPOOL_MS / 100) /* the GPU waits for it */
#define BUSY_POLL_NS (1 * SPOOL_MS)
#define POLL_NS (4 * SPOOL_MS)
#define IDLE_POLL_NS (20 * SPOOL_MS)
#define IDLE_AFTER_NS SPOOL_SECOND
#define LOOK_INTERVAL_NS (SPOOL_MS / 4)
#define FLUSH_LIMIT_NS (2 * SPOOL_SECOND)

enum { BUSY_KERNELS = 512 };

static pthread_t thread;
static atomic_bool running;
static _Atomic uint32_t requests, served;

static void *poll_queues(void *unused)
{
    prctl(PR_SET_NAME, "rtl-harvester");
    for (int64_t last_work = spool_now();;) {
        uint32_t asked = requests;
        bool flushing = asked != served;
        if (!running)
            return unused;
        unsigned settled = harvest(flushing ? HARVEST_ALL : HARVEST_RECENT);
        const int64_t now = spool_now();
        spool->alive_ns = now;
        if (flushing) {
            served = asked - 1;
            spool_ring(&served);
        }
        if (settled)
            last_work = now;
        /* Whatever was settled here: the program's threads may have done all of that. */
        if (spool_keep_spare())
            timers_keep_spare();
        spool_sleep_on(&requests, asked,
                       counted_are_pending()             ? COUNTING_POLL_NS
                       : settled >= BUSY_KERNELS         ? BUSY_POLL_NS
                       : now - last_work < IDLE_AFTER_NS ? POLL_NS
                                                         : IDLE_POLL_NS);
    }
}

bool harvester_is_running(void)
{
    return running;
}

void harvester_wake(void)
{
    const int error = errno;
    spool_ring(&requests);
    errno = error;
}

void harvester_flush(void)
{
    if (!running || !tool_is_active)
        return;
    sampler_flush();
    spool_ring(&requests);
    const uint32_t wanted = requests;
    const int64_t deadline = spool_now() + FLUSH_LIMIT_NS;
    for (uint32_t seen; (int32_t)((seen = served) - wanted) < 0 && running;) {
        if (spool_now() > deadline)
            return;
        spool_sleep_on(&served, seen, IDLE_POLL_NS);
    }
}

/* The thread blocks every signal, which thus goes where it would have gone untraced. */
bool harvester_start(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    running = true;
    if (pthread_create(&thread, NULL, poll_queues, NULL) != 0)
        running = false;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return running;
}

void harvester_stop(void)
{
    struct detour detour = detour_begin();
    if (atomic_exchange(&running, false)) {
        spool_ring(&requests);
        pthread_join(thread, NULL);
    }
    harvest(HARVEST_ALL);
    harvest_lock();
    for (struct queue *queue = queues; queue; queue = queue->next)
        if (queue->counted)
            counted_let_all_in(queue->counted);
    harvest_unlock();
    detour_end(detour);
}

/* A program often crashes or leaves right after a wait. What it saw finish is then on record. */
static hsa_signal_value_t after_wait(hsa_signal_value_t value)
{
    if (value < 1 && harvest_outlook != NOTHING_IN_FLIGHT && tool_is_active)
        harvest(HARVEST_BRIEFLY);
    return value;
}

/* HIP does not wait for what it finds finished. But it looks often, on the launch path too. */
static hsa_signal_value_t after_look(hsa_signal_value_t value)
{
    static _Atomic int64_t harvested_ns;
    if (value >= 1 || harvest_outlook == NOTHING_IN_FLIGHT)
        return value;
    const int64_t now = spool_now();
    if (now - harvested_ns < LOOK_INTERVAL_NS)
        return value;
    harvested_ns = now;
    return after_wait(value);
}

static hsa_signal_value_t load_0(hsa_signal_t signal)
{
    return after_look(hsa.signal_load[0](signal));
}

static hsa_signal_value_t load_1(hsa_signal_t signal)
{
    return after_look(hsa.signal_load[1](signal));
}

#define DEFINE_WAIT(order)                                                                        \
    static hsa_signal_value_t wait_##order(hsa_signal_t signal, hsa_signal_condition_t condition, \
                                           hsa_signal_value_t value, uint64_t timeout,            \
                                           hsa_wait_state_t state)                                \
    {                                                                                             \
        return after_wait(hsa.signal_wait[order](signal, condition, value, timeout, state));      \
    }
DEFINE_WAIT(0)
DEFINE_WAIT(1)

void harvester_install(void)
{
    TABLE_WRAP(signal_load[0], load_0);
    TABLE_WRAP(signal_load[1], load_1);
    TABLE_WRAP(signal_wait[0], wait_0);
    TABLE_WRAP(signal_wait[1], wait_1);

    process_flush_with(harvester_flush);
}
