/* Decimal text to integers, exactly. */
#include "text/number.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { EXPONENT_LIMIT = 100000, REAL_TEXT_LIMIT = 128 };

struct decimal {
    bool negative;
    struct rtl_span whole, fraction;
    int64_t exponent;
};

static struct rtl_span take_digits(const char **p, const char *end)
{
    const char *begin = *p;
    while (*p < end && rtl_is_digit(**p))
        ++*p;
    return rtl_span_between(begin, *p);
}

static bool take_sign(const char **p, const char *end)
{
    if (*p == end || (**p != '-' && **p != '+'))
        return false;
    return *(*p)++ == '-';
}

static bool split_decimal(struct rtl_span text, struct decimal *number)
{
    text = rtl_span_trim(text);
    if (text.size == 0)
        return false;
    const char *p = text.data, *end = p + text.size;
    *number = (struct decimal){.negative = take_sign(&p, end)};
    number->whole = take_digits(&p, end);
    if (p < end && *p == '.') {
        p++;
        number->fraction = take_digits(&p, end);
    }
    if (p < end && (*p == 'e' || *p == 'E')) {
        p++;
        bool negative = take_sign(&p, end);
        struct rtl_span digits = take_digits(&p, end);
        if (digits.size == 0)
            return false;
        for (size_t i = 0; i < digits.size && number->exponent < EXPONENT_LIMIT; i++)
            number->exponent = number->exponent * 10 + (digits.data[i] - '0');
        if (negative)
            number->exponent = -number->exponent;
    }
    return p == end && number->whole.size + number->fraction.size > 0;
}

static unsigned digit_at(const struct decimal *number, size_t index)
{
    if (index < number->whole.size)
        return (unsigned)(number->whole.data[index] - '0');
    index -= number->whole.size;
    return index < number->fraction.size ? (unsigned)(number->fraction.data[index] - '0') : 0;
}

static bool magnitude_of(const struct decimal *number, int decimals, uint64_t *magnitude)
{
    int64_t kept = (int64_t)number->whole.size + number->exponent + decimals;
    *magnitude = 0;
    for (int64_t i = 0; i < kept; i++) {
        if (__builtin_mul_overflow(*magnitude, 10, magnitude) ||
            __builtin_add_overflow(*magnitude, digit_at(number, (size_t)i), magnitude))
            return false;
        if (*magnitude == 0 && (size_t)i >= number->whole.size + number->fraction.size)
            return true;
    }
    bool round_up = kept >= 0 && digit_at(number, (size_t)kept) >= 5;
    return !__builtin_add_overflow(*magnitude, (unsigned)round_up, magnitude);
}

bool rtl_parse_scaled(struct rtl_span text, int decimals, int64_t *value)
{
    struct decimal number;
    uint64_t magnitude;
    if (!split_decimal(text, &number) || !magnitude_of(&number, decimals, &magnitude) ||
        magnitude > INT64_MAX)
        return false;
    *value = number.negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

static bool parse_hex(struct rtl_span digits, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < digits.size; i++) {
        char c = digits.data[i];
        if (!isxdigit((unsigned char)c) || *value >> 60)
            return false;
        *value = *value << 4 | (uint64_t)(rtl_is_digit(c) ? c - '0' : (c | 0x20) - 'a' + 10);
    }
    return digits.size > 0;
}

bool rtl_parse_integer(struct rtl_span text, int64_t *value)
{
    struct decimal number = {0};
    uint64_t magnitude = 0;
    text = rtl_span_trim(text);
    if (text.size == 0)
        return false;
    const char *end = text.data + text.size;
    if (text.size > 19 || rtl_scan_digits(text.data, end, &magnitude) != end) {
        if (text.size > 2 && text.data[0] == '0' && (text.data[1] | 0x20) == 'x') {
            if (!parse_hex(rtl_span_between(text.data + 2, end), &magnitude))
                return false;
        } else if (!split_decimal(text, &number) || !magnitude_of(&number, 0, &magnitude)) {
            return false;
        }
    }
    *value = (int64_t)(number.negative ? 0 - magnitude : magnitude);
    return true;
}

int64_t rtl_first_integer(struct rtl_span text, int64_t fallback)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!rtl_is_digit(text.data[i]))
            continue;
        uint64_t value = 0;
        const char *stop = rtl_scan_digits(text.data + i, text.data + text.size, &value);
        return stop - (text.data + i) <= 18 ? (int64_t)value : fallback;
    }
    return fallback;
}

/* A program that links the library may have set a locale whose decimal mark is a comma. */
static locale_t c_locale;

static void create_c_locale(void)
{
    c_locale = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
}

/* Up to fifteen digits and their power of ten are exact as doubles, so one division is too. */
static bool parse_short_real(const struct decimal *number, double *value)
{
    uint64_t digits = 0, scale = 1;
    size_t count = number->whole.size + number->fraction.size;
    if (number->exponent != 0 || count > 15)
        return false;
    for (size_t i = 0; i < count; i++) {
        digits = digits * 10 + digit_at(number, i);
        scale *= i < number->whole.size ? 1 : 10;
    }
    *value = (number->negative ? -(double)digits : (double)digits) / (double)scale;
    return true;
}

bool rtl_parse_real(struct rtl_span text, double *value)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct decimal number;
    char copy[REAL_TEXT_LIMIT];
    if (text.size >= sizeof copy || !split_decimal(text, &number))
        return false;
    if (parse_short_real(&number, value))
        return true;
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    pthread_once(&once, create_c_locale);
    *value = c_locale ? strtod_l(copy, NULL, c_locale) : strtod(copy, NULL);
    return isfinite(*value);
}
