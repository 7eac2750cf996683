/* Chooses an output's name, and tells the user where it is not the expected one. */
#ifndef RTL_CLI_TARGET_H
#define RTL_CLI_TARGET_H

#include "export/export.h"
#include "options/options.h"
#include "targets/target.h"

/* Says so, if --force is given and no output is. */
void cli_say_if_force_is_idle(bool force, bool any_is_given);

/* rtl_step_aside, and a line if it does. */
void cli_step_aside(char path[PATH_MAX], const struct rtl_file_kind *kind, enum rtl_naming naming,
                    const char *input);

/* rtl_choose_target, and a line if it steps aside. */
bool cli_choose_target(char path[PATH_MAX], const char *given, char *chosen,
                       const struct rtl_file_kind *kind, bool force, const char *input,
                       struct rtl_error *err);

#endif
