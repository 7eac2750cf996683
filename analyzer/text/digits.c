/* Numbers to text, faster than printf. */
#include "text/digits.h"

#include <endian.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 20 };

static const uint64_t powers[MOST_DIGITS] = {
    1U,
    10U,
    100U,
    1000U,
    10000U,
    100000U,
    1000000U,
    10000000U,
    100000000U,
    1000000000U,
    10000000000U,
    100000000000U,
    1000000000000U,
    10000000000000U,
    100000000000000U,
    1000000000000000U,
    10000000000000000U,
    100000000000000000U,
    1000000000000000000U,
    10000000000000000000U,
};

static int digit_count(uint64_t value)
{
    /* 1233 / 4096 is log10(2), so the guess is right or one short. */
    int guess = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;
    return guess + ((value | 1) >= powers[guess]);
}

/* The last `count` of its eight digits, which are worked out side by side in one word. */
static inline char *put_eight(char *to, uint64_t value, int count)
{
    const uint64_t fours = value / 10000 | value % 10000 << 32,
                   hundreds = fours * 10486 >> 20 & 0x7f0000007f,
                   twos = hundreds | (fours - 100 * hundreds) << 16,
                   tens = twos * 103 >> 10 & 0x000f000f000f000f,
                   digits = (tens | (twos - 10 * tens) << 8) + 0x3030303030303030,
                   bytes = htole64(digits >> 8 * (8 - count));
    memcpy(to, &bytes, sizeof bytes);
    return to + count;
}

static inline char *put_digits(char *to, uint64_t value, int count)
{
    if (count <= 8)
        return put_eight(to, value, count);
    const uint64_t high = value / powers[8];
    to = count <= 16 ? put_eight(to, high, count - 8)
                     : put_eight(put_eight(to, high / powers[8], count - 16), high % powers[8], 8);
    return put_eight(to, value % powers[8], 8);
}

char *rtl_put_uint(char *to, uint64_t value)
{
    return put_digits(to, value, digit_count(value));
}

static uint64_t put_sign(char **to, int64_t value)
{
    if (value >= 0)
        return (uint64_t)value;
    *(*to)++ = '-';
    return 0 - (uint64_t)value;
}

char *rtl_put_int(char *to, int64_t value)
{
    uint64_t magnitude = put_sign(&to, value);
    return rtl_put_uint(to, magnitude);
}

char *rtl_put_scaled(char *to, int64_t value, int decimals)
{
    uint64_t magnitude = put_sign(&to, value);
    /* Microseconds are the hot case, and a constant divisor is a multiplication. */
    uint64_t whole = decimals == 3 ? magnitude / 1000 : magnitude / powers[decimals];
    to = rtl_put_uint(to, whole);
    *to++ = '.';
    return put_digits(to, magnitude - whole * powers[decimals], decimals);
}

/*
 * Rounds a positive value times 10^decimals, exactly, and tells whether that reads back as the
 * value. The product must have 15 to 17 digits.
 */
static bool round_to(double value, int decimals, uint64_t *rounded)
{
    __extension__ typedef unsigned __int128 wide;
    enum { FRACTION_BITS = 52, BIAS = 1023 + FRACTION_BITS };
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t one = UINT64_C(1) << FRACTION_BITS, mantissa = one | bits % one;
    /* 5^decimals, which is also how far the next double is from `exact`. */
    const uint64_t step =
        (powers[decimals / 2] >> decimals / 2) * (powers[(decimals + 1) / 2] >> (decimals + 1) / 2);
    const int shift = BIAS - (int)(bits / one) - decimals;
    const wide exact = (wide)mantissa * step, unit = (wide)1 << shift, rest = exact & (unit - 1);
    *rounded = (uint64_t)(exact >> shift);
    const bool goes_up = 2 * rest + (*rounded & 1) > unit;
    *rounded += goes_up;
    return goes_up ? 2 * (unit - rest) < step : (mantissa == one ? 4 : 2) * rest < step;
}

/* What printf would give, for the values that it writes without an exponent. */
static char *put_fixed(char *to, double value)
{
    static const double tenths[] = {1e-1, 1e-2, 1e-3};
    int decimals = value < 1 ? 15 : 15 - digit_count((uint64_t)value);
    for (size_t i = 0; i < sizeof tenths / sizeof *tenths; i++)
        decimals += value < tenths[i];
    uint64_t digits;
    while (!round_to(value, decimals, &digits))
        decimals++;
    for (; decimals >= 4 && digits % 10000 == 0; decimals -= 4)
        digits /= 10000;
    for (; decimals && digits % 10 == 0; decimals--)
        digits /= 10;
    const uint64_t whole = value < 1 ? 0 : digits / powers[decimals];
    to = rtl_put_uint(to, whole);
    if (!decimals)
        return to;
    *to++ = '.';
    return put_digits(to, whole ? digits % powers[decimals] : digits, decimals);
}

char *rtl_put_real(char *to, double value)
{
    const double magnitude = fabs(value);
    if (magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e15)) {
        *to = '-';
        to += signbit(value) != 0;
        return magnitude == 0 ? rtl_put_uint(to, 0) : put_fixed(to, magnitude);
    }
    int size = 0;
    for (int precision = 15; precision <= 17; precision++) {
        size = snprintf(to, RTL_NUMBER_ROOM, "%.*g", precision, value);
        if (strtod(to, NULL) == value)
            break;
    }
    return to + size;
}
