/* A process's calls of RCCL that communicate, and how far it has come in each communicator. */
#ifndef RTL_COLLECTOR_SINKS_METER_COLLECTIVES_H
#define RTL_COLLECTOR_SINKS_METER_COLLECTIVES_H

#include "base/array.h"
#include "spool/records.h"

enum { COLLECTIVES_REMEMBERED = 16, COLLECTIVES_MOST_GROUPS = 64 };

struct collective_call {
    const char *name; /* static */
    uint64_t bytes;   /* of the larger buffer, as rccl-tests counts them */
    bool is_of_all;   /* every rank of the group makes it, unlike a send */
    bool is_uneven;   /* and may give another size */
    uint64_t group;   /* the same number on all ranks, or 0 */
    uint32_t size, place;
};

/* False for any other call. */
bool collectives_read_call(const struct spool_span *span, struct collective_call *call);

struct collective_group {
    uint64_t calls;
    struct collective_call latest[COLLECTIVES_REMEMBERED]; /* call n, from 0, is at n modulo that */
};

struct collective_groups {
    struct collective_group *items;
    size_t count, capacity;
};

void collectives_count(struct collective_groups *groups, const struct collective_call *call);

#endif
