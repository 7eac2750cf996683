/* files: what the collector does to whole files. */
#ifndef RTL_COLLECTOR_FILES_H
#define RTL_COLLECTOR_FILES_H

#include <stdbool.h>
#include <sys/stat.h>

bool files_is_named(int fd, const char *path);

/* From its start, whatever its offset. False with errno set. */
bool files_copy(int from, int to);

/* SQLite would apply these to a new file, were they left by the one that it replaces. */
void files_remove_journals(const char *database);

/* So that the new name never leads to less than the whole file, even after a loss of power. */
bool files_rename_durably(const char *from, const char *to);

#endif
