/* What bounds a kernel, by its hardware counters. docs/counters.md has the rules. */
#ifndef RTL_ANALYSIS_COUNTERS_BOUNDS_H
#define RTL_ANALYSIS_COUNTERS_BOUNDS_H

#include "analysis/counters/means.h"
#include "analysis/counters/occupancy.h"

enum rtl_measure {
    RTL_MEASURE_READ,
    RTL_MEASURE_WRITTEN,
    RTL_MEASURE_L2_HITS,
    RTL_MEASURE_L1_HITS,
    RTL_MEASURE_MATRIX_BUSY,
    RTL_MEASURE_VECTOR_BUSY,
    RTL_MEASURE_LDS_BUSY,
    RTL_MEASURE_LDS_CONFLICTS,
    RTL_MEASURE_OCCUPANCY,
    RTL_MEASURE_WAITING,
    RTL_MEASURE_FIRST_FLOPS,
    RTL_MEASURES = RTL_MEASURE_FIRST_FLOPS + 10,
};

/* The derived counter that gives it. */
const char *rtl_measure_counter(enum rtl_measure measure);

enum rtl_bound {
    RTL_BOUND_UNKNOWN,
    RTL_BOUND_MEMORY,
    RTL_BOUND_MATRIX,
    RTL_BOUND_VECTOR,
    RTL_BOUND_LDS,
    RTL_BOUND_SHORT,
    RTL_BOUND_GRID,
    RTL_BOUND_LATENCY,
    RTL_BOUNDS,
};

/* A figure is NAN where its counters or its peak are not known. */
struct rtl_bounds {
    enum rtl_bound bound;
    double measures[RTL_MEASURES];
    double mean_ns, workgroups;
    double gbps, memory_percent; /* of the peak */
    double tflops, flops_percent;
    double busiest_percent;         /* of memory, the matrix and vector units, and LDS */
    struct rtl_occupancy occupancy; /* zeroed if not known */
};

void rtl_bounds_of(struct rtl_counter_means *means, const struct rtl_counted_kernel *kernel,
                   const struct rtl_shape *shape, struct rtl_bounds *bounds);

#endif
