/* What the collector does to whole files. */
#ifndef RTL_COLLECTOR_FILES_H
#define RTL_COLLECTOR_FILES_H

#include <stdbool.h>
#include <sys/stat.h>

/* Whether `path` still leads to the open file. */
bool files_is_named(int fd, const char *path);

/* From its start, whatever its offset. False with errno set. */
bool files_copy(int from, int to);
/* With its journal, and under its new name if it was moved away with its folder. */
void files_remove(int fd);

#endif
