/* The process's mapped file, and the blocks that threads and queues take from it. */
#ifndef RTL_TRACER_SPOOL_H
#define RTL_TRACER_SPOOL_H

#include "spool/records.h"

#include <stdbool.h>

/* NULL until spool_create has succeeded. It stays mapped for the life of the process. */
extern struct spool_header *spool;

/* Makes the file in the open job's folder. On failure errno has the cause. */
bool spool_create(void);
void spool_discard(void); /* for a spool that was never announced */
void spool_forget(void);  /* in a forked child, which must not touch its parent's */

/* An open, empty block, or NULL if the spool is full. Makes system calls only if none is spare. */
struct spool_block *spool_claim(enum spool_block_kind kind);
void spool_seal(struct spool_block *block);

/* Makes room for twice the blocks claimed since the last call, so that a launch need not. Returns
 * whether any were. */
bool spool_keep_spare(void);

static inline void spool_count_lost(enum spool_event event, enum spool_loss cause, int64_t change)
{
    if (spool)
        atomic_fetch_add_explicit(&spool->lost[event][cause], (uint64_t)change,
                                  memory_order_relaxed);
}

#endif
