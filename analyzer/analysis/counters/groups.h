/* Sorts the counters that are asked for into groups that fit in the hardware. */
#ifndef RTL_ANALYSIS_COUNTERS_GROUPS_H
#define RTL_ANALYSIS_COUNTERS_GROUPS_H

#include "analysis/counters/recipe.h"

/* A zeroed one is empty. */
struct rtl_counter_groups {
    RTL_ARRAY(struct spool_group) list;
    size_t first_open;       /* those before it take no more */
    RTL_ARRAY(char) derived; /* a line NAME=FORMULA for each, and a NUL if it has any */
    const char *spanning;    /* a counter whose readings lie in several groups, or NULL */
    struct spool_select last_of_sq;
};

/* Its readings go into one group if they can, so that they are of one launch. Borrows the name. */
bool rtl_counter_groups_add(struct rtl_counter_groups *groups,
                            const struct rtl_counter_catalog *catalog, const char *name,
                            struct rtl_error *err);

/* Only the readings, wherever there is room. */
bool rtl_counter_groups_spread(struct rtl_counter_groups *groups, const struct rtl_recipe *recipe,
                               struct rtl_error *err);

void rtl_counter_groups_free(struct rtl_counter_groups *groups);

#endif
