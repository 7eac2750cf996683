/* What the collector does to whole files. */
#include "collector/files.h"

#include "io/draft.h"

#include <limits.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

bool files_is_named(int fd, const char *path)
{
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino &&
           opened.st_dev == named.st_dev;
}

void files_remove(int fd)
{
    char link[32], path[PATH_MAX + 64] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (readlink(link, path, sizeof path - 1) > 0 && files_is_named(fd, path) && unlink(path) == 0)
        rtl_remove_journals(path);
}

bool files_copy(int from, int to)
{
    ssize_t sent;
    for (off_t offset = 0; (sent = sendfile(to, from, &offset, 1 << 30)) > 0;)
        continue;
    return sent == 0;
}
