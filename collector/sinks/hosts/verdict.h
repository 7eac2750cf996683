/* In words, which ranks the others wait for, and which hosts are dead. */
#ifndef RTL_COLLECTOR_SINKS_HOSTS_VERDICT_H
#define RTL_COLLECTOR_SINKS_HOSTS_VERDICT_H

#include "collector/sinks/hosts/board.h"

/* `members` is an array of member.h's documents. It prints nothing if all is well. */
void verdict_print(FILE *file, const cJSON *members, bool names_hosts);

/* Such as "rank 2" or "ranks 0-3, 8", of one member; or "no rank". */
void verdict_print_ranks(FILE *file, const cJSON *member);

#endif
