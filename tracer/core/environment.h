/* The variables that the HSA runtime, other tools and child processes will read. */
#ifndef RTL_TRACER_ENVIRONMENT_H
#define RTL_TRACER_ENVIRONMENT_H

/* Once, when the library is loaded and before the runtime starts. */
void environment_prepare(void);

#endif
