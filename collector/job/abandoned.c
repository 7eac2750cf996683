/* The folders of spools whose collector is gone. */
#include "collector/job/abandoned.h"

#include "collector/job/claim.h"
#include "collector/job/spools.h"
#include "spool/system.h"

#include <glob.h>
#include <inttypes.h>

/* Jobs that are always traced are often killed, and each leaves its flight recorder in memory. */
enum { KEPT_SECONDS = 24 * 3600, RECORDER_KEPT_SECONDS = 600 };

void abandoned_each(void (*visit)(void *context, struct job_folder *folder), void *context)
{
    char pattern[PATH_MAX];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "%s/" FOLDER_PREFIX "*", folder_root());
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct job_folder folder = {0};
        struct stat status;
        if (lstat(found.gl_pathv[i], &status) == 0 && S_ISDIR(status.st_mode) &&
            status.st_uid == geteuid() &&
            folder_open(&folder, found.gl_pathv[i], &(struct rtl_error){0}) == FOLDER_OPEN &&
            !spool_file_is_locked(folder.fd))
            visit(context, &folder);
        folder_close(&folder);
    }
    globfree(&found);
}

struct tidying {
    unsigned count;
    uint64_t bytes;
    char last[PATH_MAX];
};

static bool is_in_use(struct job_folder *folder)
{
    struct spools spools = {.folder = folder};
    spools_refresh(&spools, true);
    const bool in_use = spools_recording(&spools);
    spools_close(&spools);
    return in_use;
}

/* The day counts from when we first find the trace's files gone. */
static bool is_given_up(const struct job_folder *folder)
{
    char output[sizeof folder->job->output + 1] = "", mark[PATH_MAX + 16],
                                             partial[sizeof output + 16];
    struct stat status;
    memcpy(output, folder->job->output, sizeof folder->job->output);
    snprintf(mark, sizeof mark, "%s/orphaned", folder->path);
    snprintf(partial, sizeof partial, "%s.partial", output);
    if (folder->job->is_stored && access(partial, F_OK) != 0)
        return true;
    if (!folder->job->is_metrics_only && claim_is_left(output))
        return false;
    if (stat(mark, &status) == 0)
        return time(NULL) - status.st_mtime >
               (folder->job->is_metrics_only ? RECORDER_KEPT_SECONDS : KEPT_SECONDS);
    mknod(mark, S_IFREG | 0600, 0);
    return false;
}

static void tidy(void *context, struct job_folder *folder)
{
    struct tidying *tidying = context;
    if (!is_in_use(folder) && is_given_up(folder)) {
        folder_remove(folder);
        return;
    }
    tidying->count++;
    tidying->bytes += folder->job->reserved_bytes;
    memcpy(tidying->last, folder->path, sizeof tidying->last);
}

void abandoned_tidy(collector_logger *say)
{
    struct tidying tidying = {0};
    abandoned_each(tidy, &tidying);
    const uint64_t mb = (tidying.bytes >> 20) + 1;
    if (tidying.count == 1)
        say("a killed job has left %" PRIu64 " MB of files; `rtl recover %s` makes its trace", mb,
            tidying.last);
    else if (tidying.count)
        say("%u killed jobs have left %" PRIu64
            " MB of files; `rtl doctor` lists them, for `rtl recover`",
            tidying.count, mb);
}
