/* Starts the collector for a process that was preloaded without `rtl trace`. */
#ifndef RTL_TRACER_SPAWN_H
#define RTL_TRACER_SPAWN_H

#include <stdbool.h>
#include <stddef.h>

/* Gives the job's folder in `reply`, or else the reason why there is none. */
bool spawn_collector(const char *output, char *reply, size_t size);

#endif
