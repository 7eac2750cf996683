/* Tells the kernels that communicate between GPUs, by their names. */
#ifndef RTL_ANALYSIS_COLLECTIVE_H
#define RTL_ANALYSIS_COLLECTIVE_H

#include <stdbool.h>

bool rtl_is_collective(const char *kernel);

/* "allreduce", "allgather" or "reducescatter", for a kernel of a framework's own that does nothing
 * else; or NULL. */
const char *rtl_collective_in_name(const char *kernel);

#endif
