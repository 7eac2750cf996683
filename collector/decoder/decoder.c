/* Reads the events out of a spool's block, for every sink. */
#include "collector/decoder/decoder.h"

#include "text/demangle.h"

enum spool_loss decoder_loss_for(uint8_t state)
{
    return state == SPOOL_IN_FLIGHT || state == SPOOL_ABANDONED ? SPOOL_LOST_UNFINISHED
           : state == SPOOL_OVERWRITTEN                         ? SPOOL_LOST_SHARED_SIGNAL
                                                                : SPOOL_LOST_BAD_STAMPS;
}

char *decoder_kernel_name(const char *symbol, size_t size, enum spool_naming naming)
{
    char *name = (naming == SPOOL_MANGLED ? rtl_plain_symbol : rtl_demangle)(symbol, size);
    if (name && naming == SPOOL_TRUNCATED)
        spool_truncate_name(name);
    return name;
}

bool decoder_next_piece(struct decoder *decoder, struct piece *piece)
{
    const struct spool_kernel *records = (const struct spool_kernel *)decoder->block->data;
    const uint32_t count = decoder->used / sizeof *records, first = decoder->at;
    if (first >= count)
        return false;
    decoder->id = decoder->block->first_id + first;
    decoder_prefetch(&records[first]);
    *piece = (struct piece){.first = &records[first], .end_ns = INT64_MIN};
    uint8_t state = SPOOL_TIMED;
    do {
        const struct spool_kernel *record = &records[decoder->at];
        const uint32_t kernels = decoder->at == first ? 1 : record->joined;
        if (state == SPOOL_TIMED)
            state = atomic_load_explicit(&record->state, memory_order_acquire);
        if (state == SPOOL_TIMED) {
            piece->end_ns = RTL_MAX(piece->end_ns, record->end_ns);
            piece->timed += kernels;
        } else {
            piece->lost += kernels;
        }
    } while (++decoder->at < count && records[decoder->at].flags & SPOOL_JOINS_BATCH);
    piece->cause = decoder_loss_for(state);
    return true;
}

const struct spool_record *decoder_next_record(struct decoder *decoder)
{
    if (decoder->at + SPOOL_MIN_RECORD_BYTES > decoder->used)
        return NULL;
    const struct spool_record *record =
        (const struct spool_record *)(decoder->block->data + decoder->at);
    if (record->bytes < SPOOL_MIN_RECORD_BYTES || record->bytes % 8 ||
        record->bytes > decoder->used - decoder->at)
        return NULL;
    decoder_prefetch(record);
    decoder->at += record->bytes;
    decoder->id++;
    return record;
}

/* Every record is long enough for a span, and has its times where a span has them. */
static int64_t time_of(const struct spool_record *record)
{
    const struct spool_span *span = (const struct spool_span *)record;
    const int64_t end_ns = span->end_ns;
    if (record->type == SPOOL_RECORD_DRIVER || record->type == SPOOL_RECORD_WAIT)
        return 0;
    return record->type == SPOOL_RECORD_COPY || record->type == SPOOL_RECORD_SAMPLE || !end_ns
               ? span->start_ns
               : end_ns;
}

static enum spool_event event_of(const struct spool_record *record)
{
    return record->type <= SPOOL_RECORD_PROCESS_RANGE ? SPOOL_MARKER
           : record->type == SPOOL_RECORD_COPY        ? SPOOL_COPY
           : record->type == SPOOL_RECORD_SAMPLE      ? SPOOL_SAMPLE
           : record->type == SPOOL_RECORD_WAIT        ? SPOOL_WAIT
           : record->type == SPOOL_RECORD_COUNTS      ? SPOOL_COUNTS
                                                      : SPOOL_CALL;
}

struct block_counts decoder_count(const struct spool_block *block)
{
    struct block_counts counts = {0};
    struct decoder decoder = decoder_of(block);
    if (block->kind == SPOOL_BLOCK_KERNELS) {
        const struct spool_kernel *records = (const struct spool_kernel *)block->data;
        for (size_t i = 0; i < decoder.used / sizeof *records; i++) {
            const bool joins = i && records[i].flags & SPOOL_JOINS_BATCH;
            counts.events[SPOOL_KERNEL] += joins ? records[i].joined : 1;
            counts.records += !joins;
            counts.latest_ns = RTL_MAX(counts.latest_ns, joins ? 0 : records[i].origin.time_ns);
        }
    } else if (block->kind == SPOOL_BLOCK_EVENTS) {
        for (const struct spool_record *record; (record = decoder_next_record(&decoder));
             counts.records++) {
            counts.events[event_of(record)] += record->type != SPOOL_RECORD_END;
            counts.latest_ns = RTL_MAX(counts.latest_ns, time_of(record));
        }
    }
    return counts;
}
