/* NAME.rtl-backlog, where blocks wait when a job records faster than they are stored. */
#include "collector/backlog.h"

#include "base/array.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MAPPED_PLACES = 16384 };

static off_t offset_of(uint64_t place)
{
    return (off_t)(place * SPOOL_BLOCK_BYTES);
}

void backlog_open(struct backlog *backlog, const char *path)
{
    struct stat file;
    *backlog = (struct backlog){.path = path, .fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW)};
    if (backlog->fd >= 0 && fstat(backlog->fd, &file) == 0)
        backlog->end = (uint64_t)file.st_size / SPOOL_BLOCK_BYTES;
}

static void unmap(struct backlog *backlog)
{
    if (backlog->mapping)
        munmap(backlog->mapping, (size_t)offset_of(MAPPED_PLACES));
    backlog->mapping = NULL;
    backlog->mapped_fd = 0;
}

/* NULL unless the place has its memory, so that a full disk cannot raise SIGBUS. */
static struct spool_block *mapped_place(struct backlog *backlog, uint64_t place)
{
    struct statfs disk;
    if (place >= RTL_MIN(backlog->places_put, (uint64_t)MAPPED_PLACES))
        return NULL;
    if (backlog->mapped_fd != backlog->fd) { /* at first, and after the file was put back */
        unmap(backlog);
        backlog->mapped_fd = backlog->fd;
        void *memory = fstatfs(backlog->fd, &disk) == 0 && disk.f_type == TMPFS_MAGIC
                           ? mmap(NULL, (size_t)offset_of(MAPPED_PLACES), PROT_READ | PROT_WRITE,
                                  MAP_SHARED, backlog->fd, 0)
                           : MAP_FAILED;
        backlog->mapping = memory == MAP_FAILED ? NULL : memory;
    }
    return backlog->mapping ? &backlog->mapping[place] : NULL;
}

void backlog_close(struct backlog *backlog)
{
    unmap(backlog);
    if (backlog->fd < 0)
        return;
    if (backlog->first == backlog->end)
        unlink(backlog->path);
    close(backlog->fd);
    backlog->fd = -1;
}

static bool write_at(struct backlog *backlog, const void *bytes, size_t size, off_t offset)
{
    if (backlog->fd < 0)
        backlog->fd = open(backlog->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return pwrite(backlog->fd, bytes, size, offset) == (ssize_t)size;
}

/* A block's space may not come back before the whole file is empty, so each counts twice. */
uint64_t backlog_room(const struct backlog *backlog, int database_fd, int64_t max_bytes)
{
    enum { MARGIN_BLOCKS = 64 };
    struct statvfs disk;
    struct stat database;
    if (fstatvfs(database_fd, &disk) != 0 || fstat(database_fd, &database) != 0)
        return 0;
    int64_t blocks =
        disk.f_blocks ? (int64_t)(disk.f_bavail * disk.f_frsize / SPOOL_BLOCK_BYTES) : INT64_MAX;
    if (max_bytes)
        blocks = RTL_MIN(blocks, (max_bytes - database.st_size) / SPOOL_BLOCK_BYTES -
                                     (int64_t)backlog->end);
    return (uint64_t)RTL_MAX(blocks - MARGIN_BLOCKS - (int64_t)(backlog->end - backlog->first), 0) /
           2;
}

bool backlog_append(struct backlog *backlog, const struct spool_block *block)
{
    if (!write_at(backlog, block, sizeof *block, offset_of(backlog->end)))
        return false;
    backlog->end++;
    return true;
}

bool backlog_put(struct backlog *backlog, uint64_t place, const struct spool_block *block)
{
    const size_t id = sizeof block->first_id;
    struct spool_block *mapped = mapped_place(backlog, place);
    if (mapped) {
        memcpy((char *)mapped + id, (const char *)block + id, sizeof *block - id);
        __atomic_store_n(&mapped->first_id, block->first_id, __ATOMIC_RELEASE);
        return true;
    }
    const bool ok = write_at(backlog, (const char *)block + id, sizeof *block - id,
                             offset_of(place) + (off_t)id) &&
                    write_at(backlog, block, id, offset_of(place));
    backlog->places_put += ok && place == backlog->places_put;
    return ok;
}

void backlog_clear(struct backlog *backlog, uint64_t place)
{
    const uint64_t no_id = 0;
    struct spool_block *mapped = mapped_place(backlog, place);
    if (mapped)
        __atomic_store_n(&mapped->first_id, no_id, __ATOMIC_SEQ_CST);
    else if (pwrite(backlog->fd, &no_id, sizeof no_id, offset_of(place)) < 0)
        return;
}

bool backlog_read(const struct backlog *backlog, uint64_t place, struct spool_block *block)
{
    return pread(backlog->fd, block, sizeof *block, offset_of(place)) == sizeof *block &&
           block->first_id != 0;
}

/* A stored block reads as having id 0, so that a recovery does not store it again. */
void backlog_drop(struct backlog *backlog, uint64_t count)
{
    const uint64_t from = backlog->first;
    if (!count)
        return;
    backlog->places_put = 0;
    backlog->first += count;
    if (backlog->first == backlog->end && ftruncate(backlog->fd, 0) == 0) {
        backlog->first = backlog->end = 0;
        return;
    }
    if (fallocate(backlog->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset_of(from),
                  offset_of(count)) == 0)
        return;
    for (uint64_t place = from; place < backlog->first; place++)
        backlog_clear(backlog, place);
}
