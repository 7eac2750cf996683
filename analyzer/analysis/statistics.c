/* Statistics of measured values that are not whole, such as rates. */
#include "analysis/statistics.h"

#include <math.h>
#include <stdint.h>

enum { LANES = 8, LONGEST_BLOCK = 128 };

/*
 * Pairwise summation, grouped as NumPy groups it, so that a mean which is rounded afterwards falls
 * the same way. It recurses only as deep as the logarithm of the count.
 */
static double sum_of(const double *values, size_t count)
{
    if (count > LONGEST_BLOCK) {
        size_t half = count / 2 / LANES * LANES;
        return sum_of(values, half) + sum_of(values + half, count - half);
    }
    double lane[LANES] = {0};
    size_t at = 0;
    for (; at + LANES <= count; at += LANES)
        for (size_t i = 0; i < LANES; i++)
            lane[i] += values[at + i];
    double sum =
        ((lane[0] + lane[1]) + (lane[2] + lane[3])) + ((lane[4] + lane[5]) + (lane[6] + lane[7]));
    for (; at < count; at++)
        sum += values[at];
    return sum;
}

/* Moves the values below `limit`, or also those equal to it, to the front, and counts them. */
static size_t gather(double *values, size_t count, double limit, int with_equal)
{
    size_t gathered = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[gathered];
        values[gathered] = value;
        gathered += with_equal ? value <= limit : value < limit;
    }
    return gathered;
}

/* Puts the value of this rank in its sorted place, with none greater before it. */
static void select_rank(double *values, size_t count, size_t rank)
{
    /* Scattered pivots, since durations often rise, fall or repeat with a period. */
    for (uint64_t scatter = count;;) {
        scatter = scatter * 6364136223846793005U + 1442695040888963407U;
        double pivot = values[(scatter >> 32) % count];
        size_t below = gather(values, count, pivot, 0);
        if (rank < below) {
            count = below;
            continue;
        }
        size_t placed = below ? below : gather(values, count, pivot, 1);
        if (rank < placed)
            return;
        values += placed;
        count -= placed;
        rank -= placed;
    }
}

double rtl_nth_least(double *values, size_t count, size_t rank)
{
    select_rank(values, count, rank);
    return values[rank];
}

static double median_of(double *values, size_t count)
{
    select_rank(values, count, count / 2);
    if (count % 2)
        return values[count / 2];
    double lower = values[0];
    for (size_t i = 1; i < count / 2; i++)
        lower = values[i] > lower ? values[i] : lower;
    return (lower + values[count / 2]) / 2;
}

struct rtl_statistics rtl_statistics_of(double *values, size_t count)
{
    if (!count)
        return (struct rtl_statistics){NAN, 0, NAN, NAN, NAN, NAN, NAN, NAN};
    struct rtl_statistics statistics = {
        .first = *values, .sum = sum_of(values, count), .min = *values, .max = *values};
    double squares = 0;
    statistics.mean = statistics.sum / (double)count;
    for (size_t i = 0; i < count; i++) {
        statistics.min = values[i] < statistics.min ? values[i] : statistics.min;
        statistics.max = values[i] > statistics.max ? values[i] : statistics.max;
        squares += (values[i] - statistics.mean) * (values[i] - statistics.mean);
    }
    if (statistics.min == statistics.max)
        squares = 0; /* whatever rounding did to the mean */
    statistics.median =
        statistics.min == statistics.max ? statistics.min : median_of(values, count);
    statistics.deviation = sqrt(squares / (double)count);
    statistics.sample_deviation = count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
    return statistics;
}

double rtl_round_to_hundredths(double value)
{
    double scaled = value * 100, lost = fma(value, 100, -scaled);
    if (scaled - floor(scaled) != 0.5 || lost == 0)
        return rint(scaled) / 100;
    return (lost > 0 ? ceil(scaled) : floor(scaled)) / 100;
}

double rtl_quantile(double *values, size_t count, double share)
{
    const double place = share * (double)(count - 1), part = place - floor(place);
    const double below = rtl_nth_least(values, count, (size_t)place);
    return part > 0 ? below + part * (rtl_nth_least(values, count, (size_t)place + 1) - below)
                    : below;
}
