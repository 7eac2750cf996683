/* Where a run's files go, from -d and -o. */
#ifndef RTL_CLI_LAUNCH_DESTINATION_H
#define RTL_CLI_LAUNCH_DESTINATION_H

#include "launch/placeholders.h"

/* Each part may hold placeholders, and the first two may be NULL. */
struct destination {
    const char *directory; /* not used for a name that is absolute */
    const char *pass;      /* the folder of one job among several */
    const char *name;
};

/* Fills in the placeholders. It fails on a bad one, or on a path that is too long. */
bool destination_path(const struct destination *destination, const struct placeholders *values,
                      char path[PATH_MAX], struct rtl_error *err);

/* The folders that were made for a file. A zeroed one holds none. */
struct new_folders {
    char deepest[PATH_MAX];
    int count;
};

/* Makes the folders that `file` is to lie in. `made` may be NULL. */
bool destination_make_folders(const char *file, struct new_folders *made, struct rtl_error *err);
/* Removes those that are still empty. */
void destination_tidy(struct new_folders *made);

#endif
