/* Jobs clear out their output's folder, with our files in it. */
#include "collector/restore.h"

#include "collector/files.h"
#include "io/draft.h"

#include <fcntl.h>
#include <unistd.h>

bool restore_is_needed(const struct collector *collector)
{
    const struct drain *drain = &collector->drain;
    return !files_is_named(drain->database_fd, collector->claim.partial) ||
           !files_is_named(collector->claim.fd, collector->claim.lock) ||
           (drain->backlog.fd >= 0 && !files_is_named(drain->backlog.fd, drain->backlog.path)) ||
           (drain->store.leaves.is_on &&
            !files_is_named(drain->store.leaves.fd, collector->claim.leaves));
}

/* The copy's descriptor, or -1. A kill must not leave half a copy under the name. */
static int copy_back(int fd, const char *path, mode_t mode, struct rtl_error *err)
{
    char draft[CLAIM_NAME_BYTES + 16];
    snprintf(draft, sizeof draft, "%s.%d", path, (int)getpid());
    const int copy = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (copy >= 0 && files_copy(fd, copy) && rename(draft, path) == 0)
        return copy;
    rtl_error_set_errno(err, "%s was deleted, and cannot be put back", path);
    if (copy >= 0) {
        close(copy);
        unlink(draft);
    }
    return -1;
}

static void replace(int *fd, int copy)
{
    files_remove(*fd);
    close(*fd);
    *fd = copy;
}

static bool restore_file(int *fd, const char *path, struct rtl_error *err)
{
    if (files_is_named(*fd, path))
        return true;
    const int copy = copy_back(*fd, path, 0600, err);
    if (copy >= 0)
        replace(fd, copy);
    return copy >= 0;
}

static bool restore_claim(struct collector *collector, struct rtl_error *err)
{
    struct claim *claim = &collector->claim, anew = {0};
    if (files_is_named(claim->fd, claim->lock))
        return true;
    if (claim_take(&anew, claim->output, err) != CLAIM_TAKEN)
        return false;
    if (*anew.folder && strcmp(anew.folder, claim->folder) != 0) {
        claim_release(&anew, false);
        return rtl_fail(err, "another job has since left %s", claim->partial);
    }
    replace(&claim->fd, anew.fd);
    return claim_record(claim, collector->folder.path,
                        store_spare_bytes(collector->drain.store.max_bytes), err);
}

bool restore_files(struct collector *collector, struct rtl_error *err)
{
    struct drain *drain = &collector->drain;
    const char *partial = collector->claim.partial;
    struct stat status;
    /* The database comes last, since a recovery takes it as a sign that the rest is there. */
    if (!restore_claim(collector, err) ||
        (drain->backlog.fd >= 0 && !restore_file(&drain->backlog.fd, drain->backlog.path, err)) ||
        (drain->store.leaves.is_on &&
         !restore_file(&drain->store.leaves.fd, collector->claim.leaves, err)))
        return false;
    if (files_is_named(drain->database_fd, partial))
        return drain_end_leaves(drain, err);
    const mode_t mode = fstat(drain->database_fd, &status) == 0 ? status.st_mode & ALLPERMS : 0600;
    const int copy = copy_back(drain->database_fd, partial, mode, err);
    if (copy < 0)
        return false;
    if (!store_reopen(&drain->store, partial, err)) {
        unlink(partial);
        close(copy);
        return rtl_error_prefix(err, "%s", partial);
    }
    replace(&drain->database_fd, copy);
    return drain_end_leaves(drain, err);
}
