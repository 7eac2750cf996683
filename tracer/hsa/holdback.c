/*
 * Up to ROCm 5.7 the runtime's proxy can put off one write to a full hardware ring, and aborts on a
 * second from the same doorbell.
 */
#include "hsa/holdback.h"

#include "core/backoff.h"
#include "hsa/timers.h"

enum {
    MARKS_IN_A_RING = 8,
    LARGEST_SINGLE_WRITE = 3, /* a kernel, a barrier with the program's signal, and a mark */
    RUNTIME_SLOTS = 3,        /* it keeps one free, and may have added two barriers to retry by */
};

bool holdback_open(struct holdback *holdback, const hsa_queue_t *proxy)
{
    holdback->proxy = proxy;
    holdback->ring_packets = proxy->size;
    pthread_mutex_init(&holdback->lock, NULL);
    for (unsigned i = 0; i < HOLDBACK_MARKS; i++)
        if (!(holdback->marks[i].signal = timer_new()))
            return false;
    return true;
}

void holdback_close(struct holdback *holdback)
{
    for (unsigned i = 0; i < HOLDBACK_MARKS && holdback->marks[i].signal; i++)
        hsa.signal_destroy(handle_of(holdback->marks[i].signal));
}

/* Returns whether any mark is still on its way. */
static bool collect_marks(struct holdback *holdback)
{
    pthread_mutex_lock(&holdback->lock);
    for (; holdback->marks_seen != holdback->marks_sent; holdback->marks_seen++) {
        const unsigned oldest = holdback->marks_seen % HOLDBACK_MARKS;
        if (signal_value(holdback->marks[oldest].signal) > 0)
            break;
        timer_arm(holdback->marks[oldest].signal);
        holdback->consumed = holdback->marks[oldest].position;
        holdback->consumed_index = holdback->marks[oldest].index;
    }
    const bool pending = holdback->marks_seen != holdback->marks_sent;
    pthread_mutex_unlock(&holdback->lock);
    return pending;
}

/* Keeps what piles up in the proxy short, since the runtime's event thread will pass it on, and
 * that thread must not wait: HIP's callbacks run on it. */
void holdback_reserve(struct holdback *holdback, uint64_t end)
{
    const uint64_t most = holdback->ring_packets + 2 * holdback->ring_packets / MARKS_IN_A_RING;
    for (unsigned tries = 0;
         (int64_t)(end - holdback->consumed_index) > (int64_t)most && collect_marks(holdback);
         tries++)
        if (tries)
            back_off(tries);
}

static bool surely_fits(const struct holdback *holdback, uint64_t count)
{
    const uint64_t end = holdback->sent + count;
    return end < holdback->ring_packets ||
           end - holdback->consumed + RUNTIME_SLOTS <= holdback->ring_packets;
}

/* The runtime spins for ever on a write that it has to put off in the ring's first lap. */
static bool may_be_put_off(const struct holdback *holdback, uint64_t count, uint64_t end)
{
    return holdback->sent >= holdback->ring_packets - 1 && count <= LARGEST_SINGLE_WRITE &&
           hsa.load_write_index(holdback->proxy) == end;
}

static void add_mark(struct holdback *holdback, union packet *packet, uint64_t position,
                     uint64_t index)
{
    pthread_mutex_lock(&holdback->lock);
    const unsigned next = holdback->marks_sent++ % HOLDBACK_MARKS;
    holdback->last_marked = holdback->marks[next].position = position;
    holdback->marks[next].index = index;
    *packet = packet_barrier(false, handle_of(holdback->marks[next].signal));
    pthread_mutex_unlock(&holdback->lock);
}

uint64_t holdback_admit(struct holdback *holdback, union packet *packets, uint64_t count,
                        uint64_t end)
{
    const uint64_t lap_end = holdback->ring_packets - 1, position = holdback->sent + count;
    const bool marked =
        position - holdback->last_marked >= holdback->ring_packets / MARKS_IN_A_RING;
    uint64_t total = count + marked;
    /* Fills the first lap's last slots, so that no later write lies across its end. */
    for (; holdback->sent + total < lap_end &&
           holdback->sent + total + LARGEST_SINGLE_WRITE > lap_end;
         total++)
        packets[total] = packet_barrier(false, (hsa_signal_t){0});

    for (unsigned tries = 0; !surely_fits(holdback, total) && collect_marks(holdback) &&
                             !may_be_put_off(holdback, total, end);
         tries++)
        if (tries)
            back_off(tries);
    if (marked)
        add_mark(holdback, &packets[count], position, end);
    holdback->sent += total;
    return total;
}
