/* Where a finished database goes, and whether it takes the place of an older one. */
#ifndef RTL_CLI_LAUNCH_PLACEMENT_H
#define RTL_CLI_LAUNCH_PLACEMENT_H

#include "target.h"

/* Whether it has no event, loss or incident. */
bool placement_is_empty(const char *database);

/* Says that `older` stays, and the notes of the empty database, which may be NULL. */
void placement_say_left(const char *older, const char *empty_database);

/* A collector's `place`, for a job that has no other output. The context is an enum rtl_naming. */
bool placement_choose(void *naming, const char *finished, char path[PATH_MAX]);

#endif
