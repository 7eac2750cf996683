/* Records the program's calls of the HSA runtime, by way of its tables. */
#ifndef RTL_TRACER_HSA_API_CALLS_H
#define RTL_TRACER_HSA_API_CALLS_H

/* After our other wrappers, so that those keep the runtime's own functions. */
void api_calls_install(void);

#endif
