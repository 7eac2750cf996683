/* CLOCK_BOOTTIME at under half its cost. */
#include "core/clock.h"

#include "spool/system.h"

#include <stdatomic.h>

#define REACH_NS UINT64_C(100000)
#define LEAST_BASE_NS (10 * SPOOL_MS)
#define MOST_BASE_NS (2 * SPOOL_SECOND)

/* A reading that took longer was interrupted, and does not tell when the counter had which value.
 */
enum { MOST_READING_TICKS = 1000 };

static atomic_bool counts_cycles;

void clock_install(void)
{
    char source[8] = "";
    const int fd = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                        O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    counts_cycles = read(fd, source, sizeof source - 1) > 0 && strcmp(source, "tsc\n") == 0;
    close(fd);
}

/* A rate that differs from the last, as after a suspend, is not used until it is measured again. */
static void measure_rate(struct clock *clock)
{
    const int64_t base_ns = clock->ns - clock->base_ns;
    if (base_ns < LEAST_BASE_NS)
        return;
    if (base_ns < MOST_BASE_NS && clock->ticks > clock->base_ticks) {
        const uint64_t rate =
            ((uint64_t)base_ns << CLOCK_RATE_SHIFT) / (clock->ticks - clock->base_ticks);
        const uint64_t change = rate > clock->rate ? rate - clock->rate : clock->rate - rate;
        clock->rate = !clock->rate || change < rate / 1000 ? rate : 0;
    }
    clock->base_ticks = clock->ticks;
    clock->base_ns = clock->ns;
}

int64_t clock_read_real(struct clock *clock)
{
    if (!atomic_load_explicit(&counts_cycles, memory_order_relaxed))
        return spool_now();
    clock->reach = 0;
    atomic_signal_fence(memory_order_seq_cst);
    const uint64_t before = __builtin_ia32_rdtsc();
    clock->ns = spool_now();
    clock->ticks = __builtin_ia32_rdtsc();
    if (clock->ticks - before > MOST_READING_TICKS)
        return clock->ns;
    measure_rate(clock);
    atomic_signal_fence(memory_order_seq_cst);
    clock->reach = clock->rate ? (REACH_NS << CLOCK_RATE_SHIFT) / clock->rate : 0;
    return clock->ns;
}
