/*
 * Times asynchronous copies by reading the program's own signal in place. The runtime
 * notes the engine on the signal that it is given, so a swap would break the program's own query.
 */
#ifndef RTL_TRACER_COPIES_H
#define RTL_TRACER_COPIES_H

#include "hsa/gpus.h"
#include "hsa/program_signals.h"
#include "spool/records.h"

/* The transfers of one call that share a signal. */
struct copy {
    struct copy *next, **link; /* in the list of unfinished ones */
    struct program_signal *signal;
    int64_t finished_at; /* the signal's value once they are done */
    uint32_t count;
    struct transfer {
        struct spool_copy record;
        struct gpu *gpu;
    } transfers[];
};

/* Wraps the runtime's copy functions. */
void copies_install(void);

/* The signals that a copy waits for. */
struct dependencies {
    const hsa_signal_t *signals;
    uint32_t count;
};

/* To be called before the runtime is given the copy. NULL, with any loss counted, if untimed. */
struct copy *copy_begin(hsa_signal_t signal, uint32_t transfers, struct dependencies dependencies);
/* Takes the copy over, once its transfers are described and the runtime has answered. */
void copy_watch(struct copy *copy, hsa_status_t status);

/* Under the harvest lock. `thorough` also finds those whose signal has been armed again. */
unsigned copies_settle(bool thorough);

/* When the runtime shuts down, so that a child forked later holds no block of its parent's. */
void copies_close(void);

/* The signal is about to be used again or destroyed. Takes the harvest lock. */
void copies_settle_now(struct program_signal *signal);

#endif
