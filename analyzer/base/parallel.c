/* Independent pieces of work on several threads. */
#include "base/parallel.h"

#include "base/array.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_THREADS = 256 };

struct pool {
    atomic_size_t next;
    size_t count, share;
    void (*work)(void *context, size_t index);
    void *context;
};

static _Thread_local size_t share; /* of the processors, within a pool */

size_t rtl_processor_count(void)
{
    cpu_set_t set;
    if (share)
        return share;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? (size_t)CPU_COUNT(&set) : 1;
}

static void *take_work(void *argument)
{
    struct pool *pool = argument;
    const size_t outer_share = share;
    share = pool->share;
    for (size_t index; (index = atomic_fetch_add(&pool->next, 1)) < pool->count;)
        pool->work(pool->context, index);
    share = outer_share;
    return NULL;
}

void rtl_parallel_for(size_t count, size_t most_threads, void (*work)(void *context, size_t index),
                      void *context)
{
    const size_t wanted = RTL_MAX(RTL_MIN(count, most_threads), 1),
                 each = rtl_processor_count() / wanted;
    struct pool pool = {
        .count = count, .share = RTL_MAX(each, 1), .work = work, .context = context};
    pthread_t threads[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < wanted && started < MOST_THREADS &&
           pthread_create(&threads[started], NULL, take_work, &pool) == 0)
        started++;
    take_work(&pool);
    while (started)
        pthread_join(threads[--started], NULL);
}
