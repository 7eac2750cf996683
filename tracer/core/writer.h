/* Appends records of any size to a run of blocks. One thread uses it at a time. */
#ifndef RTL_TRACER_WRITER_H
#define RTL_TRACER_WRITER_H

#include "core/common.h"
#include "core/spool.h"

#include <stddef.h>

struct writer {
    struct spool_block *block;
    uint64_t next_id; /* of the record being written, or else of the next one */
    uint32_t used;
    int32_t tid;
    enum spool_block_kind kind;
};

/* Seals the block, and takes a new one. False if the spool has none. */
bool writer_turn(struct writer *writer);
void writer_close(struct writer *writer);

/* Room for a record whose head is filled in, or NULL if the spool is full. */
static inline void *writer_begin(struct writer *writer, enum spool_record_type type, size_t bytes)
{
    bytes = bytes < SPOOL_MIN_RECORD_BYTES ? SPOOL_MIN_RECORD_BYTES : (bytes + 7) & ~(size_t)7;
    if (UNLIKELY(!writer->block || writer->used + bytes > SPOOL_DATA_BYTES) && !writer_turn(writer))
        return NULL;
    struct spool_record *record = (struct spool_record *)(writer->block->data + writer->used);
    __builtin_prefetch((char *)record + 512, 1); /* the collector read it last */
    *record = (struct spool_record){.type = type, .bytes = (uint32_t)bytes};
    writer->used += (uint32_t)bytes;
    return record;
}

/* Publishes the record and returns its id. */
static inline uint64_t writer_commit(struct writer *writer)
{
    atomic_store_explicit(&writer->block->used, writer->used, memory_order_release);
    return writer->next_id++;
}

/* How much of `text` fits in a record. A cut falls between UTF-8 characters. */
size_t writer_text_length(const char *text);

#endif
