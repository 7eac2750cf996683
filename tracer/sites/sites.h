/* Numbers this process's call sites (spool/sites.h). A known one is found without a lock. */
#ifndef RTL_TRACER_SITES_SITES_H
#define RTL_TRACER_SITES_SITES_H

#include "core/handle_map.h"
#include "spool/sites.h"

struct site {
    struct handle_node node; /* whose handle is a hash of all that makes the site */
    _Atomic uint32_t number;
};

extern struct handle_map sites;

static inline uint64_t site_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* 0 if it has no number yet. */
static inline uint32_t site_find(uint64_t key)
{
    const struct site *site = handle_map_find(&sites, key);
    return site ? atomic_load_explicit(&site->number, memory_order_acquire) : 0;
}

/* Whether any more can be defined. */
bool site_has_room(void);

/* Numbers the record and spools it, as `define` does. 0 if there is no room, number or memory. */
uint32_t site_define(uint64_t key, enum spool_record_type type, struct spool_numbered *record,
                     size_t bytes, const char *text);

/* Falls back on `inner`. */
uint32_t site_join(uint32_t outer, uint32_t inner, enum spool_join_kind kind);

#endif
