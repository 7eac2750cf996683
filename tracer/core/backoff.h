/* The pause between tries of a wait that stands in for the program's own. */
#ifndef RTL_TRACER_CORE_BACKOFF_H
#define RTL_TRACER_CORE_BACKOFF_H

#include "core/common.h"

#include <sched.h>
#include <time.h>

static inline void back_off(unsigned tries)
{
    enum { YIELDS = 100, NAP_NS = 50000 };
    struct detour detour = detour_begin();
    if (tries < YIELDS)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    detour_end(detour);
}

#endif
