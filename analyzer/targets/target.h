/* Decides what an output may replace, which depends on who named it. */
#ifndef RTL_TARGETS_TARGET_H
#define RTL_TARGETS_TARGET_H

#include "model/table.h"
#include "targets/kinds.h"

#define RTL_FORCE_HELP "let an output that you name replace a file of another kind"
#define RTL_FORCE_OPTION(at)                                                             \
    {                                                                                    \
        .name = "force", .type = RTL_OPTION_FLAG, .offset = (at), .help = RTL_FORCE_HELP \
    }

/* A default name replaces what rtl wrote, a given one its kind, and a forced one any file. */
enum rtl_naming { RTL_DEFAULT_NAME, RTL_GIVEN_NAME, RTL_FORCED_NAME };

static inline enum rtl_naming rtl_naming_of(const char *given, bool force)
{
    return !given ? RTL_DEFAULT_NAME : force ? RTL_FORCED_NAME : RTL_GIVEN_NAME;
}

/* Fails with the reason if `path` must not be replaced. `input` never may, and can be NULL. */
bool rtl_check_target(const char *path, const struct rtl_file_kind *kind, enum rtl_naming naming,
                      const char *input, struct rtl_error *err);

#define RTL_STEPPED_ASIDE "%s is taken by something else, so this output is %s"

/* Where `path` must not be replaced, makes it NAME.rtl.EXT, or NAME.rtl2.EXT, and returns true. */
bool rtl_step_aside(char path[PATH_MAX], const struct rtl_file_kind *kind, enum rtl_naming naming,
                    const char *input);

/* Checks a name that was given, or else steps aside from `chosen`, which it frees, with a warning.
 */
bool rtl_choose_target(char path[PATH_MAX], const char *given, char *chosen,
                       const struct rtl_file_kind *kind, bool force, const char *input,
                       struct rtl_book *book, struct rtl_error *err);
void rtl_warn_if_force_is_idle(struct rtl_book *book, bool force, bool any_is_given);

/* "run/trace.db.gz" and "_report.xlsx" give "run/trace_report.xlsx". The caller frees it; NULL when
 * out of memory. */
char *rtl_path_beside(const char *input, const char *ending);
/* Likewise, `name` in the folder that holds all of one or more inputs. */
char *rtl_path_among(const char *const *inputs, size_t count, const char *name);

#endif
