/* All ranks of a job, joined from what its collectors have said, and who is behind whom. */
#ifndef RTL_COLLECTOR_SINKS_HOSTS_ROSTER_H
#define RTL_COLLECTOR_SINKS_HOSTS_ROSTER_H

#include "collector/sinks/hosts/board.h"

/* Of several entries for one rank, the first of these counts. */
enum roster_standing { WAITS, WORKS, HAS_NO_WORK, IS_SILENT, HAS_ENDED };

struct roster_entry {
    const cJSON *member, *rank;
    int64_t number; /* above all ranks for a process that has none */
    enum roster_standing standing;
    /* The first of its groups in which it is behind or has made another call than the rest. */
    const cJSON *leader;
    int64_t calls, odd_call; /* the latter from 1, or 0 */
    const char *made, *expected;
};

struct roster {
    int64_t world_size;
    RTL_ARRAY(struct roster_entry) entries; /* one for each rank, in order; the caller frees them */
};

/* It borrows from `members`, an array of member.h's documents. */
struct roster roster_of(const cJSON *members);

/* The text of a group's call, counted from 0; NULL if it is not among the latest. */
const char *roster_call_in(const cJSON *group, int64_t call);

#endif
