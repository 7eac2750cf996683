/* rocprofv3's keys in the names of outputs, such as %pid% and {rank}. */
#ifndef RTL_CLI_LAUNCH_PLACEHOLDERS_H
#define RTL_CLI_LAUNCH_PLACEHOLDERS_H

#include "base/error.h"
#include "spool/rank.h"

#include <limits.h>
#include <time.h>

struct placeholders {
    int64_t pid;
    char **command; /* ends with NULL */
    time_t launched;
    struct spool_rank rank;
};

/* For a command that starts now. */
struct placeholders placeholders_for(int64_t pid, char **command);

/* Whether a name would hold the command's whole line, which may have a secret in it. */
bool placeholders_take_all_arguments(const char *pattern);

/* What is no placeholder stays as it is. Fails if the result is too long for a path. */
bool placeholders_expand(const struct placeholders *values, const char *pattern,
                         char path[PATH_MAX], struct rtl_error *err);

#endif
