/* The calling thread's stack, native and Python's, as a call site. */
#ifndef RTL_TRACER_SITES_STACKS_H
#define RTL_TRACER_SITES_STACKS_H

#include <stdint.h>

enum { STACK_MOST_FRAMES = 512 }; /* of each language */

/* For a process that records stacks. 0 if there is none, or no room for a new one. */
uint32_t stack_site(void);

/* A library may have been loaded or unloaded. */
void stacks_notice_libraries(void);

#endif
