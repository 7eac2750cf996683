/* The runs of one program that each collected some of the hardware counters. */
#ifndef RTL_MODEL_PASSES_H
#define RTL_MODEL_PASSES_H

#include "model/trace.h"

/*
 * Gives each kernel of `trace` the counters that it lacks of its like in `pass`: the same launch,
 * by count, of the same kernel on the same GPU. Both are loaded. Those with no like are warned of.
 */
bool rtl_trace_join_pass(struct rtl_trace *trace, const struct rtl_trace *pass,
                         struct rtl_error *err);

#endif
