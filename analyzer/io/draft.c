/* A file that is written under a temporary name and appears whole, by rename, or not at all. */
#include "io/draft.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TRACKED_DRAFTS = 64, NAME_ATTEMPTS = 100 };

static _Atomic(char *) tracked[TRACKED_DRAFTS];

static void replace_tracked(char *from, char *to)
{
    for (size_t i = 0; i < TRACKED_DRAFTS; i++) {
        char *expected = from;
        if (atomic_compare_exchange_strong(&tracked[i], &expected, to))
            return;
    }
}

/* Uses only system calls, so that a signal handler may call it. */
static void remove_tree(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0)
        return;
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return;
    _Alignas(struct dirent64) char entries[2048];
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                remove_tree(folder, entry->d_name);
            at += entry->d_reclen;
        }
    }
    close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void rtl_draft_remove_all(void)
{
    for (size_t i = 0; i < TRACKED_DRAFTS; i++) {
        const char *temporary = atomic_load(&tracked[i]);
        if (temporary)
            remove_tree(AT_FDCWD, temporary);
    }
}

static bool is_file(const char *path, const struct stat *file)
{
    struct stat other;
    int status = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(path, &other);
    return status == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

bool rtl_check_not_input(const char *path, const char *input, struct rtl_error *err)
{
    char *real = input ? realpath(path, NULL) : NULL;
    bool inside = false, same = false;
    struct stat status;
    for (char *end = real ? strchr(real, '\0') : NULL; end && !inside; end = strrchr(real, '/')) {
        bool is_whole = *end == '\0';
        *end = '\0';
        inside = stat(real, &status) == 0 && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) &&
                 is_file(input, &status);
        same = inside && is_whole;
    }
    free(real);
    return !inside || rtl_fail(err, "%s: is %sthe input; name another file to write", path,
                               same ? "" : "part of ");
}

void rtl_copy_access(const char *model, const char *path)
{
    struct stat old;
    if (stat(model, &old) != 0)
        return;
    mode_t mode = old.st_mode & ACCESSPERMS;
    /* What was granted to one group must not pass to another. */
    if (chown(path, old.st_uid, old.st_gid) != 0 && chown(path, (uid_t)-1, old.st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    chmod(path, mode);
}

void rtl_remove_journals(const char *database)
{
    static const char *const endings[] = {"-journal", "-wal", "-shm"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        char journal[PATH_MAX];
        if (snprintf(journal, sizeof journal, "%s%s", database, endings[i]) < PATH_MAX)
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

static bool is_database(const char *path)
{
    static const char sqlite[] = "SQLite format 3";
    char head[sizeof sqlite] = "";
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const bool was_read = fd >= 0 && read(fd, head, sizeof head) == sizeof head;
    if (fd >= 0)
        close(fd);
    return was_read && memcmp(head, sqlite, sizeof head) == 0;
}

bool rtl_put_in_place(const char *finished, const char *path)
{
    char folder[PATH_MAX];
    if (!sync_path(finished))
        return false;
    if (is_database(finished))
        rtl_remove_journals(path);
    rtl_copy_access(path, finished);
    if (rename(finished, path) != 0)
        return false;
    snprintf(folder, sizeof folder, "%s", path);
    sync_path(dirname(folder));
    return true;
}

/* Not mkstemp, whose mode ignores the umask. */
static void create_temporary(struct rtl_draft *draft, mode_t mode)
{
    static atomic_uint serial;
    const char *slash = strrchr(draft->path, '/');
    int folder_size = slash ? (int)(slash - draft->path) + 1 : 0;
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        char *name;
        if (asprintf(&name, "%.*s.rtl-%d-%u.tmp", folder_size, draft->path, getpid(),
                     atomic_fetch_add(&serial, 1)) < 0)
            return;
        if (!S_ISDIR(mode))
            draft->fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        else if (mkdir(name, mode & ACCESSPERMS) == 0)
            draft->fd = open(name, O_RDONLY | O_CLOEXEC);
        if (draft->fd >= 0) {
            draft->temporary = name;
            replace_tracked(NULL, name);
            return;
        }
        free(name);
        if (errno != EEXIST)
            return;
    }
}

static void release(struct rtl_draft *draft)
{
    if (draft->temporary)
        replace_tracked(draft->temporary, NULL);
    free(draft->temporary);
    free(draft->path);
    *draft = (struct rtl_draft){0};
}

bool rtl_draft_begin(struct rtl_draft *draft, const char *path, const char *input,
                     struct rtl_error *err)
{
    *draft = (struct rtl_draft){0};
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (exists && S_ISDIR(existing.st_mode))
        return rtl_fail(err, "%s: is a folder; name a file to write", path);
    if (exists && S_ISREG(existing.st_mode) && input && is_file(input, &existing))
        return rtl_fail(err, "%s: is the input; name another file to write", path);

    draft->fd = -1;
    draft->in_place = exists && !S_ISREG(existing.st_mode);
    /* Resolved, so that a symbolic link is written through and not replaced. */
    draft->path = exists && !draft->in_place ? realpath(path, NULL) : strdup(path);
    if (draft->path && draft->in_place) {
        draft->temporary = strdup(path);
        if (draft->temporary)
            draft->fd = open(path, O_WRONLY | O_CLOEXEC);
    } else if (draft->path) {
        /* Private until it takes the mode of the file that it replaces. */
        create_temporary(draft, exists ? 0600 : 0666);
    }
    if (draft->fd < 0) {
        rtl_error_set_errno(err, "%s: cannot write", path);
        release(draft);
        return false;
    }
    return true;
}

bool rtl_draft_begin_folder(struct rtl_draft *draft, const char *path, struct rtl_error *err)
{
    *draft = (struct rtl_draft){.path = strdup(path), .fd = -1};
    if (draft->path)
        create_temporary(draft, S_IFDIR | 0700);
    if (draft->fd >= 0)
        return true;
    rtl_error_set_errno(err, "%s: cannot write", path);
    release(draft);
    return false;
}

bool rtl_draft_commit(struct rtl_draft *draft, struct rtl_error *err)
{
    bool ok = close(draft->fd) == 0 &&
              (draft->in_place || rtl_put_in_place(draft->temporary, draft->path));
    if (!ok) {
        rtl_error_set_errno(err, "%s: cannot write", draft->path);
        if (!draft->in_place)
            unlink(draft->temporary);
    }
    release(draft);
    return ok;
}

void rtl_draft_discard(struct rtl_draft *draft)
{
    if (!draft->temporary)
        return;
    close(draft->fd);
    if (!draft->in_place)
        remove_tree(AT_FDCWD, draft->temporary);
    release(draft);
}

const char *rtl_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

bool rtl_make_folder(const char *path, struct rtl_error *err)
{
    char *parent = strdup(path);
    if (!parent)
        return rtl_fail_memory(err);
    for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(parent, 0777);
        *slash = '/';
    }
    free(parent);
    struct stat status;
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        return rtl_fail_errno(err, "%s: cannot create the folder", path);
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return rtl_fail(err, "%s: is not a folder", path);
    return true;
}
