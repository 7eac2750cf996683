/*
 * Lets the counted kernels of all a job's processes onto a GPU one at a time. The one that holds
 * the gate may be waiting for one that is held back. So when it is overdue, the others intrude,
 * and nothing is counted until all of them have finished.
 */
#ifndef RTL_TRACER_COUNTERS_GATE_H
#define RTL_TRACER_COUNTERS_GATE_H

#include "spool/counters.h"

struct ticket {
    uint32_t era, intrusions; /* the gate's, on entering */
    bool intrudes;
};

/* False if the kernel must wait. If not, it must go on to call the other two. */
bool gate_enter(struct spool_gate *gate, int64_t now_ns, struct ticket *ticket);

/* To be called often while it runs: a process that falls silent is taken for dead. */
static inline void gate_stay(struct spool_gate *gate, int64_t now_ns)
{
    gate->alive_ns = now_ns;
}

enum gate_stay { GATE_ALONE, GATE_SHARED, GATE_OVERDUE /* shared, and by its own fault */ };
enum gate_stay gate_leave(struct spool_gate *gate, int64_t now_ns, struct ticket ticket);

#endif
