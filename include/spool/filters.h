/* Which kernels and times are recorded, and under which names: as `rtl trace` hands it on. */
#ifndef RTL_SPOOL_FILTERS_H
#define RTL_SPOOL_FILTERS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { SPOOL_MOST_RANGES = 256, SPOOL_MOST_PERIODS = 32, SPOOL_PATTERN_BYTES = 8192 };

enum spool_naming { SPOOL_DEMANGLED, SPOOL_MANGLED, SPOOL_TRUNCATED };

enum spool_sampling_method { SPOOL_NO_SAMPLING, SPOOL_HOST_TRAP, SPOOL_STOCHASTIC };
enum spool_sampling_unit { SPOOL_MICROSECONDS, SPOOL_CYCLES, SPOOL_INSTRUCTIONS };

/* Of program counters. The numbers are the driver's. */
struct spool_sampling {
    uint32_t method, unit;
    uint64_t interval;
};

struct spool_filters {
    char include[SPOOL_PATTERN_BYTES], exclude[SPOOL_PATTERN_BYTES]; /* "" is none */
    uint32_t naming;                                                 /* enum spool_naming */
    uint32_t rename;        /* a kernel is named after its range */
    uint32_t starts_paused; /* until the program resumes */
    uint32_t range_count, period_count;
    struct spool_range {
        uint64_t first, last;
    } ranges[SPOOL_MOST_RANGES]; /* of a kernel's launches, from 1 */
    struct spool_period {
        int64_t delay_ns, duration_ns, repeats; /* 0 repeats is no end */
    } periods[SPOOL_MOST_PERIODS];
    struct spool_sampling sampling;
};

/* Whether a moment, counted from the job's start, lies in one of the periods. */
static inline bool spool_periods_cover(const struct spool_filters *filters, int64_t ns)
{
    for (uint32_t i = 0; i < filters->period_count && i < SPOOL_MOST_PERIODS; i++) {
        const struct spool_period period = filters->periods[i];
        const int64_t cycle_ns = period.delay_ns + period.duration_ns;
        if (cycle_ns > 0 && (!period.repeats || ns / cycle_ns < period.repeats))
            return ns % cycle_ns >= period.delay_ns;
        ns -= cycle_ns * period.repeats;
    }
    return false;
}

/* Cuts "void ns::gemm<float>(int) [clone]" down to "gemm", in place. */
static inline void spool_truncate_name(char *name)
{
    size_t end = strlen(name), depth = 0;
    for (; end && (depth || strchr(" )>]", name[end - 1])); end--)
        depth +=
            (size_t)(strchr(")>]", name[end - 1]) != NULL) - (strchr("(<[", name[end - 1]) != NULL);
    size_t start = end;
    while (start && !strchr(" :", name[start - 1]))
        start--;
    if (start < end) {
        memmove(name, name + start, end - start);
        name[end - start] = '\0';
    }
}

#endif
