/* Durations by name, as rocprofv3's statistics and summaries give them. */
#ifndef RTL_EXPORT_ROCPROFV3_STATS_H
#define RTL_EXPORT_ROCPROFV3_STATS_H

#include "export/rocprofv3/terms.h"

#include <math.h>

struct v3_tally {
    rtl_str name;
    int64_t calls, total_ns, min_ns, max_ns;
    double mean_ns, squares; /* of the distances from the mean */
};

/* A zeroed one is empty. */
struct v3_stats {
    RTL_ARRAY(struct v3_tally) tallies;
    struct rtl_map places; /* a name to its index + 1 */
};

/* False when out of memory. */
bool v3_stats_add(struct v3_stats *stats, rtl_str name, int64_t duration_ns);
void v3_stats_free(struct v3_stats *stats);

/* The name that an op is counted under. */
rtl_str v3_stats_name(struct rtl_trace *trace, const struct rtl_op *op);

/* For sorting tallies. */
int v3_longest_first(const void *left, const void *right);

static inline double v3_deviation(const struct v3_tally *tally)
{
    return tally->calls > 1 ? sqrt(tally->squares / (double)(tally->calls - 1)) : 0;
}

#endif
