/* The hardware counters of a kind of GPU, and those that are worked out from them. */
#ifndef RTL_ANALYSIS_COUNTERS_CATALOG_H
#define RTL_ANALYSIS_COUNTERS_CATALOG_H

#include "base/array.h"
#include "base/span.h"

#include <stdint.h>

/* Kept among a launch's counters: a later pass in which other kernels ran beside it. */
#define RTL_OVERLAP_COUNTER "OVERLAPPED_IN_PASS"

#define RTL_COUNTED_GPUS "gfx90a, gfx942 and gfx950"

enum rtl_architecture { RTL_GFX90A, RTL_GFX942, RTL_GFX950, RTL_ARCHITECTURES };
extern const char *const rtl_architecture_names[RTL_ARCHITECTURES];

/* Its texts are borrowed. */
struct rtl_counter_definition {
    const char *name, *meaning;
    const char *formula; /* NULL for a basic one, which has the other two */
    const char *block;
    int event;
};

struct rtl_counter_catalog {
    enum rtl_architecture architecture;
    uint32_t compute_units, chiplets;               /* 0 if not known */
    RTL_ARRAY(struct rtl_counter_definition) extra; /* the user's, which come first */
};

/* False for another architecture. It may have features added, as in "gfx90a:xnack-". */
bool rtl_counter_catalog_init(struct rtl_counter_catalog *catalog, const char *architecture,
                              uint32_t compute_units);

/* Every place below rtl_counter_places is tried. False where this GPU has no such event. */
size_t rtl_counter_places(const struct rtl_counter_catalog *catalog);
bool rtl_counter_at(const struct rtl_counter_catalog *catalog, size_t place,
                    struct rtl_counter_definition *definition);

/* TCC_EA_ and TCC_EA0_ are one, so the definition may have another name. */
bool rtl_counter_find(const struct rtl_counter_catalog *catalog, struct rtl_span name,
                      struct rtl_counter_definition *definition);

/* Such as CU_NUM. -1 if there is none of this name, and 0 if its value is not known. */
int64_t rtl_counter_constant(const struct rtl_counter_catalog *catalog, struct rtl_span name);

/* How many events a block counts at once; 0 for no block. */
unsigned rtl_counters_of_block(const char *block);

#endif
