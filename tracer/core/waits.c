/* Works out which work waited for which. */
#include "core/waits.h"

#include "core/backoff.h"
#include "core/thread.h"

/* It is held for a few loads and stores, and only a program that races with itself finds it so. */
static void hold(struct milestone *milestone)
{
    for (unsigned tries = 0; atomic_exchange_explicit(&milestone->busy, true, memory_order_acquire);
         tries++)
        back_off(tries);
}

static void release(struct milestone *milestone)
{
    atomic_store_explicit(&milestone->busy, false, memory_order_release);
}

static unsigned fresh_in(const struct milestone *milestone)
{
    return atomic_load_explicit(&milestone->fresh, memory_order_relaxed);
}

static void set_fresh(struct milestone *milestone, unsigned bits)
{
    atomic_store_explicit(&milestone->fresh, (uint16_t)bits, memory_order_relaxed);
}

/* Copies the fresh work, so that no two milestones are ever held at once. Returns how many. */
static unsigned read_fresh(struct milestone *milestone, struct awaited *work, bool take)
{
    unsigned count = 0;
    hold(milestone);
    for (unsigned bits = fresh_in(milestone); bits; bits &= bits - 1)
        work[count++] = milestone->work[__builtin_ctz(bits)];
    if (take)
        set_fresh(milestone, 0);
    release(milestone);
    return count;
}

static void add(struct milestone *milestone, struct awaited work)
{
    unsigned at = 0;
    while (at < milestone->count && milestone->work[at].strand != work.strand)
        at++;
    if (at < milestone->count && (int32_t)(work.order - milestone->work[at].order) <= 0)
        return;
    if (at == WAITS_MOST_STRANDS)
        at = (unsigned)__builtin_ctz(~fresh_in(milestone));
    if (at == WAITS_MOST_STRANDS) {
        spool_count_lost(SPOOL_WAIT, SPOOL_LOST_POOL, 1);
        return;
    }
    milestone->count += at == milestone->count;
    milestone->work[at] = work;
    set_fresh(milestone, fresh_in(milestone) | 1U << at);
}

static void replace(struct milestone *milestone, const struct awaited *work, unsigned count)
{
    hold(milestone);
    milestone->count = 0;
    set_fresh(milestone, 0);
    for (unsigned i = 0; i < count; i++)
        if (work[i].work_id)
            add(milestone, work[i]);
    release(milestone);
}

void strand_reset(struct strand *strand, uint32_t number)
{
    strand->number = number;
    strand->latest_id = 0;
    replace(&strand->awaited, NULL, 0);
}

void strand_await(struct strand *strand, struct milestone *milestone, uint64_t call_id)
{
    struct awaited work[WAITS_MOST_STRANDS];
    const unsigned count = read_fresh(milestone, work, false);
    hold(&strand->awaited);
    for (unsigned i = 0; i < count; i++) {
        work[i].call_id = call_id;
        if (work[i].strand != strand->number)
            add(&strand->awaited, work[i]);
    }
    release(&strand->awaited);
}

void strand_mark(struct strand *strand, struct milestone *milestone, bool after_work)
{
    struct awaited work[1 + WAITS_MOST_STRANDS];
    work[0] = after_work ? strand_latest(strand) : (struct awaited){0};
    replace(milestone, work, 1 + read_fresh(&strand->awaited, work + 1, false));
}

void milestone_set(struct milestone *milestone, struct awaited work)
{
    replace(milestone, &work, 1);
}

static void record(struct milestone *milestone, uint64_t waiter_id, bool take)
{
    struct awaited work[WAITS_MOST_STRANDS];
    const unsigned count = read_fresh(milestone, work, take);
    for (unsigned i = 0; i < count; i++)
        thread_record(SPOOL_WAIT, SPOOL_RECORD_WAIT,
                      &(struct spool_wait){{0}, waiter_id, work[i].work_id, work[i].call_id},
                      sizeof(struct spool_wait));
}

void milestone_record_wait(struct milestone *milestone, uint64_t waiter_id)
{
    record(milestone, waiter_id, false);
}

__attribute__((noinline)) void strand_record_waits(struct strand *strand, uint64_t waiter_id)
{
    record(&strand->awaited, waiter_id, true);
}
