/*
 * Makes correlations unique, where a file has one number for the calls of several processes or
 * threads, and gives work back to the call that made it.
 */
#ifndef RTL_READ_COMMON_CORRELATIONS_H
#define RTL_READ_COMMON_CORRELATIONS_H

#include "model/trace.h"

/* `calls` are the ops' launchers (model/links.h), which it updates. Fails only when out of memory.
 */
bool rtl_mend_correlations(struct rtl_trace *trace, uint32_t *calls, struct rtl_error *err);

/* For each slice, how many ops it launched, up to 2. The caller frees it. NULL when out of memory.
 */
uint8_t *rtl_count_launched(const struct rtl_trace *trace, const uint32_t *calls);

/* Whether a call of the runtime is one that always launches one kernel. */
bool rtl_launches_a_kernel(const struct rtl_trace *trace, const struct rtl_slice *slice);

#endif
