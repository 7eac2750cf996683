/* How fast a GPU can compute and move bytes, and the roofline that follows. */
#ifndef RTL_ANALYSIS_OPERATORS_PEAKS_H
#define RTL_ANALYSIS_OPERATORS_PEAKS_H

#include "analysis/operators/operators.h"

enum rtl_unit { RTL_UNIT_MATRIX, RTL_UNIT_VECTOR, RTL_UNITS };

enum rtl_precision {
    RTL_FP64,
    RTL_FP32,
    RTL_TF32,
    RTL_FP16,
    RTL_BF16,
    RTL_FP8,
    RTL_FP6,
    RTL_FP4,
    RTL_INT8,
    RTL_PRECISIONS,
};

/* Plain data, to be copied. 0 means that a figure is not known. */
struct rtl_peaks {
    char name[64];
    bool from_datasheet; /* built in; or else the user's own, usually achievable, rates */
    bool guessed;        /* the trace did not name the GPU, and another part fits its facts too */
    double memory_gbps;  /* 10^9 bytes a second */
    double tflops[RTL_UNITS][RTL_PRECISIONS];
    uint32_t compute_units;
    const char *architecture; /* static; NULL unless it is one of AMD's built-in parts */
};

/* By what a trace says of a GPU; texts may be empty and `compute_units` 0. False if unknown. */
bool rtl_peaks_of_gpu(const char *product, const char *architecture, uint32_t compute_units,
                      struct rtl_peaks *peaks);

/* By a built-in part's name, such as "MI300X", in any case. False if unknown. */
bool rtl_peaks_named(const char *name, struct rtl_peaks *peaks);
/* The built-in parts. NULL past the last. */
const char *rtl_peaks_name(size_t index);

/* Reads "matrix_bf16". False if it is no compute spec, or NULL. */
bool rtl_compute_spec_parse(const char *spec, enum rtl_unit *unit, enum rtl_precision *precision);
/* 0 if it is not known. */
double rtl_peak_tflops(const struct rtl_peaks *peaks, const char *compute_spec);

struct rtl_roofline {
    double time_us;     /* the least that the work can take */
    bool compute_bound; /* also on a tie */
};

/* False if the work has no FLOPs, or its bytes or a peak are not known. */
bool rtl_roofline_of(const struct rtl_peaks *peaks, const struct rtl_work *work,
                     struct rtl_roofline *roofline);

/* By the tile-and-wave model of docs/operators.md. NAN unless it is a GEMM or attention. */
double rtl_simulated_us(const struct rtl_peaks *peaks, const struct rtl_operator *model,
                        enum rtl_pass pass, const struct rtl_work *work);

#endif
