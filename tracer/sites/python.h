/*
 * The calling thread's Python frames, read from CPython's own structures. That needs no GIL, since
 * a thread's frames stay as they are while it is in a call.
 */
#ifndef RTL_TRACER_SITES_PYTHON_H
#define RTL_TRACER_SITES_PYTHON_H

#include "spool/sites.h"

#include <stdbool.h>

/* Looks among the loaded libraries. One that we do not know gets a note, and is never read. */
void python_find(void);

/* A hash of the frames, or 0 if there are none. */
uint64_t python_key(void);

/* Defines their locations, and lists them after the native ones. False if one could not be. */
bool python_add_frames(struct spool_stack *stack, const uintptr_t *native_places);

#endif
