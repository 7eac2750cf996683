/*
 * CLOCK_BOOTTIME at under half its cost. For 100 µs after a thread has read the real clock,
 * it counts on from there with the CPU's cycle counter, if that is the kernel's clock too.
 */
#ifndef RTL_TRACER_CORE_CLOCK_H
#define RTL_TRACER_CORE_CLOCK_H

#include "core/common.h"

#include <stdint.h>

enum { CLOCK_RATE_SHIFT = 32 };

/* A thread's own. A zeroed one reads the real clock. */
struct clock {
    uint64_t ticks, reach; /* at the last reading, and for how many more that serves */
    int64_t ns;
    uint64_t rate; /* ns a tick, shifted */
    int64_t latest_ns;
    uint64_t base_ticks; /* an older reading, from which the rate is measured */
    int64_t base_ns;
};

/* Asks the kernel, and notes the cycle counter beside its answer. */
int64_t clock_read_real(struct clock *clock);

static inline int64_t clock_now(struct clock *clock)
{
    const uint64_t passed = clock->reach ? __builtin_ia32_rdtsc() - clock->ticks : 0;
    const int64_t ns = UNLIKELY(passed >= clock->reach)
                           ? clock_read_real(clock)
                           : clock->ns + (int64_t)(passed * clock->rate >> CLOCK_RATE_SHIFT);
    return clock->latest_ns = ns > clock->latest_ns ? ns : clock->latest_ns;
}

void clock_install(void);

#endif
