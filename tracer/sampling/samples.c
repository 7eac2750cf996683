/* Turns a GPU's samples into records of the spool. */
#include "sampling/samples.h"

#include "core/job.h"
#include "hsa/harvest.h"
#include "sampling/code_objects.h"
#include "spool/sampling.h"
#include "spool/system.h"

#define BITS(word, first, count) ((word) >> (first) & ((1U << (count)) - 1))

/* Once kernels have been left out, the time since which no recorded one has run. */
static int64_t unwanted_since(enum spool_loss *cause)
{
    const bool was_paused = spool->lost[SPOOL_KERNEL][SPOOL_LOST_PAUSED];
    *cause = was_paused ? SPOOL_LOST_PAUSED : SPOOL_LOST_FILTERED;
    return spool->lost[SPOOL_KERNEL][*cause] && harvest_outlook == NOTHING_IN_FLIGHT
               ? harvest_settled_ns + SPOOL_MS
               : INT64_MAX;
}

/* The registers SQ_PERF_SNAPSHOT_DATA and DATA1 of gfx942 and gfx950. False if it is invalid. */
static bool read_snapshot(const struct gpu *gpu, const uint32_t *snapshot,
                          struct spool_sample *record)
{
    enum { GFX950 = 0x50 };
    record->is_stochastic = true;
    record->issued = BITS(snapshot[0], 1, 1);
    record->type = BITS(snapshot[0], 3, 4);
    record->reason = BITS(snapshot[0], 7, 3);
    record->waves = BITS(snapshot[1], 0, 6);
    /* In the middle of a pair of instructions that make one, the counter is at the second. */
    if (gpu->minor == GFX950 && BITS(snapshot[1], 31, 1))
        record->address -= 8;
    return BITS(snapshot[0], 0, 1) && !BITS(snapshot[0], 26, 1);
}

void samples_store(struct sample_sink *sink, const struct gpu_sample *samples, size_t count)
{
    const bool is_stochastic = job->filters.sampling.method == SPOOL_STOCHASTIC;
    const int64_t now_ns = spool_now();
    enum spool_loss filter;
    const int64_t unwanted_ns = unwanted_since(&filter);
    struct code_object object = {0};
    for (const struct gpu_sample *sample = samples; sample < samples + count; sample++) {
        if (sample->pc < object.start || sample->pc >= object.end)
            object = code_object_at(sample->pc);
        struct spool_sample *stored,
            record = {.code = object.code,
                      .address = object.code ? sample->pc - object.shift : 0,
                      .exec_mask = sample->exec_mask,
                      .queue = sink->queues[sample->doorbell % DOORBELLS] - 1,
                      .gpu = (uint8_t)sink->gpu->index};
        if (!gpu_times(sample->time, sample->time, spool->start_ns, now_ns, &record.time_ns,
                       &record.time_ns) ||
            (is_stochastic && !read_snapshot(sink->gpu, sample->snapshot, &record))) {
            spool_count_lost(SPOOL_SAMPLE, SPOOL_LOST_BAD_STAMPS, 1);
        } else if (record.time_ns > unwanted_ns) {
            spool_count_lost(SPOOL_SAMPLE, filter, 1);
        } else if ((stored = writer_begin(&sink->writer, SPOOL_RECORD_SAMPLE, sizeof record))) {
            record.head = stored->head;
            *stored = record;
            writer_commit(&sink->writer);
        } else {
            spool_count_lost(SPOOL_SAMPLE, SPOOL_LOST_SPOOL_FULL, 1);
        }
    }
}
