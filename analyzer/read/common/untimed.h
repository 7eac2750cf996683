/* Finds the kernels that another tool's file has no times for, and counts them as lost. */
#ifndef RTL_READ_COMMON_UNTIMED_H
#define RTL_READ_COMMON_UNTIMED_H

#include "model/trace.h"

/*
 * Drops events whose stamps are 0, and counts launches that have no kernel. `calls` are the ops'
 * launchers (model/links.h), which it keeps in step. Fails only when out of memory.
 */
bool rtl_count_untimed(struct rtl_trace *trace, uint32_t *calls, struct rtl_error *err);

#endif
