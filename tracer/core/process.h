/* The start of recording, forks, and the ways in which a process ends. */
#ifndef RTL_TRACER_PROCESS_H
#define RTL_TRACER_PROCESS_H

#include <stdbool.h>

/* Joins the job and makes the spool, at the first call. False if this process records nothing. */
bool process_start(void);

/* `flush` is called when the process is about to end by _exit, and must be signal-safe. */
void process_flush_with(void (*flush)(void));

#endif
