/* A user's regular expression, in PCRE2's syntax, which is Perl's and Python's. */
#include "text/pattern.h"

#include "base/array.h"
#include "spool/pattern.h"

struct rtl_pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    int failure; /* PCRE2's, of a search */
    char text[];
};

static bool fail_with(int error, const char *text, const char *problem, struct rtl_error *err)
{
    PCRE2_UCHAR cause[256];
    if (error == PCRE2_ERROR_NOMEMORY || error == PCRE2_ERROR_HEAP_FAILED)
        return rtl_fail_memory(err);
    pcre2_get_error_message(error, cause, sizeof cause);
    return rtl_fail(err, "'%.200s' %s: %s", text, problem, (const char *)cause);
}

bool rtl_pattern_compile(const char *text, struct rtl_pattern **pattern, struct rtl_error *err)
{
    int error = PCRE2_ERROR_NOMEMORY;
    struct rtl_pattern *made = *pattern = calloc(1, sizeof *made + strlen(text) + 1);
    if (made && (made->code = spool_pattern_compile(text, &error))) {
        memcpy(made->text, text, strlen(text) + 1);
        if ((made->match = pcre2_match_data_create_from_pattern(made->code, NULL)))
            return true;
        error = PCRE2_ERROR_NOMEMORY;
    }
    rtl_pattern_destroy(made);
    *pattern = NULL;
    return fail_with(error, text, "is not a regular expression", err);
}

void rtl_pattern_destroy(struct rtl_pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

bool rtl_pattern_check(const char *option, const char *text, struct rtl_error *err)
{
    struct rtl_pattern *pattern = NULL;
    const bool ok = !text || rtl_pattern_compile(text, &pattern, err);
    rtl_pattern_destroy(pattern);
    return ok || rtl_error_prefix(err, "%s", option);
}

/* Returns 1 + the highest group that matched, or 0. */
static int search(struct rtl_pattern *pattern, const char *text, size_t from)
{
    const int status = pattern->failure
                           ? pattern->failure
                           : pcre2_match(pattern->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
                                         from, 0, pattern->match, NULL);
    if (status < 0 && status != PCRE2_ERROR_NOMATCH)
        pattern->failure = status;
    return RTL_MAX(status, 0);
}

bool rtl_pattern_found(struct rtl_pattern *pattern, const char *text)
{
    return search(pattern, text, 0) > 0;
}

bool rtl_pattern_check_searches(const struct rtl_pattern *pattern, struct rtl_error *err)
{
    return !pattern || !pattern->failure ||
           fail_with(pattern->failure, pattern->text, "is too costly to search for", err);
}

struct rtl_span rtl_pattern_last_group(struct rtl_pattern *pattern, const char *text,
                                       const char *name)
{
    const int named = pcre2_substring_number_from_name(pattern->code, (PCRE2_SPTR)name),
              wanted = named > 0 ? named : 1;
    const PCRE2_SIZE *places = pcre2_get_ovector_pointer(pattern->match);
    struct rtl_span found = {0};
    int groups;
    for (size_t from = 0, size = strlen(text);
         from < size && (groups = search(pattern, text, from));
         from = RTL_MAX(places[1], from + 1)) {
        const PCRE2_SIZE *group = places + 2 * (size_t)wanted;
        if (wanted >= groups || group[0] == PCRE2_UNSET)
            group = places;
        found = rtl_span_between(text + group[0], text + group[1]);
    }
    return found;
}
