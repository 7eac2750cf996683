/* What must be read from the hardware for a counter, and how it follows from that. */
#ifndef RTL_ANALYSIS_COUNTERS_RECIPE_H
#define RTL_ANALYSIS_COUNTERS_RECIPE_H

#include "analysis/counters/catalog.h"
#include "base/arena.h"
#include "base/error.h"
#include "spool/counters.h"

enum { RTL_MOST_INGREDIENTS = 64, RTL_LONGEST_RECIPE = 2000 };

/* A basic counter over the instances of its block: TCC_HIT is its sum, TCC_HIT_max its largest. */
struct rtl_reading {
    char name[sizeof(struct spool_reading){0}.name];
    struct spool_select select;
    enum spool_reduction reduction;
};

struct rtl_recipe {
    char formula[RTL_LONGEST_RECIPE]; /* of readings and numbers alone */
    size_t size, count;
    struct rtl_reading readings[RTL_MOST_INGREDIENTS];
};

bool rtl_recipe_of(const struct rtl_counter_catalog *catalog, const char *name,
                   struct rtl_recipe *recipe, struct rtl_error *err);

/* Such a formula, ready to be run. It lives in the arena. */
struct rtl_derivation {
    struct rtl_formula *formula;
    size_t count;
    const char *inputs[RTL_MOST_INGREDIENTS];
};

bool rtl_derivation_parse(struct rtl_derivation *derivation, struct rtl_span formula,
                          struct rtl_arena *arena, struct rtl_error *err);

/* NAN if an input is, or after a division by zero. */
double rtl_derivation_run(const struct rtl_derivation *derivation, const double *inputs);

#endif
