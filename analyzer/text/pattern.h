/*
 * A user's regular expression, in PCRE2's syntax, which is Perl's and Python's. Single-threaded.
 */
#ifndef RTL_TEXT_PATTERN_H
#define RTL_TEXT_PATTERN_H

#include "base/error.h"
#include "base/span.h"

struct rtl_pattern;

/* The caller destroys `*pattern`, which is NULL on failure. */
bool rtl_pattern_compile(const char *text, struct rtl_pattern **pattern, struct rtl_error *err);
void rtl_pattern_destroy(struct rtl_pattern *pattern); /* accepts NULL */

/* Fails, naming the option, if its pattern is malformed. NULL passes. */
bool rtl_pattern_check(const char *option, const char *text, struct rtl_error *err);

/* Whether it occurs anywhere in `text`. A search that PCRE2 gives up finds nothing. */
bool rtl_pattern_found(struct rtl_pattern *pattern, const char *text);
/* Fails if any search was given up, as too costly. Accepts NULL. */
bool rtl_pattern_check_searches(const struct rtl_pattern *pattern, struct rtl_error *err);

/* In its last match, the group with this name, or else the first, or else the whole. Empty if there
 * is no match. */
struct rtl_span rtl_pattern_last_group(struct rtl_pattern *pattern, const char *text,
                                       const char *name);

#endif
