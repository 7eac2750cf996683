/* Chooses an output's name, and tells the user where it is not the expected one. */
#include "target.h"

#include "command.h"

void cli_say_if_force_is_idle(bool force, bool any_is_given)
{
    if (force && !any_is_given)
        cli_say("--force changes nothing: it is for an output that you name, as with -o");
}

void cli_step_aside(char path[PATH_MAX], const struct rtl_file_kind *kind, enum rtl_naming naming,
                    const char *input)
{
    char wanted[PATH_MAX];
    snprintf(wanted, sizeof wanted, "%s", path);
    if (rtl_step_aside(path, kind, naming, input))
        cli_say(RTL_STEPPED_ASIDE, wanted, path);
}

bool cli_choose_target(char path[PATH_MAX], const char *given, char *chosen,
                       const struct rtl_file_kind *kind, bool force, const char *input,
                       struct rtl_error *err)
{
    const char *name = given ? given : chosen;
    bool ok = name ? snprintf(path, PATH_MAX, "%s", name) < PATH_MAX ||
                         rtl_fail(err, "%.200s...: the path is too long", name)
                   : rtl_fail_memory(err);
    if (ok && given)
        ok = rtl_check_target(path, kind, rtl_naming_of(given, force), input, err);
    else if (ok)
        cli_step_aside(path, kind, RTL_DEFAULT_NAME, input);
    free(chosen);
    return ok;
}
