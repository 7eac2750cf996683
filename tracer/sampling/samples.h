/* Turns a GPU's samples into records of the spool. One thread at a time uses a sink. */
#ifndef RTL_TRACER_SAMPLING_SAMPLES_H
#define RTL_TRACER_SAMPLING_SAMPLES_H

#include "core/writer.h"
#include "hsa/gpus.h"

/* A sample has ten bits of its queue's doorbell, and an address is sure to give nine. */
enum { DOORBELLS = 512 };

/* As the runtime's trap handler writes it. A host trap leaves `snapshot` zero. */
struct gpu_sample {
    uint64_t pc, exec_mask;
    uint32_t workgroup[3], wave, hardware, snapshot[3];
    uint64_t time;
    uint32_t packet, doorbell;
};

struct sample_sink {
    const struct gpu *gpu;
    struct writer writer;
    _Atomic int32_t queues[DOORBELLS]; /* each one's id plus one */
};

void samples_store(struct sample_sink *sink, const struct gpu_sample *samples, size_t count);

#endif
