/* The spools in a job's folder, mapped, and whether their processes still record. */
#include "collector/job/spools.h"

#include "base/array.h"
#include "spool/system.h"
#include "text/escape.h"

#include <dirent.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/statvfs.h>

#define CHECK_INTERVAL_NS (50 * SPOOL_MS)

static bool is_mapped(const struct spools *spools, const char *name)
{
    for (const struct spool *spool = spools->first; spool; spool = spool->next)
        if (strcmp(spool->name, name) == 0)
            return true;
    return false;
}

static void close_spool(struct spool *spool)
{
    if (spool->header)
        munmap(spool->header, spool_bytes(spool->block_limit));
    if (spool->fd >= 0)
        close(spool->fd);
    free(spool);
}

struct spool_header *spool_map(int fd, int protection, uint32_t *block_limit)
{
    struct spool_header header;
    if (pread(fd, &header, sizeof header, 0) != sizeof header || header.magic != SPOOL_MAGIC ||
        header.version != SPOOL_VERSION || header.block_limit > SPOOL_MAX_BLOCKS)
        return NULL;
    *block_limit = header.block_limit;
    void *memory = mmap(NULL, spool_bytes(*block_limit), protection, MAP_SHARED, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static bool add_spool(struct spools *spools, int folder_fd, const char *name)
{
    struct spool *spool = strlen(name) < sizeof spool->name ? calloc(1, sizeof *spool) : NULL;
    if (!spool)
        return false;
    memcpy(spool->name, name, strlen(name));
    spool->fd = openat(folder_fd, name, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (spool->fd < 0 ||
        !(spool->header = spool_map(spool->fd, PROT_READ | PROT_WRITE, &spool->block_limit))) {
        bool withdrawn = spool->fd < 0 && errno == ENOENT;
        close_spool(spool);
        return withdrawn;
    }
    spool->next = spools->first;
    spools->first = spool;
    return true;
}

static void scan(struct spools *spools)
{
    spools->members_seen = spools->folder->job->members;
    spools->scanned = true;
    spools->unreadable = 0;
    DIR *listing = opendir(spools->folder->path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (rtl_has_suffix(entry->d_name, SPOOL_SUFFIX) && !is_mapped(spools, entry->d_name))
            spools->unreadable += !add_spool(spools, dirfd(listing), entry->d_name);
    closedir(listing);
}

/* The lock alone would do, but a program that closes all its descriptors drops it. */
static bool process_lives(const struct spools *spools, const struct spool *spool)
{
    const struct spool_header *header = spool->header;
    if (spool_file_is_locked(spool->fd))
        return true;
    for (const struct spool *other = spools->first; other; other = other->next)
        if (other->header->pid == header->pid && other->header->birth == header->birth &&
            other->header->process_id > header->process_id)
            return false; /* it has become another program, by exec */
    return header->birth && header->pid_namespace == spool_pid_namespace() &&
           header->birth == spool_birth_of(header->pid);
}

static void count_blocks(struct spool *spool)
{
    struct stat file;
    uint32_t count = spool->header->block_count;
    if (count != spool->block_count && fstat(spool->fd, &file) == 0 &&
        file.st_size >= SPOOL_BLOCK_BYTES)
        spool->block_count = (uint32_t)RTL_MIN(file.st_size / SPOOL_BLOCK_BYTES - 1,
                                               RTL_MIN(count, spool->block_limit));
}

void spools_refresh(struct spools *spools, bool now)
{
    if (!spools->folder->job)
        return;
    const int64_t time_ns = spool_now();
    now = now || time_ns - spools->checked_ns >= CHECK_INTERVAL_NS;
    if (!spools->scanned || spools->members_seen != spools->folder->job->members ||
        (now && spools->unreadable))
        scan(spools);
    /* One that ends goes by our count of the others, so that must be fresh. */
    for (struct spool *spool = spools->first; spool; spool = spool->next)
        if (!spool->over && spool->header->ended)
            now = spool->over = true;
    if (now)
        spools->checked_ns = time_ns;
    for (struct spool *spool = spools->first; spool; spool = spool->next) {
        spool->over = spool->over || (now && !process_lives(spools, spool));
        count_blocks(spool);
    }
    spools->folder->job->recording = (uint32_t)spools_recording(spools);
    for (struct spool *spool = spools->first; spool; spool = spool->next)
        if (spool->over)
            spool->header->noticed = true;
}

size_t spools_recording(const struct spools *spools)
{
    size_t count = 0;
    for (const struct spool *spool = spools->first; spool; spool = spool->next)
        count += !spool->over;
    return count;
}

bool spools_are_pressed(const struct spools *spools, size_t waiting)
{
    struct statvfs disk;
    for (const struct spool *spool = spools->first; spool; spool = spool->next)
        if (2 * waiting > spool->block_limit)
            return true;
    /* Together they may take a quarter of their disk. */
    return fstatvfs(spools->folder->fd, &disk) == 0 && disk.f_blocks &&
           waiting * SPOOL_BLOCK_BYTES >
               (disk.f_bavail * disk.f_frsize + spools->folder->job->reserved_bytes) / 8;
}

static bool is_spent(const struct spool *spool)
{
    for (uint32_t i = 0; spool->accounted && i < spool->block_count; i++)
        if (spool_is_ready(spool, i))
            return false;
    return spool->accounted;
}

void spools_remove_spent(struct spools *spools)
{
    for (struct spool **link = &spools->first, *spool; (spool = *link);) {
        if (!is_spent(spool)) {
            link = &spool->next;
            continue;
        }
        char path[PATH_MAX + sizeof spool->name];
        snprintf(path, sizeof path, "%s/%s", spools->folder->path, spool->name);
        unlink(path);
        spools->folder->job->reserved_bytes -= spool_bytes(spool->block_count);
        *link = spool->next;
        close_spool(spool);
    }
}

void spools_close(struct spools *spools)
{
    for (struct spool *spool; (spool = spools->first);) {
        spools->first = spool->next;
        close_spool(spool);
    }
}
