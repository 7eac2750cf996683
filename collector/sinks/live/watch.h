/* watch: the collector's eye on a running job: hangs, faults, crashes and requests for a dump. */
#ifndef RTL_COLLECTOR_SINKS_LIVE_WATCH_H
#define RTL_COLLECTOR_SINKS_LIVE_WATCH_H

#include "base/map.h"
#include "collector/sinks/live/view.h"

struct collector;

/* A zeroed one has seen nothing. */
struct watch {
    int64_t timeout_ns; /* 0 looks for no hangs */
    bool kills;
    struct view view;
    bool has_view;
    int64_t looked_ns;
    struct rtl_map heads; /* each queue's oldest kernel in flight, to when that was first seen */
    const char *dump_due; /* the kind of incident, for a flight recorder */
    unsigned dumps;
};

/* For the drain, while the blocks of a process that has died are still there. */
void watch_for_faults(void *collector);

/* Between two steps of the drain. */
void watch_job(struct collector *collector);

void watch_forget_job(struct watch *watch);

#endif
