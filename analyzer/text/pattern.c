#include "text/pattern.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_GROWTH = 5 }; /* \w in a set becomes [:alnum:]_ */

static const char *translate_escape(char **to, const char *from, bool in_set)
{
    if (from[1] == 'd')
        *to = stpcpy(*to, in_set ? "0-9" : "[0-9]");
    else if (from[1] == 'D' && !in_set)
        *to = stpcpy(*to, "[^0-9]");
    else if (from[1] == 'w' && in_set)
        *to = stpcpy(*to, "[:alnum:]_");
    else if (from[1] == 's' && in_set)
        *to = stpcpy(*to, "[:space:]");
    else
        *to = mempcpy(*to, from, 2);
    return from + 2;
}

static void translate(char *to, const char *from)
{
    bool in_set = false;
    while (*from) {
        if (from[0] == '\\' && from[1]) {
            from = translate_escape(&to, from, in_set);
        } else if (!in_set && strncmp(from, "(?:", 3) == 0) {
            *to++ = '(';
            from += 3;
        } else if (!in_set && strchr("*+", from[0]) && from[1] == '?') {
            /* Laziness cannot change whether there is a match. */
            *to++ = from[0];
            from += 2;
        } else {
            in_set = in_set ? *from != ']' : *from == '[';
            *to++ = *from++;
        }
    }
    *to = '\0';
}

char *rtl_pattern_as_posix(const char *pattern, bool *any_case)
{
    char *posix = calloc(strlen(pattern) + 1, LONGEST_GROWTH);
    *any_case = strncmp(pattern, "(?i)", 4) == 0;
    if (posix)
        translate(posix, *any_case ? pattern + 4 : pattern);
    return posix;
}

static bool compile(regex_t *regex, const char *pattern, int flags, struct rtl_error *err)
{
    bool any_case;
    char *posix = rtl_pattern_as_posix(pattern, &any_case);
    if (!posix)
        return rtl_fail_memory(err);
    int status = regcomp(regex, posix, REG_EXTENDED | flags | (any_case ? REG_ICASE : 0));
    free(posix);
    if (status == 0)
        return true;
    if (status == REG_ESPACE)
        return rtl_fail_memory(err);
    char cause[128];
    regerror(status, regex, cause, sizeof cause);
    return rtl_fail(err, "'%s' is not a regular expression: %s", pattern, cause);
}

bool rtl_pattern_compile(regex_t *regex, const char *pattern, struct rtl_error *err)
{
    return compile(regex, pattern, REG_NOSUB, err);
}

bool rtl_pattern_compile_groups(regex_t *regex, const char *pattern, struct rtl_error *err)
{
    return compile(regex, pattern, 0, err);
}

bool rtl_pattern_check(const char *option, const char *pattern, struct rtl_error *err)
{
    regex_t regex;
    if (!pattern)
        return true;
    if (!rtl_pattern_compile(&regex, pattern, err))
        return rtl_error_prefix(err, "%s", option);
    regfree(&regex);
    return true;
}
