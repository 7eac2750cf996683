/* Whether the program wants a thread's work recorded. */
#include "core/pause.h"

#include "core/handle_map.h"
#include "core/job.h"
#include "spool/system.h"

/* An order is its number times two, plus one for a pause, so the later order is the greater. */
struct thread_order {
    struct handle_node node;
    _Atomic uint64_t order;
};

_Atomic uint64_t pause_orders;
static const _Atomic uint32_t never;
const _Atomic uint32_t *_Atomic pause_gate = &never;
static _Atomic uint64_t order_for_all;
static struct handle_map threads;

void pause_set(uint64_t tid, bool paused)
{
    uint64_t order = (atomic_fetch_add(&pause_orders, 1) + 1) * 2 + paused;
    if (tid == PAUSE_ALL_THREADS) {
        order_for_all = order;
        return;
    }
    struct thread_order *thread = handle_map_get(&threads, tid, sizeof *thread);
    if (thread)
        thread->order = order;
}

void pause_join_job(void)
{
    pause_gate = &job->stopped;
    if (job->filters.period_count || job->filters.starts_paused)
        pause_orders++;
}

bool pause_look_up(int32_t tid)
{
    struct thread_order *thread = handle_map_find(&threads, (uint64_t)tid);
    uint64_t all = order_for_all, own = thread ? thread->order : 0;
    const struct spool_filters *filters = job ? &job->filters : NULL;
    if (filters && filters->period_count &&
        !spool_periods_cover(filters, spool_now() - job->start_ns))
        return true;
    return own || all ? (own > all ? own : all) & 1 : filters && filters->starts_paused;
}
