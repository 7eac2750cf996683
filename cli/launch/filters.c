/* The options that choose and name kernels, in the form that the tracer takes. */
#include "launch/filters.h"

#include "text/number.h"
#include "text/pattern.h"

#include <stdlib.h>
#include <string.h>

static bool take_pattern(const char *option, const char *text, char pattern[SPOOL_PATTERN_BYTES],
                         struct rtl_error *err)
{
    return !text ||
           (rtl_pattern_check(option, text, err) &&
            (memccpy(pattern, text, '\0', SPOOL_PATTERN_BYTES) ||
             rtl_fail(err, "%s: it is longer than %d bytes", option, SPOOL_PATTERN_BYTES - 1)));
}

static bool take_launch_number(const char **at, uint64_t *number)
{
    char *end;
    if (**at < '0' || **at > '9')
        return false;
    *number = strtoull(*at, &end, 10);
    *at = end + strspn(end, " ");
    return *number > 0;
}

static bool take_ranges(const char *text, struct spool_filters *filters, struct rtl_error *err)
{
    static const char separators[] = "[], \t";
    for (const char *at = text; *(at += strspn(at, separators));) {
        struct spool_range range = {0};
        bool sound = take_launch_number(&at, &range.first);
        range.last = range.first;
        if (sound && *at == '-') {
            at += 1 + strspn(at + 1, " ");
            sound = take_launch_number(&at, &range.last);
        }
        if (!sound || range.last < range.first)
            return rtl_fail(
                err, "'%.80s' is not a list of launches, counted from 1, such as [1, [3-4]]", text);
        if (filters->range_count == SPOOL_MOST_RANGES)
            return rtl_fail(err, "there are more than %d ranges", SPOOL_MOST_RANGES);
        filters->ranges[filters->range_count++] = range;
    }
    return true;
}

/* The limits keep the sum of all periods within an int64. */
static bool take_period(struct rtl_span text, int64_t unit_ns, struct spool_filters *filters,
                        struct rtl_error *err)
{
    const double longest_ns = 0x1p57;
    double parts[3] = {0};
    struct rtl_span rest = text;
    bool sound = true;
    for (size_t i = 0; sound && i < RTL_COUNT(parts); i++) {
        const char *colon = i < 2 && rest.size ? memchr(rest.data, ':', rest.size) : NULL;
        sound = (colon || i == 2) &&
                rtl_parse_real(colon ? rtl_span_between(rest.data, colon) : rest, &parts[i]) &&
                parts[i] >= 0 && parts[i] < longest_ns;
        rest = rtl_span_after(rest, ":");
    }
    const double delay_ns = parts[0] * (double)unit_ns, duration_ns = parts[1] * (double)unit_ns;
    if (!sound || duration_ns < 1 || parts[2] != (double)(int64_t)parts[2])
        return rtl_fail(err,
                        "'%.*s' is not DELAY:TIME:REPEAT with a time above 0, such as 10:0.5:3",
                        RTL_SPAN_ARGS(text));
    if ((delay_ns + duration_ns) * RTL_MAX(parts[2], 1) > longest_ns)
        return rtl_fail(err, "'%.*s' lasts over four years; 0 repeats has no end",
                        RTL_SPAN_ARGS(text));
    if (filters->period_count == SPOOL_MOST_PERIODS)
        return rtl_fail(err, "there are more than %d periods", SPOOL_MOST_PERIODS);
    if (filters->period_count && !filters->periods[filters->period_count - 1].repeats)
        return rtl_fail(err, "'%.*s' follows a period that has no end", RTL_SPAN_ARGS(text));
    filters->periods[filters->period_count++] =
        (struct spool_period){(int64_t)delay_ns, (int64_t)duration_ns, (int64_t)parts[2]};
    return true;
}

bool filters_from(const struct trace_args *args, struct spool_filters *filters,
                  struct rtl_error *err)
{
    filters->naming = args->mangled     ? SPOOL_MANGLED
                      : args->truncated ? SPOOL_TRUNCATED
                                        : SPOOL_DEMANGLED;
    filters->starts_paused = args->selected_regions;
    if (!take_pattern("--kernel-include-regex", args->include, filters->include, err) ||
        !take_pattern("--kernel-exclude-regex", args->exclude, filters->exclude, err))
        return false;
    for (size_t i = 0; i < args->iterations.count; i++)
        if (!take_ranges(args->iterations.items[i], filters, err))
            return rtl_error_prefix(err, "--kernel-iteration-range");
    for (size_t i = 0; i < args->periods.count; i++) {
        size_t size;
        for (const char *at = args->periods.items[i]; (size = strcspn(at += strspn(at, " "), " "));
             at += size)
            if (!take_period((struct rtl_span){at, size}, trace_unit_ns[args->period_unit], filters,
                             err))
                return rtl_error_prefix(err, "--collection-period");
    }
    return true;
}
