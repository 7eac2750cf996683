/* Tells the kernels that communicate between GPUs, by their names. */
#ifndef RTL_ANALYSIS_COLLECTIVE_H
#define RTL_ANALYSIS_COLLECTIVE_H

#include <stdbool.h>
#include <stddef.h>

bool rtl_is_collective(const char *kernel);

/* "allreduce", "allgather" or "reducescatter", for a kernel of a framework's own that does nothing
 * else; or NULL. */
const char *rtl_collective_in_name(const char *kernel);

/* Writes a regular expression that finds all of those, and a few more. False if it does not fit. */
bool rtl_collective_pattern(char *pattern, size_t size);

#endif
