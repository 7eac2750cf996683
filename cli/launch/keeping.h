/* keeping: where a finished database goes, and whether it takes the place of an older one. */
#ifndef RTL_CLI_LAUNCH_KEEPING_H
#define RTL_CLI_LAUNCH_KEEPING_H

#include "target.h"

/* Whether it has no event, loss or incident. */
bool keeping_is_empty(const char *database);

/* Says that `older` stays, and the notes of the empty database, which may be NULL. */
void keeping_say_left(const char *older, const char *empty_database);

/* A collector's `place`, for a job that has no other output. The context is an enum rtl_naming. */
bool keeping_place(void *naming, const char *finished, char path[PATH_MAX]);

#endif
