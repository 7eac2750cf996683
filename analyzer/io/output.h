/*
 * Buffered bytes to a file that appears whole or not at all, gzipped if its name ends in
 * ".gz". The path "-" is standard output. Writes cannot fail: rtl_output_commit reports for them.
 */
#ifndef RTL_IO_OUTPUT_H
#define RTL_IO_OUTPUT_H

#include "io/deflater.h"
#include "io/draft.h"

#include <stdint.h>
#include <string.h>

enum { RTL_OUTPUT_MOST_ROOM = 4096 };

struct rtl_output {
    char *next, *limit;
    char *buffer;
    struct rtl_deflater *deflater;
    struct rtl_draft draft;
    bool is_gzip, finished;
    unsigned buffers; /* that have been handed over */
    int fd;
    int failure; /* errno; once set, a long job may as well stop */
};

/* "-" is standard output. */
bool rtl_is_terminal(const char *path);

/* Refuses a `path` that is the file `input` (which may be NULL). Errors name `path`. */
bool rtl_output_open(struct rtl_output *out, const char *path, const char *input,
                     struct rtl_error *err);
/* Either ends the output. Discarding one that is zeroed, failed or committed does nothing. */
bool rtl_output_commit(struct rtl_output *out, struct rtl_error *err);
void rtl_output_discard(struct rtl_output *out);

/* For a member of a zip file. The second returns 0 or errno. */
bool rtl_output_open_deflated(struct rtl_output *out, int fd, struct rtl_error *err);
int rtl_output_end_deflated(struct rtl_output *out, struct rtl_checksum *checksum);

/* Writes the last bytes, so that several files can all be whole before any is committed. */
bool rtl_output_finish(struct rtl_output *out, struct rtl_error *err);

/* False, with the output ended and nothing written, if a write has failed. */
static inline bool rtl_output_check(struct rtl_output *out, struct rtl_error *err)
{
    return !out->failure || rtl_output_commit(out, err);
}

/* Hands the buffer on. A failure is kept, and reported by the commit. */
void rtl_output_flush(struct rtl_output *out);
void rtl_output_spill(struct rtl_output *out, const char *bytes, size_t size);

/* Room for `size` bytes, at most RTL_OUTPUT_MOST_ROOM. Set `next` to the end of what was used. */
static inline char *rtl_output_room(struct rtl_output *out, size_t size)
{
    if ((size_t)(out->limit - out->next) < size)
        rtl_output_flush(out);
    return out->next;
}

static inline void rtl_output_bytes(struct rtl_output *out, const void *bytes, size_t size)
{
    if ((size_t)(out->limit - out->next) < size) {
        rtl_output_spill(out, bytes, size);
        return;
    }
    memcpy(out->next, bytes, size);
    out->next += size;
}

static inline void rtl_output_text(struct rtl_output *out, const char *text)
{
    rtl_output_bytes(out, text, strlen(text));
}

static inline void rtl_output_char(struct rtl_output *out, char c)
{
    rtl_output_bytes(out, &c, 1);
}

void rtl_output_int(struct rtl_output *out, int64_t value);
void rtl_output_uint(struct rtl_output *out, uint64_t value);
/* Nanoseconds as microseconds with three decimals, exactly. */
void rtl_output_micros(struct rtl_output *out, int64_t ns);
/* In quotes, escaped, and with bytes that are not UTF-8 replaced. */
void rtl_output_json_string(struct rtl_output *out, const char *text, size_t size);
/* Text over RTL_OUTPUT_MOST_ROOM is cut: not for a user's text. */
RTL_PRINTF(2) void rtl_output_format(struct rtl_output *out, const char *format, ...);

#endif
