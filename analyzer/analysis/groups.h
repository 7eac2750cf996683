/* Durations gathered under keys, and their statistics. A zeroed set is empty. */
#ifndef RTL_ANALYSIS_GROUPS_H
#define RTL_ANALYSIS_GROUPS_H

#include "base/map.h"
#include "base/strtab.h"

struct rtl_series {
    int64_t *items;
    size_t count, capacity;
};

/* All 0 for an empty series, but for sample_deviation, which is NAN below two values. */
struct rtl_stats {
    int64_t count, sum, min, max;
    double mean, median, p99;
    double deviation;        /* of the population: over n */
    double sample_deviation; /* over n - 1 */
};

/* Sorts the series. */
struct rtl_stats rtl_stats_of(struct rtl_series *series);

struct rtl_group {
    const void *key;
    struct rtl_series series;
    struct rtl_stats stats; /* once ranked */
};

struct rtl_groups {
    RTL_ARRAY(struct rtl_group) all;
    struct rtl_strtab keys;
    struct rtl_map numbers;
    bool only_sums; /* with counts and means, for which no series is kept */
    int64_t sum;    /* of all groups, once ranked */
    bool out_of_memory;
};

/* A key is any bytes, at least one; a struct must have no padding. */
void rtl_groups_add(struct rtl_groups *groups, const void *key, size_t key_size, int64_t value);
/* Works out the statistics and puts the largest sum first. Add nothing afterwards. */
void rtl_groups_rank(struct rtl_groups *groups);
void rtl_groups_free(struct rtl_groups *groups);

#endif
