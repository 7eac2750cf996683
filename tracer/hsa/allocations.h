/* The memory that the program takes from the runtime, and gives back. */
#ifndef RTL_TRACER_HSA_ALLOCATIONS_H
#define RTL_TRACER_HSA_ALLOCATIONS_H

#include "core/handle_map.h"

/* The latest at an address. */
struct allocation {
    struct handle_node node;
    _Atomic uint64_t bytes;
    _Atomic int32_t gpu;            /* or SPOOL_HOST */
    atomic_bool is_live, is_handle; /* a handle of virtual memory is no address */
};

extern struct handle_map allocations;

/* Wraps the runtime's functions that allocate and free. */
void allocations_install(void);

#endif
