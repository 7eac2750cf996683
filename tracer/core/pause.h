/* Whether the program wants a thread's work recorded. Its latest order holds. */
#ifndef RTL_TRACER_PAUSE_H
#define RTL_TRACER_PAUSE_H

#include "core/common.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { PAUSE_ALL_THREADS = 0 };

extern _Atomic uint64_t pause_orders; /* how many there have been */

void pause_set(uint64_t tid, bool paused);
void pause_join_job(void); /* whose filters may pause it too */
bool pause_look_up(int32_t tid);

extern const _Atomic uint32_t *_Atomic pause_gate;

/* By `rtl ctl` or --paused, which no order of the program overrules. */
static inline bool pause_holds_job(void)
{
    return atomic_load_explicit(atomic_load_explicit(&pause_gate, memory_order_relaxed),
                                memory_order_relaxed);
}

static inline bool pause_holds(int32_t tid)
{
    return UNLIKELY(pause_holds_job()) ||
           (UNLIKELY(atomic_load_explicit(&pause_orders, memory_order_relaxed)) &&
            pause_look_up(tid));
}

#endif
