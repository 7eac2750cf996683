/* The process's tie to its collector. Callers of job_open hold the process's start lock. */
#ifndef RTL_TRACER_JOB_H
#define RTL_TRACER_JOB_H

#include "spool/layout.h"

#include <stdbool.h>

/* Mapped by job_open, and inherited by forked children. */
extern struct spool_job *job;

/* Maps the job of `rtl trace`, or that of RTL_OUTPUT, whose collector it starts if need be. */
bool job_open(void);
const char *job_folder(void);

/* Tells the collector of a new spool. False if the job has closed meanwhile. */
bool job_announce(void);

static inline bool job_is_closed(void)
{
    return atomic_load_explicit(&job->members, memory_order_relaxed) & SPOOL_JOB_CLOSED;
}

/* Without `rtl trace`, the last process to leave waits here for the database. Signal-safe. */
void job_leave(struct spool_header *own);

#endif
