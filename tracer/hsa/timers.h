/*
 * The signals with which we time kernels, pooled a page at a time. A page has one signal
 * for each record of a kernel block, so a launch needs no free list.
 */
#ifndef RTL_TRACER_TIMERS_H
#define RTL_TRACER_TIMERS_H

#include "hsa/table.h"
#include "spool/records.h"

struct program_signal;

struct timer_page {
    struct timer_page *next;
    struct spool_block *block; /* NULL once it is sealed */
    uint64_t serial;           /* counts the pages of its queue */
    uint32_t settled;          /* every kernel before this one has its final state */
    _Atomic uint32_t capacity; /* lowered if its queue leaves it early */
    bool has_followers;        /* a barrier waits on one of the signals */
    amd_signal_t *signals[SPOOL_KERNELS_PER_BLOCK];
    struct program_signal *own[SPOOL_KERNELS_PER_BLOCK]; /* where a kernel came with one */
};

/* A page whose signals are all armed, or NULL at the pool's bound. */
struct timer_page *timers_take(void);
void timers_give_back(struct timer_page *page);

/* Makes a page ahead of need, off the launch path. */
void timers_keep_spare(void);
void timers_destroy_spare(void);

/* A signal that raises no interrupt and uses none of the process's few driver events. */
amd_signal_t *timer_new(void);

static inline void timer_arm(amd_signal_t *signal)
{
    __atomic_store_n(&signal->start_ts, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&signal->end_ts, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&signal->value, 1, __ATOMIC_RELEASE);
}

/* A timer's value once it has fired. The GPU gives the first, and we any. */
enum timer_end { TIMER_FINISHED = 0, TIMER_OVERWRITTEN = -1, TIMER_UNFINISHED = -2 };

static inline void timer_fire(amd_signal_t *signal, uint64_t start, uint64_t end,
                              enum timer_end value)
{
    __atomic_store_n(&signal->start_ts, start, __ATOMIC_RELAXED);
    __atomic_store_n(&signal->end_ts, end, __ATOMIC_RELAXED);
    __atomic_store_n(&signal->value, value, __ATOMIC_RELEASE);
}

#endif
