/* What a function of HIP or of a library does with the GPU's work, as far as we follow it. */
#ifndef RTL_TRACER_API_ROLES_H
#define RTL_TRACER_API_ROLES_H

#include <stdbool.h>

enum call_role {
    ROLE_NONE,
    ROLE_SUBMITS, /* a kernel or a copy, and then perhaps records an event */
    ROLE_LAUNCHES_GRAPH,
    ROLE_RECORDS_EVENT,
    ROLE_AWAITS_EVENT,
    ROLE_DESTROYS_EVENT,
    ROLE_BEGINS_CAPTURE,
    ROLE_ENDS_CAPTURE,
    ROLE_SETS_DEVICE,
    ROLE_EDITS_GRAPH,
    ROLE_ALLOCATES, /* or frees; followed only for its stack */
    ROLE_GEMM,      /* these three have a shape */
    ROLE_MATMUL,
    ROLE_CONVOLUTION,
    ROLE_OTHER, /* it must pass through us for its arguments or results alone */
};

struct call_part {
    enum call_role role;
    bool is_work; /* the domains hip_work and rccl_work record it */
};

/* ROLE_NONE for a function that we do not follow. */
struct call_part call_part_of(const char *function);

#endif
