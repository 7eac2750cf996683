/* Where SQLite writes an export. */
#include "export/database_file.h"

#include "text/escape.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool rtl_database_file_begin(struct rtl_database_file *file, const char *path, const char *input,
                             struct rtl_error *err)
{
    *file = (struct rtl_database_file){0};
    struct stat status;
    bool is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    if (!is_special && strcmp(path, "-") != 0 && !rtl_has_suffix(path, ".gz"))
        return rtl_draft_begin(&file->draft, path, input, err);
    char scratch[PATH_MAX];
    snprintf(scratch, sizeof scratch, "%s/rtl-%d.db", rtl_temporary_folder(), getpid());
    if (!rtl_output_open(&file->copy, path, input, err) ||
        !rtl_draft_begin(&file->draft, scratch, NULL, err))
        return false;
    return fchmod(file->draft.fd, 0600) == 0 || rtl_fail_errno(err, "%s: cannot write", scratch);
}

bool rtl_database_file_commit(struct rtl_database_file *file, struct rtl_error *err)
{
    if (!file->copy.buffer)
        return rtl_draft_commit(&file->draft, err);
    char block[1 << 16];
    ssize_t size;
    while ((size = read(file->draft.fd, block, sizeof block)) > 0 && !file->copy.failure)
        rtl_output_bytes(&file->copy, block, (size_t)size);
    bool ok = size < 0 ? rtl_fail_errno(err, "%s: cannot read", file->draft.temporary)
                       : rtl_output_commit(&file->copy, err);
    rtl_database_file_discard(file);
    return ok;
}

void rtl_database_file_discard(struct rtl_database_file *file)
{
    rtl_draft_discard(&file->draft);
    rtl_output_discard(&file->copy);
}
