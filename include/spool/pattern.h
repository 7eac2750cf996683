/* How the tracer and the analyzer both read a user's regular expression, which is PCRE2's. */
#ifndef RTL_SPOOL_PATTERN_H
#define RTL_SPOOL_PATTERN_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Names are UTF-8, but a program can put any bytes in one. NULL on failure, with `*error` set. */
static inline pcre2_code *spool_pattern_compile(const char *text, int *error)
{
    PCRE2_SIZE offset;
    return pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
                         PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, error, &offset, NULL);
}

#endif
