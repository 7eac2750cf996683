/* The hardware counters that a plan asks for, as rtl's own tracer is to collect them. */
#ifndef RTL_CLI_LAUNCH_COUNTING_H
#define RTL_CLI_LAUNCH_COUNTING_H

#include "analysis/counters/groups.h"
#include "launch/spelling.h"

#include <cjson/cJSON.h>

/* The counters of one trace. Under the compat name each --pmc has its own. */
struct counter_set {
    struct words names;
    struct rtl_counter_groups groups;
};

struct counting {
    struct rtl_counter_catalog catalog;
    cJSON *definitions;
    char library[PATH_MAX];
    RTL_ARRAY(struct counter_set) sets;
    bool takes_turns;     /* a set's groups share one run */
    bool turns_by_kernel; /* in it, each kernel's launches take the turns */
};

/* Sets `plan->counting`, which is to be freed whatever the outcome. Fails with why rtl cannot. */
bool counting_prepare(struct plan *plan, struct rtl_error *err);
void counting_free(struct counting *counting); /* accepts NULL */

/* How often the program runs for one set. */
static inline size_t counting_runs(const struct counting *counting, const struct counter_set *set)
{
    return counting->takes_turns ? 1 : set->groups.list.count;
}

/* What the tracer is told for one of those runs. The caller frees it; NULL when out of memory. */
struct spool_counting *counting_of_run(const struct plan *plan, const struct counter_set *set,
                                       size_t run);

/* For -L. */
bool counting_list(const struct plan *plan, FILE *file, struct rtl_error *err);

#endif
