/*
 * Up to ROCm 5.7 the runtime's proxy can put off one write to a full hardware ring, and
 * aborts on a second from the same doorbell. So writes wait for room unless they are the last.
 * That ring's read index is out of our reach; a barrier with a signal of ours, every so often,
 * shows how far the GPU has come.
 */
#ifndef RTL_TRACER_HOLDBACK_H
#define RTL_TRACER_HOLDBACK_H

#include "hsa/packet.h"

#include <pthread.h>
#include <stdatomic.h>

enum { HOLDBACK_MARKS = 16, HOLDBACK_EXTRA_PACKETS = 4 };

struct holdback {
    const hsa_queue_t *proxy;
    uint64_t ring_packets;
    uint64_t sent, last_marked; /* the handler's, counted in the hardware's packets */
    _Atomic uint64_t consumed;
    _Atomic uint64_t consumed_index; /* the same place, counted in the program's packets */
    pthread_mutex_t lock;            /* for the marks; nothing is called under it */
    unsigned marks_sent, marks_seen;
    struct {
        amd_signal_t *signal;
        uint64_t position, index;
    } marks[HOLDBACK_MARKS];
};

/* False if the runtime has no signals to give. Close it whatever the result. */
bool holdback_open(struct holdback *holdback, const hsa_queue_t *proxy);
void holdback_close(struct holdback *holdback);

/* For a producer that has taken the slot before `end`: waits if it would have had to untraced. */
void holdback_reserve(struct holdback *holdback, uint64_t end);

/* For the handler, whose packets stand for the program's up to `end`. Waits until they may be
 * written, and may add a few after them. Returns the new count. */
uint64_t holdback_admit(struct holdback *holdback, union packet *packets, uint64_t count,
                        uint64_t end);

#endif
