/* pattern: a user's regular expression, in POSIX extended syntax with common Python additions. */
#ifndef RTL_TEXT_PATTERN_H
#define RTL_TEXT_PATTERN_H

#include "base/error.h"

#include <regex.h>
#include <stddef.h>

/* Also takes \d, \D, (?:...), a lazy "*?" and a leading (?i). On success, regfree releases it. */
bool rtl_pattern_compile(regex_t *regex, const char *pattern, struct rtl_error *err);

/* The same, for a caller that asks where its groups matched. */
bool rtl_pattern_compile_groups(regex_t *regex, const char *pattern, struct rtl_error *err);

/* Fails, naming the option, if its pattern is malformed. NULL passes. */
bool rtl_pattern_check(const char *option, const char *pattern, struct rtl_error *err);

/* For regcomp. The caller frees it; NULL when out of memory. */
char *rtl_pattern_as_posix(const char *pattern, bool *any_case);

/* Whether the pattern occurs anywhere in `text`. */
static inline bool rtl_pattern_found(const regex_t *regex, const char *text)
{
    return regexec(regex, text, 0, NULL, 0) == 0;
}

#endif
