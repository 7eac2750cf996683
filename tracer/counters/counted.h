/*
 * One queue's counted kernels. Each becomes these packets, which run in order:
 *
 *     arrive, wait to be let in, start, KERNEL, read, stop, leave, done, the program's signal
 *
 * The packet handler adds them. Whoever holds the harvest lock lets them in and takes their counts.
 */
#ifndef RTL_TRACER_COUNTERS_COUNTED_H
#define RTL_TRACER_COUNTERS_COUNTED_H

#include "counters/devices.h"

enum { COUNTED_PACKETS = 9 }; /* at most, for one kernel */

struct launch;
struct counted;

/* NULL if the job counts nothing, or this queue cannot. */
struct counted *counted_open(const struct gpu *gpu, uint64_t ring_packets);
/* Under the harvest lock, for a queue that runs nothing more. Both accept NULL. */
void counted_close(struct counted *counted);
void counted_free(struct counted *counted);

/*
 * Whether a launch that is about to be recorded will be counted, with `spare` packets to add. If so
 * it is made ready for that; if it should be and is not, the loss is counted.
 */
bool counted_choose(struct launch *launch, uint64_t spare);

/* Puts the packets around one that was chosen and recorded. Returns how many there are then. */
unsigned counted_surround(const struct launch *launch);

/* Under the harvest lock. */
void counted_settle(struct counted *counted);

/* Whether any kernel of the process is waiting for a harvest, or soon will be. */
bool counted_are_pending(void);

/* From now on no harvest can be relied on, so nothing waits for one. Under the harvest lock. */
void counted_let_all_in(struct counted *counted);

#endif
