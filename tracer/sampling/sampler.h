/* PC sampling, through the runtime's extension. All of these do nothing unless the job asks. */
#ifndef RTL_TRACER_SAMPLING_SAMPLER_H
#define RTL_TRACER_SAMPLING_SAMPLER_H

#include "hsa/gpus.h"

/* After the other wrappers of hsa_shut_down. */
void sampler_install(const struct api_table *root);

/* A GPU is sampled from its first queue on. */
void sampler_add_queue(hsa_queue_t *proxy, const struct gpu *gpu, int32_t queue_id);

/* Waits, though not for long, until the samples taken so far are in the spool. Signal-safe. */
void sampler_flush(void);

#endif
