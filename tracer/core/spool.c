/* The process's mapped file, and the blocks that threads and queues take from it. */
#include "core/spool.h"

#include "core/common.h"
#include "core/job.h"
#include "core/settings.h"
#include "spool/rank.h"
#include "spool/system.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

enum {
    FIRST_BLOCKS = 2,
    SPARE_BLOCKS = 4,
    MOST_SPARE_BLOCKS = 16,
    PAGE_BYTES = 4096,
    HIGH_FD = 512
};
#define RETRY_NS SPOOL_MS

struct spool_header *spool;

static struct spool_file {
    pthread_mutex_t growing; /* taken last: nothing else is locked under it */
    int fd;
    ino_t inode;
    uint32_t block_limit;
    _Atomic int64_t full_until; /* spares a full spool from being searched at each launch */
    _Atomic uint32_t claims;    /* since spares were last seen to */
    char path[PATH_MAX + 32];
} file = {.growing = PTHREAD_MUTEX_INITIALIZER, .fd = -1};

static bool fd_is_ours(void)
{
    struct stat status;
    return file.fd >= 0 && fstat(file.fd, &status) == 0 && status.st_ino == file.inode;
}

/* A high number keeps it apart from the standard streams and from those that scripts choose. */
static bool open_file(int flags)
{
    struct stat status;
    int low = open(file.path, O_RDWR | O_CLOEXEC | flags, 0600);
    if (low < 0)
        return false;
    file.fd = fcntl(low, F_DUPFD_CLOEXEC, HIGH_FD);
    if (file.fd < 0)
        file.fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(low);
    if (file.fd < 0 || fstat(file.fd, &status) != 0)
        return false;
    file.inode = status.st_ino;
    spool_lock_file(file.fd);
    return true;
}

/* Real space is taken now, so that a full disk is an error here and never a SIGBUS later. */
static bool reserve(uint64_t from, uint64_t to)
{
    struct statvfs disk;
    struct rlimit most;
    if ((!fd_is_ours() && !open_file(0)) || fstatvfs(file.fd, &disk) != 0)
        return false;
    if (getrlimit(RLIMIT_FSIZE, &most) == 0 && to > most.rlim_cur) {
        errno = EFBIG; /* going on would raise SIGXFSZ */
        return false;
    }
    uint64_t bytes = to - from, held = atomic_fetch_add(&job->reserved_bytes, bytes);
    /* A tmpfs with no limit reports no blocks at all. */
    bool fits = !disk.f_blocks || held + bytes <= (disk.f_bavail * disk.f_frsize + held) / 4;
    errno = fits ? posix_fallocate(file.fd, (off_t)from, (off_t)bytes) : ENOSPC;
    if (errno)
        atomic_fetch_sub(&job->reserved_bytes, bytes);
    return errno == 0;
}

static void touch(void *memory, size_t bytes)
{
    enum { POPULATE_WRITE = 23 }; /* Linux 5.14; older headers lack the name */
    if (madvise(memory, bytes, POPULATE_WRITE) == 0)
        return;
    for (size_t at = 0; at < bytes; at += PAGE_BYTES)
        ((volatile char *)memory)[at] = 0;
}

/* Adds blocks, unless another thread has done so since there were `seen`. */
static COLD bool grow(uint32_t seen)
{
    struct detour detour = detour_begin();
    spool_ring(&job->doorbell);
    pthread_mutex_lock(&file.growing);
    uint32_t count = spool->block_count, room = file.block_limit - count;
    uint32_t wanted = count + (room < SPARE_BLOCKS ? room : SPARE_BLOCKS);
    if (count == seen && room && reserve(spool_bytes(count), spool_bytes(wanted))) {
        touch(spool_block_at(spool, count), spool_bytes(wanted) - spool_bytes(count));
        spool->block_count = count = wanted;
    }
    pthread_mutex_unlock(&file.growing);
    detour_end(detour);
    return count != seen;
}

static void describe_process(struct spool_header *header, uint64_t id)
{
    const struct spool_rank place = spool_rank_of_process();
    header->magic = SPOOL_MAGIC;
    header->version = SPOOL_VERSION;
    header->mode = settings.mode;
    header->domains = settings.domains;
    header->process_id = id;
    header->pid = getpid();
    header->ppid = getppid();
    header->rank = place.rank;
    header->world_size = place.size;
    header->pid_namespace = spool_pid_namespace();
    header->birth = spool_birth_of(header->pid);
    header->alive_ns = header->start_ns = spool_now();
    header->block_count = FIRST_BLOCKS;
    header->block_limit = file.block_limit;
    snprintf(header->name, sizeof header->name, "%s", program_invocation_short_name);
}

bool spool_create(void)
{
    uint64_t id = atomic_fetch_add(&job->next_id, 1);
    uint64_t blocks = settings.spool_bytes / SPOOL_BLOCK_BYTES - 1;
    file.block_limit = blocks < SPOOL_MAX_BLOCKS ? (uint32_t)blocks : SPOOL_MAX_BLOCKS;
    /* The collector must not see the file before its header is whole. */
    char ready[sizeof file.path];
    snprintf(file.path, sizeof file.path, "%s/%" PRIu64, job_folder(), id);
    snprintf(ready, sizeof ready, "%s/%" PRIu64 SPOOL_SUFFIX, job_folder(), id);
    if (open_file(O_CREAT | O_EXCL) && reserve(0, spool_bytes(FIRST_BLOCKS))) {
        void *memory = mmap(NULL, spool_bytes(file.block_limit), PROT_READ | PROT_WRITE, MAP_SHARED,
                            file.fd, 0);
        spool = memory == MAP_FAILED ? NULL : memory;
    }
    if (spool) {
        madvise(spool, spool_bytes(file.block_limit), MADV_DONTDUMP);
        describe_process(spool, id);
        if (rename(file.path, ready) == 0) {
            memcpy(file.path, ready, sizeof ready);
            return true;
        }
    }
    int error = errno;
    spool_discard();
    errno = error;
    return false;
}

void spool_forget(void)
{
    if (spool)
        munmap(spool, spool_bytes(file.block_limit));
    if (fd_is_ours())
        close(file.fd);
    spool = NULL;
    file = (struct spool_file){.growing = PTHREAD_MUTEX_INITIALIZER, .fd = -1};
}

void spool_discard(void)
{
    unlink(file.path);
    spool_forget();
}

/* The lowest free block, so that the same few stay in the cache. */
static struct spool_block *take_free(uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint8_t state = atomic_load_explicit(&spool->states[i], memory_order_relaxed);
        if (state == SPOOL_FREE &&
            atomic_compare_exchange_strong(&spool->states[i], &state, SPOOL_CLAIMED))
            return spool_block_at(spool, i);
    }
    return NULL;
}

static _Atomic uint8_t *state_of(const struct spool_block *block)
{
    return &spool->states[block - spool_block_at(spool, 0)];
}

struct spool_block *spool_claim(enum spool_block_kind kind)
{
    if (!spool || spool->ended || job_is_closed())
        return NULL;
    int64_t now = spool_now();
    if (now < file.full_until)
        return NULL;
    struct spool_block *block;
    for (uint32_t count; !(block = take_free(count = spool->block_count));)
        if (!grow(count)) {
            file.full_until = now + RETRY_NS;
            return NULL;
        }
    file.claims++;
    block->first_id = atomic_fetch_add(&job->next_id, SPOOL_IDS_PER_BLOCK);
    block->process_id = spool->process_id;
    block->pid = spool->pid;
    block->kind = kind;
    atomic_store_explicit(&block->used, 0, memory_order_relaxed);
    atomic_store_explicit(state_of(block), SPOOL_OPEN, memory_order_release);
    return block;
}

void spool_seal(struct spool_block *block)
{
    /* Not a plain store: the collector may have taken an open block of a process that has ended. */
    uint8_t open = SPOOL_OPEN;
    atomic_compare_exchange_strong(state_of(block), &open, SPOOL_SEALED);
}

static uint32_t count_free(uint32_t count, uint32_t enough)
{
    uint32_t spare = 0;
    for (uint32_t i = count; i-- > 0 && spare < enough;)
        spare += atomic_load_explicit(&spool->states[i], memory_order_relaxed) == SPOOL_FREE;
    return spare;
}

bool spool_keep_spare(void)
{
    const uint32_t claims = atomic_exchange(&file.claims, 0);
    const uint32_t wanted = claims < MOST_SPARE_BLOCKS / 2 ? 2 * claims : MOST_SPARE_BLOCKS;
    for (uint32_t count; count_free(count = spool->block_count, wanted) < wanted;)
        if (job_is_closed() || !grow(count))
            break;
    return claims > 0;
}
