/*
 * The length of a union of intervals that arrive in any order. It keeps them as sorted,
 * packed runs, about five bytes for each that touches no other. A zeroed set is empty.
 */
#ifndef RTL_ANALYSIS_INTERVALS_H
#define RTL_ANALYSIS_INTERVALS_H

#include "base/array.h"

#include <stdint.h>

struct rtl_interval {
    int64_t start, end;
};

/* Intervals in order, none touching, as varints of gaps and lengths. */
struct rtl_packed_run {
    int64_t start;
    uint8_t *bytes;
    size_t size;
};

struct rtl_intervals {
    RTL_ARRAY(struct rtl_interval) recent;
    RTL_ARRAY(struct rtl_packed_run) runs;
};

/* These return false when out of memory. The second leaves `other` empty. */
bool rtl_intervals_add(struct rtl_intervals *set, int64_t start, int64_t end);
bool rtl_intervals_take(struct rtl_intervals *set, struct rtl_intervals *other);
bool rtl_intervals_length(struct rtl_intervals *set, int64_t *length);
/* How much of each of `others` it covers, summed. */
bool rtl_intervals_cover(struct rtl_intervals *set, const struct rtl_interval *others, size_t count,
                         int64_t *covered);
void rtl_intervals_free(struct rtl_intervals *set);

/* For runs that are kept elsewhere. It reorders `items`, at least one. Free the run's bytes. */
bool rtl_pack_intervals(struct rtl_interval *items, size_t count, struct rtl_packed_run *run);

struct rtl_interval_run {
    struct rtl_interval current;
    uint8_t *bytes;
    const uint8_t *next, *end;
};

/* The length of a union of runs, which must come in the order of their starts. It holds a copy of
 * those that overlap the latest. */
struct rtl_sweep {
    RTL_ARRAY(struct rtl_interval_run) heap;
    int64_t covered, length;
};

bool rtl_sweep_add(struct rtl_sweep *sweep, struct rtl_packed_run run);
int64_t rtl_sweep_finish(struct rtl_sweep *sweep); /* and leaves it empty */

/* Sorts intervals in place and joins those that touch. Returns how many are left. */
size_t rtl_join_intervals(struct rtl_interval *items, size_t count);
/* How much of `interval` lies inside intervals so joined. */
int64_t rtl_covered_by(const struct rtl_interval *joined, size_t count,
                       struct rtl_interval interval);

#endif
