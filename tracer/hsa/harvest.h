/*
 * Gives finished kernels and copies their times.
 * Lock order: the runtime's queue lock, the harvest lock, then any other of ours.
 */
#ifndef RTL_TRACER_HARVEST_H
#define RTL_TRACER_HARVEST_H

#include <stdatomic.h>
#include <stdint.h>

/*
 * Guards the list of queues, the harvest's side of their flights, and the unfinished copies.
 * Signals are held off meanwhile, since a handler that calls exit would need the lock again.
 */
void harvest_lock(void);
void harvest_unlock(void);

/* A hint, which spares the program's threads a harvest when nothing is in flight. */
enum harvest_outlook { NOTHING_IN_FLIGHT, BEING_COUNTED, WORK_IN_FLIGHT };
extern atomic_int harvest_outlook;
extern _Atomic int64_t harvest_settled_ns; /* when work was last found finished */

static inline void harvest_expect(void)
{
    if (atomic_load_explicit(&harvest_outlook, memory_order_relaxed) != WORK_IN_FLIGHT)
        harvest_outlook = WORK_IN_FLIGHT;
}

enum harvest_depth {
    HARVEST_BRIEFLY, /* gives up if another harvest is stalled */
    HARVEST_RECENT,
    HARVEST_ALL, /* for when there may be no later chance */
};

/* Returns how many it settled. */
unsigned harvest(enum harvest_depth depth);

#endif
