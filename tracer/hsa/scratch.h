/* The runtime's reports of the scratch memory that it gives to a queue, or takes back. */
#ifndef RTL_TRACER_HSA_SCRATCH_H
#define RTL_TRACER_HSA_SCRATCH_H

/* Hooks the runtime's table for tools, or leaves a note if it has none. */
void scratch_install(void);

#endif
