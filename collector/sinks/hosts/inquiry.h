/*
 * Finds out whom a hung job waits for. With a shared folder, the first collector to notice calls
 * the roll and leaves the verdict there, and all others take it from there.
 */
#ifndef RTL_COLLECTOR_SINKS_HOSTS_INQUIRY_H
#define RTL_COLLECTOR_SINKS_HOSTS_INQUIRY_H

#include "collector/collector.h"
#include "collector/sinks/hosts/member.h"
#include "collector/sinks/hosts/roll_call.h"

/* A zeroed one is ready. */
struct inquiry {
    bool is_open, leads;
    struct roll_call call;
    int64_t looked_ns;
};

/* Call it often. Once, it gives the verdict, which the caller frees. `shared` may be NULL. */
char *inquiry_follow(struct inquiry *inquiry, struct collector *collector, const char *shared,
                     bool finds_hang);

/* The verdict on the job's ranks on this host. The caller frees it; NULL on failure. */
char *inquiry_of_this_host(struct collector *collector, enum member_detail detail);

#endif
