#include "target.h"

#include "base/draft.h"
#include "base/text.h"
#include "command.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_STEPS = 10000 };

void cli_say_if_force_is_idle(bool force, bool any_is_given)
{
    if (force && !any_is_given)
        cli_say("--force changes nothing: it is for an output that you name, as with -o");
}

bool cli_check_target(const char *path, const struct rtl_kind *kind, enum cli_naming naming,
                      const char *input, struct rtl_error *err)
{
    char culprit[PATH_MAX];
    struct stat status;
    if (naming == CLI_FORCED)
        return true;
    const enum rtl_occupant occupant = rtl_occupant_of(path, kind, culprit);
    if (occupant == RTL_VACANT)
        return true;
    if (!rtl_check_not_input(culprit, input, err))
        return false;
    if (occupant == RTL_OTHER && stat(culprit, &status) == 0 && S_ISDIR(status.st_mode))
        return rtl_fail(err, "%s: is a folder; name a file to write", culprit);
    if (occupant > (naming == CLI_CHOSEN ? RTL_OURS : RTL_ALIKE))
        return rtl_fail(err, "%s: exists, and is not %s; name another output, or add --force",
                        culprit, kind->words);
    return access(culprit, W_OK) == 0 || errno != EACCES ||
           rtl_fail(err, "%s: is write-protected; name another output", culprit);
}

static int size_before_ending(const char *path, const struct rtl_kind *kind)
{
    size_t size = strlen(path);
    if (kind->ending && rtl_has_suffix(path, kind->ending))
        return (int)(size - strlen(kind->ending));
    const char *name = basename(path);
    size -= rtl_has_suffix(name, ".gz") ? strlen(".gz") : 0;
    const char *dot = memrchr(name, '.', (size_t)(path + size - name));
    return (int)(dot && dot > name ? (size_t)(dot - path) : size);
}

void cli_step_aside(char path[PATH_MAX], const struct rtl_kind *kind, enum cli_naming naming,
                    const char *input)
{
    struct rtl_error reason;
    char wanted[PATH_MAX];
    if (cli_check_target(path, kind, naming, input, &reason))
        return;
    snprintf(wanted, sizeof wanted, "%s", path);
    const int stem = size_before_ending(wanted, kind);
    for (int step = 1; step < MOST_STEPS; step++) {
        /* "%.0d" prints nothing for 0. A path that is too long fails when it is opened. */
        if (snprintf(path, PATH_MAX, "%.*s.rtl%.0d%s", stem, wanted, step > 1 ? step : 0,
                     wanted + stem) >= PATH_MAX ||
            cli_check_target(path, kind, CLI_CHOSEN, input, &reason))
            break;
    }
    cli_say("%s is taken by something else, so this output is %s", wanted, path);
}

bool cli_choose_target(char path[PATH_MAX], const char *given, char *chosen,
                       const struct rtl_kind *kind, bool force, const char *input,
                       struct rtl_error *err)
{
    const char *name = given ? given : chosen;
    bool ok = name ? snprintf(path, PATH_MAX, "%s", name) < PATH_MAX ||
                         rtl_fail(err, "%.200s...: the path is too long", name)
                   : rtl_fail_memory(err);
    if (ok && given)
        ok = cli_check_target(path, kind, cli_naming_of(given, force), input, err);
    else if (ok)
        cli_step_aside(path, kind, CLI_CHOSEN, input);
    free(chosen);
    return ok;
}
