/* What `rtl trace` makes of a finished database, and what it tells the user. */
#ifndef RTL_CLI_LAUNCH_RESULTS_H
#define RTL_CLI_LAUNCH_RESULTS_H

#include "launch/names.h"

#include <stdint.h>
#include <stdio.h>

/* Counts of a database's rows, which explain an empty trace. All 0 if it cannot be read. */
struct trace_contents {
    int64_t ops, calls, untimed, runtimes, queues, notes, has_counters;
};
struct trace_contents results_read_contents(const char *database);

/* Whether the outputs are to be written. If not, it says why. */
bool results_are_kept(const struct plan *plan, struct output_names *names, int64_t events);

/* The same as a collector's `place`, with this as its context. */
struct results_ending {
    const struct plan *plan;
    struct output_names *names;
    const char *folder; /* the job's */
    bool is_kept;
};
bool results_place(void *context, const char *finished, char path[PATH_MAX]);

/* Writes all outputs but the database, from it. `folder` was the job's, or is NULL. */
bool results_write(const struct plan *plan, const struct output_names *names, const char *folder,
                   struct rtl_error *err);

#endif
