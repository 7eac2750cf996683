/* Buffered bytes to a file that appears whole or not at all, gzipped if its name ends in ".gz". */
#include "io/output.h"

#include "base/array.h"
#include "io/progress.h"
#include "text/digits.h"
#include "text/escape.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_SIZE = 512 << 10, SYNC_INTERVAL = 2 };

bool rtl_is_terminal(const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0)
        return isatty(STDOUT_FILENO);
    if (stat(path, &status) != 0 || !S_ISCHR(status.st_mode))
        return false;
    const int fd = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    const bool is_terminal = fd >= 0 && isatty(fd);
    if (fd >= 0)
        close(fd);
    return is_terminal;
}

static bool allocate(struct rtl_output *out, bool deflates, struct rtl_error *err)
{
    out->buffer = malloc(BUFFER_SIZE);
    out->deflater = deflates ? rtl_deflater_create(out->fd, BUFFER_SIZE) : NULL;
    if (!out->buffer || (deflates && !out->deflater)) {
        rtl_output_discard(out);
        return rtl_fail_memory(err);
    }
    out->next = out->buffer;
    out->limit = out->buffer + BUFFER_SIZE;
    return true;
}

bool rtl_output_open(struct rtl_output *out, const char *path, const char *input,
                     struct rtl_error *err)
{
    *out = (struct rtl_output){.fd = STDOUT_FILENO};
    if (strcmp(path, "-") != 0) {
        if (!rtl_draft_begin(&out->draft, path, input, err))
            return false;
        out->fd = out->draft.fd;
    }
    if (out->fd == STDOUT_FILENO && isatty(out->fd))
        rtl_progress_stop();
    out->is_gzip = rtl_has_suffix(path, ".gz");
    return allocate(out, out->is_gzip, err);
}

bool rtl_output_open_deflated(struct rtl_output *out, int fd, struct rtl_error *err)
{
    *out = (struct rtl_output){.fd = fd};
    return allocate(out, true, err);
}

static int deflate_buffer(struct rtl_output *out, size_t size, bool last)
{
    static const char header[10] = "\x1f\x8b\x08\0\0\0\0\0\0\xff";
    int failure =
        out->is_gzip && !out->buffers ? rtl_write_fully(out->fd, header, sizeof header) : 0;
    failure = failure ? failure : rtl_deflater_submit(out->deflater, &out->buffer, size, last);
    if (failure || !last || !out->is_gzip)
        return failure;
    const struct rtl_checksum checksum = rtl_deflater_checksum(out->deflater);
    const uint32_t trailer[] = {htole32(checksum.crc), htole32((uint32_t)checksum.size)};
    return rtl_write_fully(out->fd, trailer, sizeof trailer);
}

static void hand_over(struct rtl_output *out, bool last)
{
    const size_t size = (size_t)(out->next - out->buffer);
    rtl_progress_add(RTL_BYTES_WRITTEN, (int64_t)size);
    if (!out->failure)
        out->failure = out->deflater ? deflate_buffer(out, size, last)
                                     : rtl_write_fully(out->fd, out->buffer, size);
    /* So that little is left for the sync before the rename to wait for. */
    if (++out->buffers % SYNC_INTERVAL == 0 && !last && out->draft.path && !out->draft.in_place)
        sync_file_range(out->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    out->next = out->buffer;
    out->limit = out->buffer + BUFFER_SIZE;
}

void rtl_output_flush(struct rtl_output *out)
{
    hand_over(out, false);
}

void rtl_output_spill(struct rtl_output *out, const char *bytes, size_t size)
{
    while (size) {
        char *room = rtl_output_room(out, 1);
        size_t part = RTL_MIN(size, (size_t)(out->limit - room));
        memcpy(room, bytes, part);
        out->next += part;
        bytes += part;
        size -= part;
    }
}

bool rtl_output_finish(struct rtl_output *out, struct rtl_error *err)
{
    hand_over(out, true);
    out->finished = true;
    return rtl_output_check(out, err);
}

int rtl_output_end_deflated(struct rtl_output *out, struct rtl_checksum *checksum)
{
    hand_over(out, true);
    const int failure = out->failure;
    *checksum = rtl_deflater_checksum(out->deflater);
    rtl_output_discard(out);
    return failure;
}

bool rtl_output_commit(struct rtl_output *out, struct rtl_error *err)
{
    if (!out->finished)
        hand_over(out, true);
    bool ok = true;
    errno = out->failure;
    if (out->failure)
        ok = rtl_fail_errno(err, "%s: cannot write",
                            out->draft.path ? out->draft.path : "standard output");
    else if (out->draft.path)
        ok = rtl_draft_commit(&out->draft, err);
    rtl_output_discard(out);
    return ok;
}

void rtl_output_discard(struct rtl_output *out)
{
    rtl_deflater_destroy(out->deflater);
    rtl_draft_discard(&out->draft);
    free(out->buffer);
    *out = (struct rtl_output){0};
}

void rtl_output_int(struct rtl_output *out, int64_t value)
{
    out->next = rtl_put_int(rtl_output_room(out, RTL_NUMBER_ROOM), value);
}

void rtl_output_uint(struct rtl_output *out, uint64_t value)
{
    out->next = rtl_put_uint(rtl_output_room(out, RTL_NUMBER_ROOM), value);
}

void rtl_output_micros(struct rtl_output *out, int64_t ns)
{
    out->next = rtl_put_scaled(rtl_output_room(out, RTL_NUMBER_ROOM), ns, 3);
}

void rtl_output_json_string(struct rtl_output *out, const char *text, size_t size)
{
    const char *end = text + size;
    rtl_output_char(out, '"');
    while (text < end) {
        char *room = rtl_output_room(out, RTL_OUTPUT_MOST_ROOM);
        out->next = rtl_put_json_text(room, RTL_OUTPUT_MOST_ROOM, &text, end);
    }
    rtl_output_char(out, '"');
}

void rtl_output_format(struct rtl_output *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int size =
        vsnprintf(rtl_output_room(out, RTL_OUTPUT_MOST_ROOM), RTL_OUTPUT_MOST_ROOM, format, args);
    va_end(args);
    if (size > 0)
        out->next += RTL_MIN(size, RTL_OUTPUT_MOST_ROOM - 1);
}
