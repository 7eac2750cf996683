/* A trace for other threads to read, while its own thread goes on adding names and the like. */
#ifndef RTL_MODEL_TWIN_H
#define RTL_MODEL_TWIN_H

#include "model/trace.h"

/*
 * The twin of a loaded trace has copies of its names, GPUs, processes and threads, shares its
 * events, queues and shapes, and has no stacks. Nothing may be added to it. False when out of
 * memory; release it whatever the outcome.
 */
bool rtl_twin_make(const struct rtl_trace *trace, struct rtl_trace *twin);
void rtl_twin_release(struct rtl_trace *twin);

#endif
