/* The calling thread's native stack. `epoch` changes whenever a library has been unloaded. */
#ifndef RTL_TRACER_SITES_NATIVE_H
#define RTL_TRACER_SITES_NATIVE_H

#include "spool/sites.h"

#include <stdbool.h>

/* Takes the unwinder that C++ exceptions use, which ROCm has loaded. Loads nothing itself. */
void native_find_unwinder(void);

/* A hash of the stack, or 0 if it cannot be had. Only a thread's first sight of one unwinds it. */
uint64_t native_key(uint64_t epoch);

/*
 * Defines its locations, and lists them in an empty stack, with where each lies on the thread's
 * stack. False if one could not be defined.
 */
bool native_add_frames(struct spool_stack *stack, uintptr_t *places, uint64_t epoch);

#endif
