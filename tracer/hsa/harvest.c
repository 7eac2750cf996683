/* Gives finished kernels and copies their times. */
#include "hsa/harvest.h"

#include "counters/counted.h"
#include "hsa/copies.h"
#include "hsa/driver.h"
#include "hsa/queues.h"
#include "spool/system.h"

#include <signal.h>

#define BRIEF_NS (20 * SPOOL_MS)

atomic_int harvest_outlook;
_Atomic int64_t harvest_settled_ns;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sigset_t holders_mask;

static int lock_briefly(pthread_mutex_t *mutex)
{
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += (limit.tv_nsec + BRIEF_NS) / SPOOL_SECOND;
    limit.tv_nsec = (limit.tv_nsec + BRIEF_NS) % SPOOL_SECOND;
    return pthread_mutex_timedlock(mutex, &limit);
}

static bool take_lock(int (*take)(pthread_mutex_t *))
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (take(&lock) == 0) {
        holders_mask = before;
        return true;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return false;
}

void harvest_lock(void)
{
    take_lock(pthread_mutex_lock);
}

void harvest_unlock(void)
{
    const sigset_t before = holders_mask;
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

unsigned harvest(enum harvest_depth depth)
{
    if (!take_lock(depth == HARVEST_BRIEFLY ? lock_briefly : pthread_mutex_lock))
        return 0;
    int error = errno; /* converting a time can make a system call */
    int counted = BEING_COUNTED;
    harvest_outlook = counted;
    unsigned settled = copies_settle(depth == HARVEST_ALL);
    for (struct queue *queue = queues; queue; queue = queue->next) {
        settled += in_flight_settle(&queue->flights, depth == HARVEST_ALL);
        if (queue->counted)
            counted_settle(queue->counted);
    }
    if (depth != HARVEST_BRIEFLY)
        driver_poll();
    if (settled)
        harvest_settled_ns = spool_now();
    atomic_compare_exchange_strong(&harvest_outlook, &counted, NOTHING_IN_FLIGHT);
    harvest_unlock();
    errno = error;
    return settled;
}
