/* Decimal text to integers, exactly. No locale, and no double on the way. */
#ifndef RTL_TEXT_NUMBER_H
#define RTL_TEXT_NUMBER_H

#include "base/span.h"

#include <stdint.h>

static inline bool rtl_is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

/* `text` times 10^decimals, rounded half away from zero: ("1.5e3", 3) gives 1500000. Blanks, a
 * sign, a fraction and an exponent are allowed. False if it is not a number or does not fit. */
bool rtl_parse_scaled(struct rtl_span text, int decimals, int64_t *value);

/* An identifier: as above, or "0x" and hex digits. Values from 2^63 to 2^64 wrap to negative. */
bool rtl_parse_integer(struct rtl_span text, int64_t *value);

/* The first run of digits in `text`, as in "Agent 4" or "stream 7"; else `fallback`. */
int64_t rtl_first_integer(struct rtl_span text, int64_t fallback);

/* For measured values, never for times. */
bool rtl_parse_real(struct rtl_span text, double *value);

/* Appends the digits at `p` to `*value` and returns where they end. Wraps past 19 digits. */
static inline const char *rtl_scan_digits(const char *p, const char *end, uint64_t *value)
{
    uint64_t sum = *value;
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    /* Eight bytes at a time, with no branch on each digit. */
    static const uint32_t powers[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    for (uint64_t word; end - p >= 8;) {
        memcpy(&word, p, 8);
        word ^= 0x3030303030303030U;
        uint64_t others = (word | (word + 0x7676767676767676U)) & 0x8080808080808080U;
        int count = others ? __builtin_ctzll(others) / 8 : 8;
        word = count ? word << (64 - 8 * count) : 0;
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffU;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffU;
        sum = sum * powers[count] + ((word * 10000 + (word >> 32)) & 0xffffffffU);
        p += count;
        if (others) {
            *value = sum;
            return p;
        }
    }
#endif
    for (; p < end && rtl_is_digit(*p); p++)
        sum = sum * 10 + (uint64_t)(*p - '0');
    *value = sum;
    return p;
}

#endif
