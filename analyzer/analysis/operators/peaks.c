/* How fast a GPU can compute and move bytes, and the roofline that follows. */
#include "analysis/operators/peaks.h"

#include <math.h>

bool rtl_compute_spec_parse(const char *spec, enum rtl_unit *unit, enum rtl_precision *precision)
{
    static const char *const precisions[RTL_PRECISIONS] = {"fp64", "fp32", "tf32", "fp16", "bf16",
                                                           "fp8",  "fp6",  "fp4",  "int8"};
    struct rtl_span text = rtl_span_of(spec);
    if (!rtl_span_starts(text, "matrix_") && !rtl_span_starts(text, "vector_"))
        return false;
    *unit = *spec == 'm' ? RTL_UNIT_MATRIX : RTL_UNIT_VECTOR;
    for (*precision = 0; *precision < RTL_PRECISIONS; ++*precision)
        if (rtl_span_is(rtl_span_after(text, "_"), precisions[*precision]))
            return true;
    return false;
}

double rtl_peak_tflops(const struct rtl_peaks *peaks, const char *compute_spec)
{
    enum rtl_unit unit;
    enum rtl_precision precision;
    return rtl_compute_spec_parse(compute_spec, &unit, &precision) ? peaks->tflops[unit][precision]
                                                                   : 0;
}

bool rtl_roofline_of(const struct rtl_peaks *peaks, const struct rtl_work *work,
                     struct rtl_roofline *roofline)
{
    double tflops = rtl_peak_tflops(peaks, work->compute_spec);
    if (!work->known || work->flops <= 0 || isnan(work->bytes) || tflops <= 0 ||
        peaks->memory_gbps <= 0)
        return false;
    double compute_us = work->flops / (tflops * 1e6);
    double memory_us = work->bytes / (peaks->memory_gbps * 1e3);
    *roofline = (struct rtl_roofline){fmax(compute_us, memory_us), compute_us >= memory_us};
    return true;
}
