/* NAME.lock, which makes one collector the owner of an output and says where its spools are. */
#include "collector/job/claim.h"

#include "collector/files.h"
#include "collector/sinks/database/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_LINE "rtl lock\n" /* then the host and the folder, a line each */

enum { TEXT_BYTES = 2 * PATH_MAX };
enum { RECENT_HEARTBEAT_SECONDS = 120, LISTENING_SECONDS = 4 };

int path_stem_length(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    return (int)(dot && dot != name ? (size_t)(dot - path) : strlen(path));
}

/* Follows a link, so that the rename at the end replaces its target. */
bool claim_resolve(const char *output, char path[PATH_MAX], struct rtl_error *err)
{
    struct stat status;
    if (!*output)
        return rtl_fail(err, "the output's name is empty; name a file such as trace.db");
    if (output[strlen(output) - 1] == '/' || (!stat(output, &status) && !S_ISREG(status.st_mode)))
        return rtl_fail(err, "%s: not an ordinary file; name one such as trace.db", output);
    if (realpath(output, path))
        return access(output, W_OK) == 0 || rtl_fail_errno(err, "%s: cannot write it", output);
    char folder[PATH_MAX] = "";
    if (*output != '/' && !getcwd(folder, sizeof folder))
        return rtl_fail_errno(err, "%s: cannot find the current folder", output);
    if (snprintf(path, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", output) >= PATH_MAX)
        return rtl_fail(err, "%.200s...: the path is too long", output);
    return true;
}

/* False for somebody else's file. Ours is empty only for a moment. */
static bool read_holder(struct claim *claim, int fd)
{
    char text[TEXT_BYTES];
    ssize_t length = pread(fd, text, sizeof text - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    claim->host[0] = claim->folder[0] = '\0';
    if (strncmp(text, FIRST_LINE, strlen(FIRST_LINE)) != 0)
        return length == 0;
    char *host = text + strlen(FIRST_LINE), *folder = strchr(host, '\n'),
         *end = strrchr(host, '\n');
    claim->made = true;
    if (folder && end != folder) {
        snprintf(claim->host, sizeof claim->host, "%.*s", (int)(folder - host), host);
        snprintf(claim->folder, sizeof claim->folder, "%.*s", (int)(end - folder - 1), folder + 1);
    }
    return true;
}

bool claim_is_left(const char *output)
{
    struct claim claim = {0};
    snprintf(claim.lock, sizeof claim.lock, "%s.lock", output);
    snprintf(claim.partial, sizeof claim.partial, "%s.partial", output);
    int fd = open(claim.lock, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        read_holder(&claim, fd);
        close(fd);
    }
    return claim.made || store_file_has(claim.partial, "rtl::format_version", NULL);
}

void claim_heartbeat(struct claim *claim)
{
    if (time(NULL) != claim->heartbeat && futimens(claim->fd, NULL) == 0)
        claim->heartbeat = time(NULL);
}

/* Opened anew each time, or a network file system would answer from its cache. */
static time_t last_heartbeat(const char *path)
{
    struct stat status = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fstat(fd, &status);
        close(fd);
    }
    return status.st_mtime;
}

static bool has_heartbeat_on_another_host(const struct claim *claim)
{
    if (!*claim->host || claim_is_from_this_host(claim))
        return false;
    const time_t first = last_heartbeat(claim->lock);
    for (int i = 0; i < LISTENING_SECONDS && time(NULL) - first < RECENT_HEARTBEAT_SECONDS; i++) {
        sleep(1);
        if (last_heartbeat(claim->lock) != first)
            return true;
    }
    return false;
}

void claim_work_in(struct claim *claim, const char *folder)
{
    const char *stem = folder ? folder : claim->output, *name = folder ? "/work" : "";
    snprintf(claim->partial, sizeof claim->partial, "%s%s.partial", stem, name);
    snprintf(claim->backlog, sizeof claim->backlog, "%s%s.rtl-backlog", stem, name);
    snprintf(claim->leaves, sizeof claim->leaves, "%s%s.rtl-leaves", stem, name);
}

enum claim_result claim_take(struct claim *claim, const char *output, struct rtl_error *err)
{
    claim->fd = -1;
    if (!claim_resolve(output, claim->output, err))
        return CLAIM_FAILED;
    snprintf(claim->lock, sizeof claim->lock, "%s.lock", claim->output);
    claim_work_in(claim, NULL);
    for (;;) {
        int fd = open(claim->lock, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        claim->made = fd >= 0;
        if (fd < 0 && errno == EEXIST &&
            (fd = open(claim->lock, O_RDWR | O_CLOEXEC | O_NOFOLLOW)) < 0 && errno == ENOENT)
            continue;
        if (fd < 0) {
            rtl_error_set_errno(err, "%s: cannot write it", output);
            return CLAIM_FAILED;
        }
        /* Where the file system has no locks, the job's own file still shows a live collector. */
        bool held = flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        const bool foreign = !read_holder(claim, fd);
        held = held || has_heartbeat_on_another_host(claim);
        if (!held && !foreign && files_is_named(fd, claim->lock)) {
            claim->fd = fd;
            return CLAIM_TAKEN;
        }
        close(fd);
        if (foreign) {
            rtl_error_set(err, "%s.lock is in the way, and is not rtl's; choose another name",
                          output);
            return CLAIM_FAILED;
        }
        if (held) {
            rtl_error_set(err,
                          "%s: a running job is writing it; give this one another output, such "
                          "as trace-%%h-%%p.db",
                          output);
            return CLAIM_HELD;
        }
    }
}

static void this_host(char host[CLAIM_HOST_BYTES])
{
    memset(host, 0, CLAIM_HOST_BYTES);
    gethostname(host, CLAIM_HOST_BYTES - 1);
}

bool claim_is_from_this_host(const struct claim *claim)
{
    char host[CLAIM_HOST_BYTES];
    this_host(host);
    return strcmp(host, claim->host) == 0;
}

bool claim_record(struct claim *claim, const char *folder, int64_t spare_bytes,
                  struct rtl_error *err)
{
    char text[TEXT_BYTES];
    this_host(claim->host);
    snprintf(claim->folder, sizeof claim->folder, "%s", folder);
    size_t size =
        (size_t)snprintf(text, sizeof text, FIRST_LINE "%s\n%s\n", claim->host, claim->folder) + 1;
    if (pwrite(claim->fd, text, size, 0) != (ssize_t)size)
        return rtl_fail_errno(err, "%s: cannot write it", claim->output);
    claim->made = true;
    fallocate(claim->fd, 0, 0, spare_bytes); /* a help, not a need */
    return true;
}

void claim_free_space(struct claim *claim)
{
    off_t text_bytes =
        (off_t)(strlen(FIRST_LINE) + strlen(claim->host) + strlen(claim->folder)) + 2;
    while (*claim->folder && ftruncate(claim->fd, text_bytes) != 0 && errno == EINTR)
        continue;
}

void claim_release(struct claim *claim, bool remove)
{
    if (claim->fd < 0)
        return;
    if (remove && claim->made)
        unlink(claim->lock);
    close(claim->fd);
    claim->fd = -1;
}

void claim_name_beside(const char *output, const char *word, char *path, size_t size)
{
    const int stem = path_stem_length(output);
    snprintf(path, size, "%.*s.%s%s", stem, output, word, output + stem);
    for (int number = 2; access(path, F_OK) == 0; number++)
        snprintf(path, size, "%.*s.%s%d%s", stem, output, word, number, output + stem);
}
