/* Each op's share of the roofline of the operator that it is a part of. */
#ifndef RTL_ANALYSIS_ATTRIBUTION_ROOFLINES_H
#define RTL_ANALYSIS_ATTRIBUTION_ROOFLINES_H

#include "analysis/attribution/attributor.h"

struct rtl_op_roofline {
    const struct rtl_estimate *estimate; /* of that call; NULL if its roofline is not known */
    double least_ns;                     /* that it could take */
    int64_t busy_ns;                     /* of all its work */
    rtl_str operator_name;               /* known even without a roofline; or 0 */
};

/* One for each of the trace's ops. The caller frees them. */
bool rtl_find_rooflines(struct rtl_attributor *attributor, struct rtl_op_roofline **rooflines,
                        struct rtl_error *err);

/* 0 if it is not known. For a type with no peak rate, it goes by the memory's alone. */
double rtl_least_ns(const struct rtl_peaks *peaks, const struct rtl_work *work);

/* From 0 to 1, where 1 is as fast as the GPU can go from its memory; a cache is faster. */
static inline double rtl_roofline_share(const struct rtl_op_roofline *roofline)
{
    return RTL_MIN(roofline->least_ns / (double)roofline->busy_ns, 1.0);
}

#endif
