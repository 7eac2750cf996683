/* Which options an installed rocprofv3 takes, as its own --help lists them. */
#include "launch/dialect.h"

#include "base/span.h"
#include "launch/installed.h"

#include <stdlib.h>

/* The options that no --help lists, each with one that came in the same release. */
static const struct {
    const char *name, *companion;
} unlisted[] = {
    {"suppress-marker-preload", "rccl-trace"},
    {"readlink", "sdk-version"},
    {"realpath", "sdk-version"},
    {"benchmark-mode", "sdk-version"},
};

/* What follows the name where argparse spells the option: " [BOOL]", or " {a,b}, -x {a,b}". */
static bool find(const struct dialect *dialect, const char *name, struct rtl_span *rest)
{
    char wanted[80];
    for (size_t i = 0; i < RTL_COUNT(unlisted); i++)
        name = strcmp(name, unlisted[i].name) == 0 ? unlisted[i].companion : name;
    const size_t size = (size_t)snprintf(wanted, sizeof wanted, " --%s", name);
    for (const char *line = dialect->help; (line = strstr(line, "\n  -"));) {
        const char *end = line += 2;
        while (*end && *end != '\n' && !(end[0] == ' ' && end[1] == ' '))
            end++;
        for (const char *at = line; (at = memmem(at, (size_t)(end - at), wanted, size));) {
            if ((at += size) == end || *at == ' ' || *at == ',') {
                *rest = rtl_span_between(at, end);
                return true;
            }
        }
    }
    return false;
}

bool dialect_has(const struct dialect *dialect, const char *name)
{
    struct rtl_span rest;
    return find(dialect, name, &rest);
}

bool dialect_can_negate(const struct dialect *dialect, const char *name)
{
    struct rtl_span rest;
    return find(dialect, name, &rest) && rtl_span_has(rest, "[BOOL]");
}

bool dialect_has_choice(const struct dialect *dialect, const char *name, const char *value)
{
    struct rtl_span rest;
    if (!find(dialect, name, &rest))
        return false;
    const char *at = memchr(rest.data, '{', rest.size);
    if (!at)
        return true;
    for (size_t size; *at == '{' || *at == ','; at += size) {
        size = strcspn(++at, ",}");
        if (rtl_span_is((struct rtl_span){at, size}, value))
            return true;
    }
    return false;
}

bool dialect_ask(struct dialect *dialect, const char *rocprofv3, struct rtl_error *err)
{
    size_t room = 0;
    FILE *answer =
        setenv(HANDED_OVER_VARIABLE, rocprofv3, 1) == 0
            ? popen("PYTHON_COLORS=0 \"$" HANDED_OVER_VARIABLE "\" --help </dev/null 2>&1", "re")
            : NULL;
    unsetenv(HANDED_OVER_VARIABLE);
    if (!answer)
        return rtl_fail_errno(err, "%s: cannot run it", rocprofv3);
    const bool has_text = getdelim(&dialect->help, &room, '\0', answer) > 0;
    pclose(answer);
    if (!has_text)
        return rtl_fail(err, "%s --help prints nothing, so its options are not known", rocprofv3);
    if (strstr(dialect->help, " --no-timeline "))
        return rtl_fail(err, INSTALLED_LEADS_BACK, rocprofv3);
    if (dialect_has(dialect, "kernel-trace"))
        return true;
    /* Python ends a traceback with its cause. */
    const struct rtl_span all = rtl_span_trim(rtl_span_of(dialect->help));
    const char *last = memrchr(all.data, '\n', all.size);
    return rtl_fail(
        err, "%s --help lists no options, but says: %.*s", rocprofv3,
        RTL_SPAN_ARGS(rtl_span_between(last ? last + 1 : all.data, all.data + all.size)));
}
