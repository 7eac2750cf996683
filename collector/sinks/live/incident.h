/* In words, what a job's queues are stuck in, or were running at a fault. */
#ifndef RTL_COLLECTOR_SINKS_LIVE_INCIDENT_H
#define RTL_COLLECTOR_SINKS_LIVE_INCIDENT_H

#include "collector/sinks/live/view.h"

/* Finds the text of a range that has left the spools, for the caller to free; or NULL. */
struct range_finder {
    char *(*find)(void *context, uint64_t id);
    void *context;
};

/* Each queue that has a kernel in flight. `finder` may be NULL. */
void incident_print_flights(FILE *file, const struct view *view, const struct range_finder *finder);

/* Of a process whose header has a whole fault. */
void incident_print_fault(FILE *file, const struct view *view, const struct view_process *process,
                          const struct range_finder *finder);

/* "rank 2, process 4711" */
const char *incident_name_process(const struct view_process *process, char room[48]);

#endif
