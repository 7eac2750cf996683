/* Turns the text of an option into a value of its type. */
#include "options/options.h"

#include "text/number.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_RANGE = 4096 };

struct unit {
    const char *name;
    int64_t scale;
};

#define BINARY_UNITS(letter, shift)                                       \
    {letter, (int64_t)1 << (shift)}, {letter "B", (int64_t)1 << (shift)}, \
    {                                                                     \
        letter "iB", (int64_t)1 << (shift)                                \
    }

static const struct unit size_units[] = {
    {"B", 1},
    BINARY_UNITS("K", 10),
    BINARY_UNITS("M", 20),
    BINARY_UNITS("G", 30),
    BINARY_UNITS("T", 40),
    {NULL, 0},
};

static const struct unit time_units[] = {
    {"ns", 1},          {"us", 1000},         {"µs", 1000},
    {"μs", 1000},       {"ms", 1000000},      {"s", 1000000000},
    {"m", 60000000000}, {"min", 60000000000}, {"h", 3600000000000},
    {NULL, 0},
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* A decimal number and a unit. The 64-bit mantissa of a long double holds every int64. */
static bool parse_quantity(const char *text, const struct unit *units, int64_t bare_scale,
                           int64_t *value)
{
    if ((!is_digit(text[0]) && text[0] != '.') || strpbrk(text, "xX"))
        return false;
    char *rest;
    long double number = strtold(text, &rest);
    if (rest == text)
        return false;
    rest += *rest == ' ';
    int64_t scale = *rest ? 0 : bare_scale;
    for (; units->name && !scale; units++)
        if (strcasecmp(rest, units->name) == 0)
            scale = units->scale;
    number = number * (long double)scale + 0.5L;
    if (!scale || number >= (long double)INT64_MAX)
        return false;
    *value = (int64_t)number;
    return true;
}

static bool take_integer(const char **text, int64_t *value)
{
    if (!is_digit(**text))
        return false;
    char *rest;
    errno = 0;
    *value = strtoll(*text, &rest, 10);
    *text = rest;
    return errno == 0;
}

static bool set_count(const struct rtl_option *option, int64_t *count, const char *text,
                      struct rtl_error *err)
{
    const char *rest = text + (*text == '-');
    bool whole = take_integer(&rest, count) && !*rest;
    if (whole && *text == '-')
        *count = -*count;
    if (whole && *count >= option->least && (!option->most || *count <= option->most))
        return true;
    if (option->least < 0)
        return rtl_fail(err, "'%s' is not a whole number", text);
    if (option->most)
        return rtl_fail(err, "'%s' is not a whole number from %" PRId64 " to %" PRId64, text,
                        option->least, option->most);
    return rtl_fail(err, "'%s' is not a whole number of %" PRId64 " or more", text, option->least);
}

static bool add_numbers(struct rtl_numbers *numbers, const char *text, struct rtl_error *err)
{
    const char *rest = text;
    for (int64_t first, last; take_integer(&rest, &first); rest++) {
        last = first;
        if (*rest == '-' && (rest++, !take_integer(&rest, &last)))
            break;
        if (last < first || last - first > LONGEST_RANGE)
            break;
        for (int64_t step = 0; step <= last - first; step++)
            if (!RTL_PUSH(numbers, first + step))
                return rtl_fail_memory(err);
        if (!*rest)
            return true;
        if (*rest != ',')
            break;
    }
    return rtl_fail(err, "'%s' is not a list of numbers such as 0,2-3", text);
}

static bool set_real(double *value, const char *text, struct rtl_error *err)
{
    struct rtl_span number = rtl_span_of(text);
    number.size -= rtl_span_ends(number, "%");
    return (rtl_parse_real(number, value) && isfinite(*value) && *value >= 0) ||
           rtl_fail(err, "'%s' is not a number of 0 or more", text);
}

static int index_of(const char *const *words, const char *text)
{
    for (int i = 0; words[i]; i++)
        if (strcasecmp(words[i], text) == 0)
            return i;
    return -1;
}

static bool set_boolean(bool *value, const char *text, struct rtl_error *err)
{
    static const char *const pairs[] = {"false", "true", "0", "1", "no", "yes", "off",
                                        "on",    "n",    "y", "f", "t",  NULL};
    int index = index_of(pairs, text);
    if (index < 0)
        return rtl_fail(err, "'%s' is neither true nor false", text);
    *value = index % 2;
    return true;
}

static bool set_choice(const struct rtl_option *option, int *choice, const char *text,
                       struct rtl_error *err)
{
    *choice = index_of(option->choices, text);
    if (*choice >= 0)
        return true;
    char list[256] = "";
    for (const char *const *each = option->choices; *each; each++) {
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s",
                 !used     ? ""
                 : each[1] ? ", "
                           : " or ",
                 *each);
    }
    return rtl_fail(err, "'%s' is unknown; choose %s", text, list);
}

bool rtl_option_set(const struct rtl_option *option, void *field, const char *text,
                    struct rtl_error *err)
{
    switch (option->type) {
    case RTL_OPTION_FLAG:
    case RTL_OPTION_BOOLEAN:
        return set_boolean(field, text, err);
    case RTL_OPTION_TEXT:
        *(const char **)field = text;
        return true;
    case RTL_OPTION_CHOICE:
        return set_choice(option, field, text, err);
    case RTL_OPTION_COUNT:
        return set_count(option, field, text, err);
    case RTL_OPTION_SIZE:
        return parse_quantity(text, size_units, 1, field) ||
               rtl_fail(err, "'%s' is not a size such as 512M or 2G", text);
    case RTL_OPTION_TIME:
    case RTL_OPTION_MICROS:
        return parse_quantity(text, time_units, option->type == RTL_OPTION_TIME ? 1000000000 : 1000,
                              field) ||
               rtl_fail(err, "'%s' is not a time such as 1.5s, 250ms or 10us", text);
    case RTL_OPTION_NUMBERS:
        return add_numbers(field, text, err);
    case RTL_OPTION_REAL:
        return set_real(field, text, err);
    case RTL_OPTION_TEXTS:
    case RTL_OPTION_WORDS:
        return RTL_PUSH((struct rtl_texts *)field, text) || rtl_fail_memory(err);
    }
    return false;
}

bool rtl_option_values_equal(const struct rtl_option *option, const void *one, const void *other)
{
    const size_t size = option->type <= RTL_OPTION_BOOLEAN  ? sizeof(bool)
                        : option->type == RTL_OPTION_CHOICE ? sizeof(int)
                                                            : sizeof(int64_t);
    return memcmp(one, other, size) == 0;
}
