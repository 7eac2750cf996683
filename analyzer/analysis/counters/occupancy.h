/* How many of a kernel's waves fit on a compute unit at once, and what keeps more from it. */
#ifndef RTL_ANALYSIS_COUNTERS_OCCUPANCY_H
#define RTL_ANALYSIS_COUNTERS_OCCUPANCY_H

#include "model/trace.h"

struct rtl_occupancy {
    int64_t waves, most_waves; /* on a compute unit: of this kernel, and of any */
    int64_t workgroups;        /* on a compute unit */
    const char *limit;         /* such as "LDS"; NULL if all fit */
};

/* False unless the GPU is an Instinct and the workgroup is known. Unknown registers limit nothing.
 */
bool rtl_occupancy_of(const char *architecture, const struct rtl_shape *shape,
                      struct rtl_occupancy *occupancy);

/* Of the whole grid. 0 if that is not known. */
double rtl_workgroups_of(const struct rtl_shape *shape);

#endif
