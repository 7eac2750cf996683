/*
 * Works out the call sites that processes define by their own numbers (spool/sites.h), and lists
 * each once for the whole job. It trusts nothing in a record.
 */
#ifndef RTL_COLLECTOR_SITES_SITES_H
#define RTL_COLLECTOR_SITES_SITES_H

#include "collector/sites/modules.h"
#include "model/trace.h"
#include "spool/sites.h"

/* Zero it, and give it a trace, which it then owns. A lack of memory is noted there. */
struct sites {
    struct rtl_trace *trace; /* which has nothing but those lists */
    struct rtl_map numbers;  /* by sites_key: an id in `meanings` */
    struct rtl_strtab meanings;
    struct modules modules;
};

static inline uint64_t sites_key(uint64_t process_id, uint32_t number)
{
    return process_id * (SPOOL_MOST_SITES + 1) + (number & SPOOL_MOST_SITES);
}

/* What its number stands for, in bytes that sites_restore takes back. Empty if it is damaged. */
struct rtl_span sites_define(struct sites *sites, uint64_t process_id,
                             const struct spool_numbered *record);
void sites_restore(struct sites *sites, uint64_t key, struct rtl_span meaning);
void sites_free(struct sites *sites);

/* An index into the trace's sites; 0 if the number is not that of one. */
uint32_t sites_find(const struct sites *sites, uint64_t process_id, uint32_t number);

#endif
