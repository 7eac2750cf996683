/* Durations by name, as rocprofv3's statistics and summaries give them. */
#include "export/rocprofv3/stats.h"

#include <stdlib.h>

bool v3_stats_add(struct v3_stats *stats, rtl_str name, int64_t duration_ns)
{
    uint64_t *place = rtl_map_at(&stats->places, name);
    if (place && !*place &&
        RTL_PUSH(&stats->tallies, (struct v3_tally){.name = name, .min_ns = duration_ns}))
        *place = stats->tallies.count;
    if (!place || !*place)
        return false;
    struct v3_tally *tally = &stats->tallies.items[*place - 1];
    double distance = (double)duration_ns - tally->mean_ns;
    tally->mean_ns += distance / (double)++tally->calls;
    tally->squares += distance * ((double)duration_ns - tally->mean_ns);
    tally->total_ns = rtl_add_capped(tally->total_ns, duration_ns);
    tally->min_ns = RTL_MIN(tally->min_ns, duration_ns);
    tally->max_ns = RTL_MAX(tally->max_ns, duration_ns);
    return true;
}

int v3_longest_first(const void *left, const void *right)
{
    const struct v3_tally *a = left, *b = right;
    return a->total_ns != b->total_ns ? RTL_ORDER(b->total_ns, a->total_ns)
                                      : RTL_ORDER(a->name, b->name);
}

rtl_str v3_stats_name(struct rtl_trace *trace, const struct rtl_op *op)
{
    return v3_kind_of_op(op) == V3_COPY
               ? rtl_trace_string(trace, v3_copy_operations[v3_copy_operation(op)])
               : op->name;
}

void v3_stats_free(struct v3_stats *stats)
{
    free(stats->tallies.items);
    rtl_map_free(&stats->places);
}
