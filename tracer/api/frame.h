/* What entries.S and calls.c share of a call in progress. */
#ifndef RTL_TRACER_HIP_FRAME_H
#define RTL_TRACER_HIP_FRAME_H

#define CALL_EXPORT_BYTES 16
#define CALL_FRAME_FLOATS 48
#define CALL_FRAME_REAL 64
#define CALL_FRAME_BYTES 112

#ifndef __ASSEMBLER__

#include "core/thread.h"

enum { CALL_REGISTER_WORDS = 6 };

struct call_frame {
    uint64_t registers[CALL_REGISTER_WORDS];
    uint64_t floats[2];
    void *real; /* the function to call */
    const uint64_t *stack;
    const struct call_plan *plan;
    struct span span;
    struct stream *stream; /* NULL if the call names none */
};
_Static_assert(offsetof(struct call_frame, floats) == CALL_FRAME_FLOATS &&
                   offsetof(struct call_frame, real) == CALL_FRAME_REAL &&
                   sizeof(struct call_frame) <= CALL_FRAME_BYTES,
               "entries.S has these numbers");

/* A place is as in a plan. */
static inline uint64_t call_argument(const struct call_frame *frame, unsigned place)
{
    return place < CALL_REGISTER_WORDS ? frame->registers[place]
                                       : frame->stack[place - CALL_REGISTER_WORDS];
}

extern void *_Atomic call_targets[];
extern char call_exports[];

/* Returns how many words of the stack to pass on, or -1 if call_end need not be called. */
long call_begin(struct call_frame *frame, unsigned row, const uint64_t *stack);
uint64_t call_end(struct call_frame *frame, uint64_t result);

#endif
#endif
