#include "collector/files.h"

#include "base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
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

bool files_copy(int from, int to)
{
    ssize_t sent;
    for (off_t offset = 0; (sent = sendfile(to, from, &offset, 1 << 30)) > 0;)
        continue;
    return sent == 0;
}

void files_remove_journals(const char *database)
{
    static const char *const endings[] = {"-journal", "-wal", "-shm"};
    char journal[PATH_MAX + 64];
    for (size_t i = 0; i < RTL_COUNT(endings); i++) {
        snprintf(journal, sizeof journal, "%s%s", database, endings[i]);
        unlink(journal);
    }
}

/* Some file systems cannot, and say so with EINVAL. */
static bool sync_path(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const bool synced = fd >= 0 && (fsync(fd) == 0 || errno == EINVAL);
    const int error = errno;
    if (fd >= 0)
        close(fd);
    errno = error;
    return synced;
}

bool files_rename_durably(const char *from, const char *to)
{
    char folder[PATH_MAX + 64];
    if (!sync_path(from) || rename(from, to) != 0)
        return false;
    snprintf(folder, sizeof folder, "%s", to);
    sync_path(dirname(folder));
    return true;
}
