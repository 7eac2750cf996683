/*
 * What else ran on its GPU while an operator's kernels did. Two pieces of work overlap if
 * they share at least a microsecond, and neither their stream nor their operator.
 */
#ifndef RTL_ANALYSIS_ATTRIBUTION_OVERLAP_H
#define RTL_ANALYSIS_ATTRIBUTION_OVERLAP_H

#include "analysis/attribution/attribution.h"

/* A zeroed one is empty. */
struct rtl_overlaps {
    RTL_ARRAY(struct rtl_keyed) pairs; /* a GPU node and one that overlaps it, each way round */
    struct rtl_map first_pairs;        /* by node: 1 + an index */
    struct rtl_strtab name_lists;
};

/* Work of one name that overlaps an attribution. Numbers are means, to two decimals. */
struct rtl_overlapper {
    rtl_str name;
    uint32_t count;
    int64_t stream;
    double duration_us;
    double share; /* of the attribution's busy time */
};

/* It lasts with the attributor. */
struct rtl_overlap {
    const struct rtl_overlapper *others; /* in the order in which they are met */
    uint32_t count;
    uint32_t names; /* the same number for the same list of names; 0 for none */
    double share;   /* of the attribution's busy time, to two decimals; NAN if nothing overlaps */
};

/* Both set the tree's `out_of_memory` if they must. */
void rtl_overlaps_find(struct rtl_overlaps *overlaps, struct rtl_tree *tree, bool with_unlinked);
struct rtl_overlap rtl_overlap_of(struct rtl_overlaps *overlaps, struct rtl_attributor *attributor,
                                  const struct rtl_attribution *attribution);
void rtl_overlaps_free(struct rtl_overlaps *overlaps);

#endif
