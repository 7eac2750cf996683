/* Numbers to text, faster than printf. */
#include "text/digits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 20 };

static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                            "25262728293031323334353637383940414243444546474849"
                            "50515253545556575859606162636465666768697071727374"
                            "75767778798081828384858687888990919293949596979899";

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

static char *put_digits(char *to, uint64_t value, int count)
{
    char *at = to + count;
    for (; at - to >= 4; value /= 10000) {
        size_t four = value % 10000;
        at -= 4;
        memcpy(at, pairs + four / 100 * 2, 2);
        memcpy(at + 2, pairs + four % 100 * 2, 2);
    }
    for (; at > to; value /= 10)
        *--at = (char)('0' + value % 10);
    return to + count;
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

char *rtl_put_real(char *to, double value)
{
    int size = 0;
    for (int precision = 15; precision <= 17; precision++) {
        size = snprintf(to, RTL_NUMBER_ROOM, "%.*g", precision, value);
        if (strtod(to, NULL) == value)
            break;
    }
    return to + size;
}
