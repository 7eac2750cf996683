/* Which options an installed rocprofv3 takes, as its own --help lists them. */
#ifndef RTL_CLI_LAUNCH_DIALECT_H
#define RTL_CLI_LAUNCH_DIALECT_H

#include "base/error.h"

struct dialect {
    char *help; /* the caller frees it, after a failure too */
};

/* Runs `rocprofv3 --help`, and keeps the text. It fails if that cannot be run. */
bool dialect_ask(struct dialect *dialect, const char *rocprofv3, struct rtl_error *err);

/* `name` is a long option's, without dashes. */
bool dialect_has(const struct dialect *dialect, const char *name);
/* Whether the switch may be given a value, such as "off". */
bool dialect_can_negate(const struct dialect *dialect, const char *name);
/* True of any value if the option does not list its choices. */
bool dialect_has_choice(const struct dialect *dialect, const char *name, const char *value);

#endif
