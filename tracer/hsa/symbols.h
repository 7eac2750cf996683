/* The name and registers of the kernel at each loaded address. */
#ifndef RTL_TRACER_SYMBOLS_H
#define RTL_TRACER_SYMBOLS_H

#include "core/common.h"
#include "core/handle_map.h"
#include "spool/records.h"

#include <stdbool.h>

enum kernel_counting { KERNEL_COUNTED, KERNEL_NOT_ASKED_FOR, KERNEL_COLLECTIVE, KERNEL_OVERDUE };

struct kernel_address {
    struct handle_node node;
    /* Programs load thousands of kernels and run a few, so each is spooled at its first launch. */
    _Atomic uint64_t symbol_id;
    _Atomic uint64_t name_key; /* for sites/graphs.h, from then on */
    _Atomic uint64_t launches; /* this and the verdict are the filter's */
    _Atomic enum { KERNEL_UNJUDGED, KERNEL_PASSES, KERNEL_FAILS } verdict;
    _Atomic enum kernel_counting counting;
    _Atomic uint64_t turns;              /* its launches that were counted */
    struct spool_symbol *_Atomic symbol; /* NULL while nothing is loaded here */
};

extern struct handle_map kernel_addresses;

void symbols_install(void);
void symbols_drop_all(void); /* when the runtime shuts down */

bool symbol_publish(struct kernel_address *address, uint64_t *id);

/* Gives 0 for an unknown kernel. False if the spool has no room for a known one's name. */
static inline bool symbol_id_of(uint64_t kernel_object, uint64_t *id)
{
    struct kernel_address *address = handle_map_find(&kernel_addresses, kernel_object);
    *id = address ? atomic_load_explicit(&address->symbol_id, memory_order_acquire) : 0;
    return *id || !address || symbol_publish(address, id);
}

#endif
