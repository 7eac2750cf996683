/* What bounds a kernel, by its hardware counters. */
#include "analysis/counters/bounds.h"

#include <math.h>

/* Tuned kernels reach 70 to 90% of a unit's peak. */
#define BUSY_PERCENT 60
/* About what it takes to fill the GPU with waves and drain it again. */
#define SHORT_NS 10000

static const struct {
    const char *counter;
    enum rtl_unit unit;
    enum rtl_precision precision;
} measures[] = {
    [RTL_MEASURE_READ] = {.counter = "FETCH_SIZE"},
    [RTL_MEASURE_WRITTEN] = {.counter = "WRITE_SIZE"},
    [RTL_MEASURE_L2_HITS] = {.counter = "L2CacheHit"},
    [RTL_MEASURE_L1_HITS] = {.counter = "vL1dCacheHitRate"},
    [RTL_MEASURE_MATRIX_BUSY] = {.counter = "MfmaUtil"},
    [RTL_MEASURE_VECTOR_BUSY] = {.counter = "VALUBusy"},
    [RTL_MEASURE_LDS_BUSY] = {.counter = "LdsUtil"},
    [RTL_MEASURE_LDS_CONFLICTS] = {.counter = "LdsBankConflict"},
    [RTL_MEASURE_OCCUPANCY] = {.counter = "OccupancyPercent"},
    [RTL_MEASURE_WAITING] = {.counter = "WaveDepWait"},
    {"ValuFlopsF16", RTL_UNIT_VECTOR, RTL_FP16},
    {"ValuFlopsF32", RTL_UNIT_VECTOR, RTL_FP32},
    {"ValuFlopsF64", RTL_UNIT_VECTOR, RTL_FP64},
    {"MfmaFlopsF64", RTL_UNIT_MATRIX, RTL_FP64},
    {"MfmaFlopsF32", RTL_UNIT_MATRIX, RTL_FP32},
    {"MfmaFlopsF16", RTL_UNIT_MATRIX, RTL_FP16},
    {"MfmaFlopsBF16", RTL_UNIT_MATRIX, RTL_BF16},
    {"MfmaIops", RTL_UNIT_MATRIX, RTL_INT8},
    {"MfmaFlopsF8", RTL_UNIT_MATRIX, RTL_FP8},
    {"MfmaFlopsF6F4", RTL_UNIT_MATRIX, RTL_FP4},
};
_Static_assert(RTL_COUNT(measures) == RTL_MEASURES, "one row for each");

const char *rtl_measure_counter(enum rtl_measure measure)
{
    return measures[measure].counter;
}

/* Each type has its own peak, so their shares of a unit's time are added. */
static void add_up_flops(const struct rtl_peaks *peaks, struct rtl_bounds *bounds,
                         double shares[RTL_UNITS])
{
    for (size_t i = RTL_MEASURE_FIRST_FLOPS; i < RTL_MEASURES; i++) {
        const double tflops = bounds->measures[i] / bounds->mean_ns / 1e3,
                     peak = peaks->tflops[measures[i].unit][measures[i].precision];
        double *share = &shares[measures[i].unit];
        if (!isfinite(tflops))
            continue;
        bounds->tflops = fmax(bounds->tflops, 0) + tflops;
        if (peak > 0)
            *share = fmax(*share, 0) + 100 * tflops / peak;
    }
    bounds->flops_percent = fmax(shares[RTL_UNIT_MATRIX], shares[RTL_UNIT_VECTOR]);
}

static enum rtl_bound judge(struct rtl_bounds *bounds, const double shares[RTL_UNITS],
                            uint32_t compute_units)
{
    const double *measured = bounds->measures;
    const double busy[] = {
        [RTL_BOUND_UNKNOWN] = NAN,
        [RTL_BOUND_MEMORY] = bounds->memory_percent,
        [RTL_BOUND_MATRIX] = fmax(measured[RTL_MEASURE_MATRIX_BUSY], shares[RTL_UNIT_MATRIX]),
        [RTL_BOUND_VECTOR] = measured[RTL_MEASURE_VECTOR_BUSY],
        [RTL_BOUND_LDS] = measured[RTL_MEASURE_LDS_BUSY],
    };
    enum rtl_bound busiest = RTL_BOUND_UNKNOWN;
    bool has_all = true;
    for (enum rtl_bound unit = RTL_BOUND_MEMORY; unit <= RTL_BOUND_LDS; unit++) {
        has_all &= !isnan(busy[unit]);
        busiest = !isnan(busy[unit]) && !(busy[unit] <= busy[busiest]) ? unit : busiest;
    }
    bounds->busiest_percent = busy[busiest];
    if (busy[busiest] >= BUSY_PERCENT)
        return busiest;
    if (bounds->workgroups > 0 && bounds->workgroups < compute_units)
        return bounds->mean_ns < SHORT_NS ? RTL_BOUND_SHORT : RTL_BOUND_GRID;
    return !has_all                     ? RTL_BOUND_UNKNOWN
           : bounds->mean_ns < SHORT_NS ? RTL_BOUND_SHORT
                                        : RTL_BOUND_LATENCY;
}

void rtl_bounds_of(struct rtl_counter_means *means, const struct rtl_counted_kernel *kernel,
                   const struct rtl_shape *shape, struct rtl_bounds *bounds)
{
    const struct rtl_gpu_facts *gpu = &means->gpu;
    double shares[RTL_UNITS] = {NAN, NAN};
    *bounds = (struct rtl_bounds){
        .mean_ns = kernel->total_ns ? (double)kernel->total_ns / (double)kernel->launches : NAN,
        .workgroups = rtl_workgroups_of(shape),
        .tflops = NAN};
    for (size_t i = 0; i < RTL_MEASURES; i++)
        bounds->measures[i] = rtl_counter_mean(means, kernel, measures[i].counter);
    bounds->gbps = 1024 *
                   (bounds->measures[RTL_MEASURE_READ] + bounds->measures[RTL_MEASURE_WRITTEN]) /
                   bounds->mean_ns;
    bounds->memory_percent =
        gpu->peaks.memory_gbps > 0 ? 100 * bounds->gbps / gpu->peaks.memory_gbps : NAN;
    add_up_flops(&gpu->peaks, bounds, shares);
    rtl_occupancy_of(gpu->architecture, shape, &bounds->occupancy);
    bounds->bound = judge(bounds, shares, gpu->compute_units);
    if (isnan(bounds->mean_ns) && bounds->bound >= RTL_BOUND_SHORT)
        bounds->bound = RTL_BOUND_UNKNOWN;
}
