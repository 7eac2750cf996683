#include "collector/files.h"

#include <sys/sendfile.h>
#include <unistd.h>

bool files_is_named(int fd, const char *path)
{
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino &&
           opened.st_dev == named.st_dev;
}

bool files_copy(int from, int to)
{
    ssize_t sent;
    for (off_t offset = 0; (sent = sendfile(to, from, &offset, 1 << 30)) > 0;)
        continue;
    return sent == 0;
}
