/* The kernel driver's events on this process: pages that move, queues that are evicted. */
#include "hsa/driver.h"

#include "core/definitions.h"
#include "core/settings.h"
#include "core/thread.h"
#include "hsa/harvest.h"

#include <sys/ioctl.h>

struct events_request {
    uint32_t gpu_id, fd;
};
#define SMI_EVENTS _IOWR('K', 0x1f, struct events_request)
#define EVENT(id) (UINT64_C(1) << ((id)-1))

enum { MOST_READS = 64 };

static struct watch {
    int fd;
    int32_t gpu;
    struct stat file;
    size_t held; /* of a line whose end has not come */
    char text[1024];
} watches[SPOOL_MAX_GPUS];
static unsigned watch_count;
static struct writer writer = {.kind = SPOOL_BLOCK_EVENTS};

static uint64_t wanted_events(void)
{
    const unsigned domains = settings.domains;
    return (domains & SPOOL_KFD_MIGRATION ? EVENT(SPOOL_MIGRATE_START) | EVENT(SPOOL_MIGRATE_END)
                                          : 0) |
           (domains & SPOOL_KFD_MAPPING
                ? EVENT(SPOOL_FAULT_START) | EVENT(SPOOL_FAULT_END) | EVENT(SPOOL_UNMAP)
                : 0) |
           (domains & SPOOL_KFD_QUEUE ? EVENT(SPOOL_EVICTION) | EVENT(SPOOL_RESTORE) : 0) |
           (domains & SPOOL_KFD_DROPPED ? EVENT(SPOOL_DROPPED) : 0);
}

void driver_watch(int32_t gpu, uint32_t driver_id)
{
    struct events_request request = {.gpu_id = driver_id};
    const uint64_t mask = wanted_events();
    const int driver = open("/dev/kfd", O_RDWR | O_CLOEXEC);
    struct watch watch = {.gpu = gpu};
    watch.fd = driver >= 0 && ioctl(driver, SMI_EVENTS, &request) == 0 ? (int)request.fd : -1;
    if (watch.fd >= 0 && fcntl(watch.fd, F_SETFD, FD_CLOEXEC) == 0 &&
        fcntl(watch.fd, F_SETFL, O_NONBLOCK) == 0 && fstat(watch.fd, &watch.file) == 0 &&
        write(watch.fd, &mask, sizeof mask) == sizeof mask) {
        harvest_lock();
        watches[watch_count++] = watch;
        harvest_unlock();
    } else {
        note("the driver gives no events for GPU %d (%s), so they are not traced", gpu,
             strerror(errno));
        if (watch.fd >= 0)
            close(watch.fd);
    }
    if (driver >= 0)
        close(driver);
}

/* A program may close descriptors that are not its own, and reuse their numbers. */
static bool is_still_ours(const struct watch *watch)
{
    struct stat file;
    return fstat(watch->fd, &file) == 0 && file.st_dev == watch->file.st_dev &&
           file.st_ino == watch->file.st_ino;
}

static void store(const struct watch *watch, const char *line, size_t length)
{
    const bool paused = pause_holds(spool->pid);
    struct spool_text *record =
        paused ? NULL : writer_begin(&writer, SPOOL_RECORD_DRIVER, sizeof *record + length + 1);
    if (!record) {
        spool_count_lost(SPOOL_CALL, paused ? SPOOL_LOST_PAUSED : SPOOL_LOST_SPOOL_FULL, 1);
        return;
    }
    record->tid = watch->gpu;
    *(char *)mempcpy(record->text, line, length) = '\0';
    writer_commit(&writer);
}

static bool read_lines(struct watch *watch)
{
    const ssize_t got =
        read(watch->fd, watch->text + watch->held, sizeof watch->text - watch->held);
    if (got <= 0)
        return false;
    const char *line = watch->text, *end = line + watch->held + got;
    for (const char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));
         line = newline + 1)
        store(watch, line, (size_t)(newline - line));
    watch->held = (size_t)(end - line) % sizeof watch->text;
    memmove(watch->text, line, watch->held);
    return true;
}

void driver_poll(void)
{
    if (!watch_count)
        return;
    const struct detour detour = detour_begin();
    for (struct watch *watch = watches; watch < watches + watch_count; watch++)
        for (int reads = 0; reads < MOST_READS && is_still_ours(watch) && read_lines(watch);
             reads++)
            continue;
    detour_end(detour);
}

void driver_close(void)
{
    while (watch_count--)
        if (is_still_ours(&watches[watch_count]))
            close(watches[watch_count].fd);
    watch_count = 0;
    writer_close(&writer);
}
