/* Chooses an output's name, and tells the user where it is not the expected one. */
#include "target.h"

#include "command.h"

void cli_say_if_force_is_idle(bool force, bool any_is_given)
{
    struct rtl_book book = {0};
    rtl_warn_if_force_is_idle(&book, force, any_is_given);
    cli_say_warnings(&book);
    rtl_book_free(&book);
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
    struct rtl_book book = {0};
    const bool ok = rtl_choose_target(path, given, chosen, kind, force, input, &book, err);
    cli_say_warnings(&book);
    rtl_book_free(&book);
    return ok;
}
