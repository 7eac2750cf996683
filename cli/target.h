/* target: what an output may replace, which depends on who named it. */
#ifndef RTL_CLI_TARGET_H
#define RTL_CLI_TARGET_H

#include "files/kinds.h"
#include "options/options.h"

/* A name that we chose replaces what rtl wrote, a given one its kind, and a forced one any file. */
enum cli_naming { CLI_CHOSEN, CLI_GIVEN, CLI_FORCED };

#define CLI_FORCE_HELP "let an output that you name replace a file of another kind"
#define CLI_FORCE_OPTION(at)                                                      \
    {                                                                             \
        .name = "force", .type = CLI_FLAG, .offset = (at), .help = CLI_FORCE_HELP \
    }

static inline enum cli_naming cli_naming_of(const char *given, bool force)
{
    return !given ? CLI_CHOSEN : force ? CLI_FORCED : CLI_GIVEN;
}

/* Says so, if --force is given and no output is. */
void cli_say_if_force_is_idle(bool force, bool any_is_given);

/* Fails with the reason if `path` must not be replaced. `input` never may, and can be NULL. */
bool cli_check_target(const char *path, const struct rtl_kind *kind, enum cli_naming naming,
                      const char *input, struct rtl_error *err);

/* Where `path` must not be replaced, says so and makes it NAME.rtl.EXT, or NAME.rtl2.EXT... */
void cli_step_aside(char path[PATH_MAX], const struct rtl_kind *kind, enum cli_naming naming,
                    const char *input);

/* Checks a name that was given, or else steps aside from `chosen`, which it frees. */
bool cli_choose_target(char path[PATH_MAX], const char *given, char *chosen,
                       const struct rtl_kind *kind, bool force, const char *input,
                       struct rtl_error *err);

#endif
