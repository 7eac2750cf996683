/* What we know of the program's own signals. */
#include "hsa/program_signals.h"

#include "hsa/copies.h"
#include "hsa/harvest.h"
#include "hsa/timers.h"
#include "hsa/tool.h"

/* The program orders its uses of a signal, so most of these fields need no order of ours. */
#define GET(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define SET(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

static struct handle_map known;
static amd_signal_t times_are_kept;

struct program_signal *program_signal_get(hsa_signal_t signal)
{
    struct program_signal *found = handle_map_find(&known, signal.handle);
    return found ? found : handle_map_get(&known, signal.handle, sizeof *found);
}

struct reading {
    int64_t value;
    uint64_t start, end;
};

/* In the opposite order to that in which the GPU writes them. */
static struct reading read_signal(const struct program_signal *signal)
{
    const amd_signal_t *own = signal_of((hsa_signal_t){signal->node.handle});
    const int64_t value = signal_value(own);
    const uint64_t end = __atomic_load_n(&own->end_ts, __ATOMIC_ACQUIRE);
    return (struct reading){value, __atomic_load_n(&own->start_ts, __ATOMIC_RELAXED), end};
}

static bool has_new_stamps(const struct program_signal *signal, struct reading now)
{
    return now.end != GET(signal->end_before) && now.start != GET(signal->start_before);
}

/* The value does not tell by itself: the program may have armed the signal again at once. */
static bool has_finished(const struct program_signal *signal, struct reading now)
{
    return has_new_stamps(signal, now) || now.value < GET(signal->value_before);
}

/* Of the harvest and the signal's next user, one wins the timer; the stamps were read before. */
static void hand_over(struct program_signal *signal, amd_signal_t *timer, struct reading now,
                      enum timer_end otherwise)
{
    const bool stamped = has_new_stamps(signal, now), finished = has_finished(signal, now);
    if (atomic_compare_exchange_strong(&signal->reader, &(amd_signal_t *){timer}, NULL))
        timer_fire(timer, stamped ? now.start : 0, stamped ? now.end : 0,
                   finished ? TIMER_FINISHED : otherwise);
}

void program_signal_read_into(struct program_signal *signal, amd_signal_t *timer)
{
    SET(signal->has_had_reader, true);
    atomic_store_explicit(&signal->reader, timer, memory_order_release);
}

void program_signal_poll(struct program_signal *signal, amd_signal_t *timer, bool now)
{
    if (atomic_load_explicit(&signal->reader, memory_order_acquire) != timer)
        return;
    const struct reading reading = read_signal(signal);
    if (now || has_finished(signal, reading))
        hand_over(signal, timer, reading, TIMER_UNFINISHED);
}

static void release(struct program_signal *signal, enum timer_end unless_finished)
{
    amd_signal_t *reader = atomic_load_explicit(&signal->reader, memory_order_acquire);
    if (reader)
        hand_over(signal, reader, read_signal(signal), unless_finished);
    atomic_store_explicit(&signal->stand_in, NULL, memory_order_release);
    if (GET(signal->copy))
        copies_settle_now(signal);
}

static void start_afresh(struct program_signal *signal)
{
    SET(signal->user, USED_BY_NONE);
    milestone_set(&signal->milestone, (struct awaited){0});
}

void program_signal_reuse(hsa_signal_t signal)
{
    struct program_signal *found = handle_map_find(&known, signal.handle);
    if (!found)
        return;
    release(found, TIMER_OVERWRITTEN);
    start_afresh(found);
}

enum signal_sharing program_signal_submit(struct program_signal *signal, enum signal_user user)
{
    release(signal, TIMER_OVERWRITTEN);
    const struct reading now = read_signal(signal);
    const enum signal_user earlier = GET(signal->user);
    const bool expects_one = now.value == 1 && !GET(signal->was_raised);
    /* An armed signal shows that its barrier has passed, whether or not barriers are stamped. */
    const bool is_taken = earlier != USED_BY_NONE && !has_new_stamps(signal, now) &&
                          (earlier == USED_BY_KERNEL || !expects_one);
    SET(signal->start_before, now.start);
    SET(signal->end_before, now.end);
    SET(signal->value_before, now.value);
    SET(signal->user, user);
    SET(signal->was_raised, false);
    if (is_taken)
        SET(signal->is_shared, true);
    return expects_one && !is_taken ? SIGNAL_SOLE
           : GET(signal->is_shared) ? SIGNAL_SHARED
                                    : SIGNAL_UNSURE;
}

struct milestone *program_signal_milestone(hsa_signal_t signal)
{
    struct program_signal *found = handle_map_find(&known, signal.handle);
    if (!found)
        return NULL;
    /* It may be armed for a packet that is still behind a backlog, and so unknown to us. */
    const struct reading now = read_signal(found);
    const bool is_stale = GET(found->user) != USED_BY_NONE && has_new_stamps(found, now) &&
                          now.value >= GET(found->value_before);
    return is_stale ? NULL : &found->milestone;
}

static void forget(void *node)
{
    struct program_signal *signal = node;
    release(signal, TIMER_UNFINISHED);
    start_afresh(signal);
    signal->was_raised = signal->is_shared = false;
    /* A harvest may be reading it. */
    if (atomic_exchange(&signal->has_had_reader, false)) {
        harvest_lock();
        harvest_unlock();
    }
}

void program_signals_forget_all(void)
{
    handle_map_visit(&known, forget);
}

void program_signal_keep_times(struct program_signal *signal, amd_signal_t *timer,
                               const hsa_amd_profiling_dispatch_time_t *time)
{
    if (signal->stand_in != timer)
        return;
    if (time) {
        signal->start = time->start;
        signal->end = time->end;
    }
    atomic_compare_exchange_strong(&signal->stand_in, &timer, time ? &times_are_kept : NULL);
}

/* Takes no lock, so that the program never waits for the harvester. */
static hsa_status_t get_dispatch_time(hsa_agent_t agent, hsa_signal_t handle,
                                      hsa_amd_profiling_dispatch_time_t *time)
{
    struct program_signal *signal = time ? handle_map_find(&known, handle.handle) : NULL;
    for (amd_signal_t *timer; signal && (timer = signal->stand_in);) {
        hsa_status_t status = HSA_STATUS_SUCCESS;
        if (timer == &times_are_kept)
            *time = (hsa_amd_profiling_dispatch_time_t){signal->start, signal->end};
        else
            status = hsa.get_dispatch_time(agent, handle_of(timer), time);
        if (signal->stand_in == timer)
            return status;
    }
    return hsa.get_dispatch_time(agent, handle, time);
}

static hsa_status_t destroy_signal(hsa_signal_t signal)
{
    struct program_signal *found = tool_is_active ? handle_map_find(&known, signal.handle) : NULL;
    if (found)
        forget(found);
    return hsa.signal_destroy(signal);
}

static void note_raise(hsa_signal_t signal)
{
    struct program_signal *found = tool_is_active ? program_signal_get(signal) : NULL;
    if (found)
        SET(found->was_raised, true);
}

#define DEFINE_ADD(order)                                                  \
    static void add_##order(hsa_signal_t signal, hsa_signal_value_t value) \
    {                                                                      \
        note_raise(signal);                                                \
        hsa.signal_add[order](signal, value);                              \
    }
DEFINE_ADD(0)
DEFINE_ADD(1)
DEFINE_ADD(2)
DEFINE_ADD(3)

void program_signals_install(void)
{
    TABLE_WRAP(get_dispatch_time, get_dispatch_time);
    TABLE_WRAP(signal_destroy, destroy_signal);
    TABLE_WRAP(signal_add[0], add_0);
    TABLE_WRAP(signal_add[1], add_1);
    TABLE_WRAP(signal_add[2], add_2);
    TABLE_WRAP(signal_add[3], add_3);
}
