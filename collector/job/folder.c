/* A job's private folder, and the job file in it that all its processes map. */
#include "collector/job/folder.h"

#include "io/draft.h"
#include "spool/system.h"

#include <dirent.h>
#include <errno.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>

#define SHARED_MEMORY "/dev/shm"
#define ROOMY_BYTES (UINT64_C(1) << 30) /* a quarter of it holds one whole spool */

static bool is_usable(const char *path)
{
    return path && *path && access(path, W_OK | X_OK) == 0;
}

/* There, space cannot be reserved, and a full disk would kill the program with SIGBUS. */
static bool copies_on_write(const char *path)
{
    enum { ZFS = 0x2fc12fc1 };
    const uint32_t bcachefs = 0xca451a4e;
    struct statfs disk;
    return statfs(path, &disk) == 0 && ((uint32_t)disk.f_type == BTRFS_SUPER_MAGIC ||
                                        disk.f_type == ZFS || (uint32_t)disk.f_type == bcachefs);
}

/* The files made in it inherit this. btrfs takes it, also under overlayfs. */
static void forbid_copies(const char *path)
{
    const int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int flags;
    if (fd < 0)
        return;
    if (ioctl(fd, FS_IOC_GETFLAGS, &flags) == 0)
        ioctl(fd, FS_IOC_SETFLAGS, &(int){flags | FS_NOCOW_FL});
    close(fd);
}

const char *folder_root(void)
{
    const char *chosen = getenv("RTL_SPOOL_DIR"), *temporary = getenv("TMPDIR");
    struct statvfs memory;
    if (chosen && *chosen)
        return chosen;
    if (is_usable(SHARED_MEMORY) && statvfs(SHARED_MEMORY, &memory) == 0 &&
        (!memory.f_blocks || memory.f_bavail * memory.f_frsize >= ROOMY_BYTES))
        return SHARED_MEMORY;
    const char *on_disk = is_usable(temporary) ? temporary : "/tmp";
    return (is_usable(on_disk) && !copies_on_write(on_disk)) || !is_usable(SHARED_MEMORY)
               ? on_disk
               : SHARED_MEMORY;
}

static bool map_job(struct job_folder *folder, int flags)
{
    char path[PATH_MAX + sizeof SPOOL_JOB_FILE];
    struct stat status;
    snprintf(path, sizeof path, "%s/" SPOOL_JOB_FILE, folder->path);
    folder->fd = open(path, O_CLOEXEC | flags, 0600);
    if (folder->fd < 0)
        return false;
    void *memory = MAP_FAILED;
    errno = flags & O_CREAT ? posix_fallocate(folder->fd, 0, sizeof *folder->job) : 0;
    if (!errno && fstat(folder->fd, &status) == 0 && status.st_size == sizeof *folder->job)
        memory =
            mmap(NULL, sizeof *folder->job, flags & O_RDWR ? PROT_READ | PROT_WRITE : PROT_READ,
                 MAP_SHARED, folder->fd, 0);
    if (memory == MAP_FAILED) {
        close(folder->fd);
        if (flags & O_CREAT)
            unlink(path);
        return false;
    }
    folder->job = memory;
    return true;
}

bool folder_create(struct job_folder *folder, const char *output, struct rtl_error *err)
{
    const char *root = folder_root();
    char absolute[PATH_MAX];
    struct rtl_error unused;
    rtl_make_folder(root, &unused);
    bool made = realpath(root, absolute) &&
                snprintf(folder->path, sizeof folder->path, "%s/" FOLDER_PREFIX "XXXXXX",
                         absolute) < (int)sizeof folder->path &&
                mkdtemp(folder->path);
    if (made)
        forbid_copies(folder->path);
    if (!made || !map_job(folder, O_RDWR | O_CREAT | O_EXCL)) {
        rtl_error_set(err, "%s: cannot keep spools there: %s; set RTL_SPOOL_DIR to another folder",
                      root, strerror(errno));
        if (made)
            rmdir(folder->path);
        return false;
    }
    folder_own(folder);
    folder->job->version = SPOOL_VERSION;
    folder->job->next_id = 1;
    snprintf(folder->job->output, sizeof folder->job->output, "%s", output);
    folder->job->magic = SPOOL_MAGIC;
    return true;
}

bool folder_add_counting(struct job_folder *folder, const struct spool_counting *counting,
                         struct rtl_error *err)
{
    char path[PATH_MAX + sizeof SPOOL_COUNTING_FILE];
    snprintf(path, sizeof path, "%s/" SPOOL_COUNTING_FILE, folder->path);
    FILE *file = fopen(path, "wxe");
    const bool is_written = file && fwrite(counting, sizeof *counting, 1, file) == 1;
    folder->job->is_counting = true;
    return (file && fclose(file) == 0 && is_written) || rtl_fail_errno(err, "%s", path);
}

static enum folder_state open_folder(struct job_folder *folder, const char *path, int flags,
                                     struct rtl_error *err)
{
    snprintf(folder->path, sizeof folder->path, "%s", path);
    errno = ENOENT;
    if (!*path || !map_job(folder, flags)) {
        if (errno == ENOENT || errno == ENOTDIR)
            return FOLDER_GONE;
        if (errno) {
            rtl_error_set_errno(err, "%s: cannot open the spools", path);
            return FOLDER_UNUSABLE;
        }
    }
    if (folder->job && folder->job->magic == SPOOL_MAGIC && folder->job->version == SPOOL_VERSION)
        return FOLDER_OPEN;
    folder_close(folder);
    rtl_error_set(err, "%s: these spools are from another release; use that one's `rtl recover`",
                  path);
    return FOLDER_UNUSABLE;
}

const struct spool_job *folder_map_to_read(const char *path, struct rtl_error *err)
{
    struct job_folder folder = {0};
    const enum folder_state state = open_folder(&folder, path, O_RDONLY, err);
    if (state == FOLDER_GONE)
        rtl_error_set(err, "the job has ended");
    if (state == FOLDER_OPEN)
        close(folder.fd);
    return folder.job;
}

enum folder_state folder_open(struct job_folder *folder, const char *path, struct rtl_error *err)
{
    return open_folder(folder, path, O_RDWR, err);
}

bool folder_own(struct job_folder *folder)
{
    return spool_lock_file(folder->fd) || (errno != EAGAIN && errno != EACCES);
}

bool folder_mend(struct job_folder *folder)
{
    char path[PATH_MAX + sizeof SPOOL_JOB_FILE], ours[64];
    struct stat status;
    snprintf(path, sizeof path, "%s/" SPOOL_JOB_FILE, folder->path);
    if (lstat(path, &status) == 0 || errno != ENOENT)
        return false;
    /* Processes must go on sharing the one file, which now has no name but this. */
    snprintf(ours, sizeof ours, "/proc/%d/fd/%d", getpid(), folder->fd);
    mkdir(folder->path, 0700);
    return lstat(folder->path, &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == geteuid() && symlink(ours, path) == 0;
}

void folder_remove(struct job_folder *folder)
{
    /* The name is checked because the path came from a file that others may be able to write. */
    const char *name = folder->job ? strrchr(folder->path, '/') : NULL;
    DIR *listing = name && strncmp(name + 1, FOLDER_PREFIX, strlen(FOLDER_PREFIX)) == 0
                       ? opendir(folder->path)
                       : NULL;
    if (listing) {
        for (const struct dirent *entry; (entry = readdir(listing));)
            unlinkat(dirfd(listing), entry->d_name, 0);
        closedir(listing);
        rmdir(folder->path);
    }
    folder_close(folder);
}

void folder_close(struct job_folder *folder)
{
    if (!folder->job)
        return;
    munmap(folder->job, sizeof *folder->job);
    close(folder->fd);
    folder->job = NULL;
}
