/* What one collector's ranks are doing, as a document that can be joined with other hosts'. */
#ifndef RTL_COLLECTOR_SINKS_HOSTS_MEMBER_H
#define RTL_COLLECTOR_SINKS_HOSTS_MEMBER_H

#include "collector/sinks/hosts/board.h"
#include "collector/sinks/live/view.h"
#include "collector/sinks/meter/meter.h"

enum member_detail { MEMBER_RANKS, MEMBER_WORK, MEMBER_STACKS };

/* Without a meter, it lacks the steps and the calls of RCCL. NULL when out of memory. */
cJSON *member_describe(const struct view *view, const struct meter *meter,
                       enum member_detail detail);

/* Appends the other ranks on this host that the job's launcher has given an `rtl trace` each. */
void member_add_siblings(const struct view *view, enum member_detail detail, cJSON *members);

#endif
