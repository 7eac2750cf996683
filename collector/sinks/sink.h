/*
 * A sink follows a running job beside the database. It is one descriptor, listed in sinks.c.
 * The collector keeps a zeroed state of `state_size` for it, and each function may be NULL.
 */
#ifndef RTL_COLLECTOR_SINKS_SINK_H
#define RTL_COLLECTOR_SINKS_SINK_H

#include <stddef.h>

struct collector;
struct job_options;

struct sink {
    size_t state_size;
    /* When a job begins. It is not called for one that is recovered. */
    void (*start)(void *state, const struct job_options *options);
    /* In each step of the drain, before blocks are freed. view.h and decoder.h read them. */
    void (*read_blocks)(void *state, struct collector *collector);
    /* Between two steps, every 50 ms or sooner. */
    void (*work)(void *state, struct collector *collector);
    /* When all processes are over, while a flight recorder can still be dumped. */
    void (*conclude)(void *state, struct collector *collector);
    /* After the last block, while rows can still be stored. */
    void (*finish)(void *state, struct collector *collector);
    /* Frees what the state holds. The collector then zeroes it. */
    void (*release)(void *state);
};

/* The states of all sinks. NULL when out of memory; sinks_release and then free() end them. */
void *sinks_create(void);

/* Each calls that function of every sink. */
void sinks_start(void *states, const struct job_options *options);
void sinks_read_blocks(void *states, struct collector *collector);
void sinks_work(void *states, struct collector *collector);
void sinks_conclude(void *states, struct collector *collector);
void sinks_finish(void *states, struct collector *collector);
void sinks_release(void *states);

#endif
