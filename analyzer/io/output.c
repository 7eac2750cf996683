/* Buffered bytes to a file that appears whole or not at all, gzipped if its name ends in ".gz". */
#include "io/output.h"

#include "base/array.h"
#include "io/deflater.h"
#include "io/progress.h"
#include "text/digits.h"
#include "text/escape.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_SIZE = 1 << 20, SYNC_INTERVAL = 16 };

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
    bool gzip = rtl_has_suffix(path, ".gz");
    out->buffer = malloc(BUFFER_SIZE);
    if (gzip) {
        out->spare = malloc(BUFFER_SIZE);
        out->deflater = rtl_deflater_create(out->fd);
    }
    if (!out->buffer || (gzip && (!out->spare || !out->deflater))) {
        rtl_output_discard(out);
        return rtl_fail_memory(err);
    }
    out->next = out->buffer;
    out->limit = out->buffer + BUFFER_SIZE;
    return true;
}

static void hand_over(struct rtl_output *out, bool last)
{
    char *full = out->buffer;
    size_t size = (size_t)(out->next - full);
    rtl_progress_add(RTL_BYTES_WRITTEN, (int64_t)size);
    if (!out->failure && out->deflater) {
        out->failure = rtl_deflater_submit(out->deflater, full, size, last);
        out->buffer = out->spare;
        out->spare = full;
    } else if (!out->failure) {
        out->failure = rtl_write_fully(out->fd, full, size);
    }
    /* So that little is left for the sync before the rename to wait for. */
    if (!last && out->draft.path && !out->draft.in_place && ++out->buffers % SYNC_INTERVAL == 0)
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
    free(out->spare);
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
