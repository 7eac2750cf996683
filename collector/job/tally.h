/* Counts a block's events once, also if the collector is killed before the block is gone. */
#ifndef RTL_COLLECTOR_JOB_TALLY_H
#define RTL_COLLECTOR_JOB_TALLY_H

#include "collector/decoder/decoder.h"

static inline const struct spool_sum *tally_sum(const struct spool_tally *tally)
{
    return &tally->copies[tally->current & 1];
}

static inline void tally_add(struct spool_tally *tally, uint64_t block, struct block_counts counts)
{
    struct spool_sum sum = *tally_sum(tally);
    if (sum.last_block == block)
        return;
    sum.last_block = block;
    for (int event = 0; event < SPOOL_EVENT_COUNT; event++)
        sum.events[event] += counts.events[event];
    tally->copies[~tally->current & 1] = sum;
    tally->current ^= 1;
}

/* Whether a block that a killed collector left is counted as lost, and so must not be stored. */
static inline bool tally_has_written_off(const struct spool_job *job, uint64_t block)
{
    return job && (block == tally_sum(&job->dropped)->last_block ||
                   block == tally_sum(&job->pushed_out)->last_block);
}

#endif
