/* Independent pieces of work on several threads. */
#ifndef RTL_BASE_PARALLEL_H
#define RTL_BASE_PARALLEL_H

#include <stddef.h>

/* The processors that this process may use; within parallel work, one piece's share of them. */
size_t rtl_processor_count(void);

/* Calls `work` once for each index below `count`, on the caller's thread too, and waits. */
void rtl_parallel_for(size_t count, size_t most_threads, void (*work)(void *context, size_t index),
                      void *context);

#endif
