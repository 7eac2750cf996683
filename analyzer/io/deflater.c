/* Deflates a long stream, buffer by buffer, on all processors. */
#include "io/deflater.h"

#include "base/tasks.h"
#include "io/deflate.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

struct part {
    char *bytes, *packed;
    size_t size, packed_size;
    uint32_t crc;
    bool is_last;
};

struct rtl_deflater {
    int fd;
    size_t buffer_size;
    struct rtl_checksum checksum;
    struct rtl_tasks tasks;
    struct part parts[RTL_MOST_TASKS];
    void *memories[RTL_MOST_TASK_THREADS];
};

int rtl_write_fully(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return errno;
        if (written > 0)
            done += (size_t)written;
    }
    return 0;
}

static void pack(void *context, size_t slot, size_t thread)
{
    struct rtl_deflater *deflater = context;
    struct part *part = &deflater->parts[slot];
    const struct rtl_span bytes = {part->bytes, part->size};
    part->crc = rtl_crc32(bytes);
    part->packed_size =
        rtl_deflate(bytes, part->is_last ? RTL_DEFLATE_LAST_PART : RTL_DEFLATE_PART, part->packed,
                    rtl_deflate_bound(deflater->buffer_size), &deflater->memories[thread]);
}

struct rtl_deflater *rtl_deflater_create(int fd, size_t buffer_size)
{
    struct rtl_deflater *deflater = calloc(1, sizeof *deflater);
    if (!deflater)
        return NULL;
    deflater->fd = fd;
    deflater->buffer_size = buffer_size;
    rtl_tasks_open(&deflater->tasks, pack, deflater);
    return deflater;
}

static int write_oldest(struct rtl_deflater *deflater)
{
    const struct part *part = &deflater->parts[rtl_tasks_take(&deflater->tasks)];
    deflater->checksum.size += part->size;
    deflater->checksum.crc =
        (uint32_t)crc32_combine(deflater->checksum.crc, part->crc, (z_off_t)part->size);
    return part->packed_size ? rtl_write_fully(deflater->fd, part->packed, part->packed_size)
                             : ENOMEM;
}

int rtl_deflater_submit(struct rtl_deflater *deflater, char **buffer, size_t size, bool last)
{
    struct rtl_tasks *tasks = &deflater->tasks;
    struct part *part = &deflater->parts[rtl_tasks_next_slot(tasks)];
    part->bytes = part->bytes ? part->bytes : malloc(deflater->buffer_size);
    part->packed = part->packed ? part->packed : malloc(rtl_deflate_bound(deflater->buffer_size));
    if (!part->bytes || !part->packed)
        return ENOMEM;
    char *const spare = part->bytes;
    part->bytes = *buffer;
    part->size = size;
    part->is_last = last;
    *buffer = spare;
    rtl_tasks_add(tasks);
    int failure = 0;
    while (!failure && (last ? rtl_tasks_pending(tasks) : rtl_tasks_are_full(tasks)))
        failure = write_oldest(deflater);
    return failure;
}

struct rtl_checksum rtl_deflater_checksum(const struct rtl_deflater *deflater)
{
    return deflater->checksum;
}

void rtl_deflater_destroy(struct rtl_deflater *deflater)
{
    if (!deflater)
        return;
    rtl_tasks_close(&deflater->tasks);
    for (size_t i = 0; i < RTL_MOST_TASKS; i++) {
        free(deflater->parts[i].bytes);
        free(deflater->parts[i].packed);
    }
    for (size_t i = 0; i < RTL_MOST_TASK_THREADS; i++)
        free(deflater->memories[i]);
    free(deflater);
}
