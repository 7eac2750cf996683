/*
 * Reads the events out of a spool's block, for every sink. It trusts nothing in a block,
 * since a traced program can overwrite any memory.
 */
#ifndef RTL_COLLECTOR_DECODER_DECODER_H
#define RTL_COLLECTOR_DECODER_DECODER_H

#include "base/array.h"
#include "spool/records.h"

static inline uint32_t decoder_used_bytes(const struct spool_block *block)
{
    const uint32_t used = atomic_load_explicit(&block->used, memory_order_acquire);
    return RTL_MIN(used, SPOOL_DATA_BYTES);
}

/* Another core wrote the block, and the CPU's own prefetching stops at each page. */
static inline void decoder_prefetch(const void *record)
{
    enum { AHEAD = 1024, LINE = 64 };
    __builtin_prefetch((const char *)record + AHEAD);
    __builtin_prefetch((const char *)record + AHEAD + LINE);
}

/* Why a kernel in this state has no times. */
enum spool_loss decoder_loss_for(uint8_t state);

/* As the job's options want it. The caller frees it; NULL when out of memory. */
char *decoder_kernel_name(const char *symbol, size_t size, enum spool_naming naming);

/* It reads what the block held when it began. */
struct decoder {
    const struct spool_block *block;
    uint32_t at, used;
    uint64_t id; /* of the event that it gave last */
};

static inline struct decoder decoder_of(const struct spool_block *block)
{
    return (struct decoder){block, 0, decoder_used_bytes(block), block->first_id - 1};
}

/* A kernel, or a batch. What follows a record with no times is lost with it. */
struct piece {
    const struct spool_kernel *first;
    int64_t end_ns;
    uint64_t timed, lost; /* kernels */
    enum spool_loss cause;
};

/* For a block of kernels. False at its end. */
bool decoder_next_piece(struct decoder *decoder, struct piece *piece);
/* For any other. NULL at its end, or at a damaged record. */
const struct spool_record *decoder_next_record(struct decoder *decoder);

struct block_counts {
    uint32_t events[SPOOL_EVENT_COUNT], records;
    int64_t latest_ns; /* of its launches, and of its other events' ends; or 0 */
};

/* How many events of each kind a block holds. */
struct block_counts decoder_count(const struct spool_block *block);

#endif
