/* Turns the shape of a math library's call from that library's codes into the model's words. */
#ifndef RTL_COLLECTOR_SITES_LIBRARY_CALLS_H
#define RTL_COLLECTOR_SITES_LIBRARY_CALLS_H

#include "model/trace.h"
#include "spool/sites.h"

/* Its index in the trace; 0 if the record is damaged. */
uint32_t library_call_of(struct rtl_trace *trace, const struct spool_shape *shape);

#endif
