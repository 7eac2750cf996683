/* Decides what an output may replace, which depends on who named it. */
#include "targets/target.h"

#include "io/draft.h"
#include "text/escape.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_STEPS = 10000 };

bool rtl_check_target(const char *path, const struct rtl_file_kind *kind, enum rtl_naming naming,
                      const char *input, struct rtl_error *err)
{
    char deciding_path[PATH_MAX];
    struct stat status;
    if (naming == RTL_FORCED_NAME)
        return true;
    const enum rtl_existing existing = rtl_classify_existing(path, kind, deciding_path);
    if (existing == RTL_NO_FILE)
        return true;
    if (!rtl_check_not_input(deciding_path, input, err))
        return false;
    if (existing == RTL_OTHER_FILE && stat(deciding_path, &status) == 0 && S_ISDIR(status.st_mode))
        return rtl_fail(err, "%s: is a folder; name a file to write", deciding_path);
    if (existing > (naming == RTL_DEFAULT_NAME ? RTL_OUR_FILE : RTL_SAME_KIND))
        return rtl_fail(err, "%s: exists, and is not %s; name another output, or add --force",
                        deciding_path, kind->words);
    return access(deciding_path, W_OK) == 0 || errno != EACCES ||
           rtl_fail(err, "%s: is write-protected; name another output", deciding_path);
}

static int size_before_ending(const char *path, const struct rtl_file_kind *kind)
{
    size_t size = strlen(path);
    if (kind->ending && rtl_has_suffix(path, kind->ending))
        return (int)(size - strlen(kind->ending));
    const char *name = basename(path);
    size -= rtl_has_suffix(name, ".gz") ? strlen(".gz") : 0;
    const char *dot = memrchr(name, '.', (size_t)(path + size - name));
    return (int)(dot && dot > name ? (size_t)(dot - path) : size);
}

bool rtl_step_aside(char path[PATH_MAX], const struct rtl_file_kind *kind, enum rtl_naming naming,
                    const char *input)
{
    struct rtl_error reason;
    char wanted[PATH_MAX];
    if (rtl_check_target(path, kind, naming, input, &reason))
        return false;
    snprintf(wanted, sizeof wanted, "%s", path);
    const int stem = size_before_ending(wanted, kind);
    for (int step = 1; step < MOST_STEPS; step++) {
        /* "%.0d" prints nothing for 0. A path that is too long fails when it is opened. */
        if (snprintf(path, PATH_MAX, "%.*s.rtl%.0d%s", stem, wanted, step > 1 ? step : 0,
                     wanted + stem) >= PATH_MAX ||
            rtl_check_target(path, kind, RTL_DEFAULT_NAME, input, &reason))
            break;
    }
    return true;
}

char *rtl_path_beside(const char *input, const char *ending)
{
    char *stem = strdup(strcmp(input, "-") == 0 ? "trace" : input), *path;
    if (!stem)
        return NULL;
    struct stat status;
    if (stat(stem, &status) == 0 && S_ISDIR(status.st_mode)) {
        char *folder = realpath(stem, NULL);
        free(stem);
        stem = folder;
    } else {
        if (rtl_has_suffix(stem, ".gz") || rtl_has_suffix(stem, ".zst"))
            *strrchr(stem, '.') = '\0';
        char *name = basename(stem), *dot = strrchr(name, '.');
        if (dot && dot > name)
            *dot = '\0';
    }
    if (!stem || asprintf(&path, "%s%s", stem, ending) < 0)
        path = NULL;
    free(stem);
    return path;
}

char *rtl_path_among(const char *const *inputs, size_t count, const char *name)
{
    size_t shared = strlen(inputs[0]);
    for (size_t i = 1; i < count; i++)
        for (size_t at = 0; at < shared; at++)
            shared = inputs[i][at] == inputs[0][at] ? shared : at;
    while (shared && inputs[0][shared - 1] != '/')
        shared--;
    char *path;
    return asprintf(&path, "%.*s%s", (int)shared, inputs[0], name) < 0 ? NULL : path;
}

bool rtl_choose_target(char path[PATH_MAX], const char *given, char *chosen,
                       const struct rtl_file_kind *kind, bool force, const char *input,
                       struct rtl_book *book, struct rtl_error *err)
{
    const char *name = given ? given : chosen;
    bool ok = name ? snprintf(path, PATH_MAX, "%s", name) < PATH_MAX ||
                         rtl_fail(err, "%.200s...: the path is too long", name)
                   : rtl_fail_memory(err);
    if (ok && given)
        ok = rtl_check_target(path, kind, rtl_naming_of(given, force), input, err);
    else if (ok && rtl_step_aside(path, kind, RTL_DEFAULT_NAME, input))
        rtl_book_warn(book, RTL_STEPPED_ASIDE, chosen, path);
    free(chosen);
    return ok;
}

void rtl_warn_if_force_is_idle(struct rtl_book *book, bool force, bool any_is_given)
{
    if (force && !any_is_given)
        rtl_book_warn(book,
                      "--force changes nothing: it is for an output that you name, as with -o");
}
