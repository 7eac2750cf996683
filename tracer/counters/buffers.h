/* The host's memory that a GPU runs commands from and writes counts to, as aqlprofile asks. */
#ifndef RTL_TRACER_COUNTERS_BUFFERS_H
#define RTL_TRACER_COUNTERS_BUFFERS_H

#include "hsa/gpus.h"

/* It is zeroed, and lasts until the runtime shuts down. */
hsa_status_t buffer_allocate(void **buffer, uint64_t bytes, uint32_t hints, const struct gpu *gpu);
void buffer_free(void *buffer, const struct gpu *gpu);
hsa_status_t buffer_copy(void *to, const void *from, size_t bytes, const struct gpu *gpu);

#endif
