/* Statistics of measured values that are not whole, such as rates. */
#ifndef RTL_ANALYSIS_STATISTICS_H
#define RTL_ANALYSIS_STATISTICS_H

#include <stddef.h>

/* All NAN for no values, but for the sum. */
struct rtl_statistics {
    double first, sum, mean, median, min, max;
    double deviation;        /* of the population: over n */
    double sample_deviation; /* over n - 1; NAN for one value */
};

/* Reorders the values, of which none may be NAN. Takes linear time. */
struct rtl_statistics rtl_statistics_of(double *values, size_t count);

/* Likewise. The rank counts from 0, and is below `count`. */
double rtl_nth_least(double *values, size_t count, size_t rank);

/* Likewise, with a share from 0 to 1. Between two values it interpolates, as NumPy does. */
double rtl_quantile(double *values, size_t count, double share);

/* To two decimals, as Python's round() does: by the double's exact value, and a tie to even. */
double rtl_round_to_hundredths(double value);

#endif
