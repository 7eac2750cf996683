/*
 * Gives a replayed graph's kernels the sites that they had when it was captured or built. A kernel
 * finds its node by its name and its number of workgroups, and among like nodes by their order.
 */
#ifndef RTL_TRACER_SITES_GRAPHS_H
#define RTL_TRACER_SITES_GRAPHS_H

#include "api/frame.h"

/* After a call of HIP that has succeeded: a launch under capture, or one that makes a graph. */
void graphs_add_launch(const struct call_frame *frame, const struct stream *origin, uint32_t site);
void graphs_follow(const struct call_frame *frame, uint32_t site);
/* `graph` is 0 if the capture failed. */
void graphs_end_capture(const struct stream *origin, uint64_t graph);

/* What a launch of this graph from that stack gives its kernels' origins, until they are placed. */
uint32_t graph_replay_site(uint64_t executable, uint32_t stack);

/* The site of the next such kernel of that replay. */
uint32_t graph_kernel_site(const struct spool_kernel *kernel, uint64_t name_key);

/* Never 0. A symbol's ".kd" does not count. */
uint64_t graph_name_key(const char *name);

#endif
