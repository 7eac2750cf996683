/* Gives each RCCL communicator a number that is the same on all of its ranks. */
#ifndef RTL_TRACER_API_COMMUNICATORS_H
#define RTL_TRACER_API_COMMUNICATORS_H

#include "api/frame.h"

/* Writes the number (0 if its making was not seen), the count of ranks, and the caller's rank. */
void communicator_describe(uint64_t handle, uint64_t words[3]);

/* After any RCCL call that has succeeded. */
void communicators_follow(const struct call_frame *frame);

#endif
