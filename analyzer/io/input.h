/*
 * A window that slides over a file or standard input. Compression (gzip, zstd) is undone on the
 * way, and text with a byte-order mark becomes UTF-8. Single-threaded.
 */
#ifndef RTL_IO_INPUT_H
#define RTL_IO_INPUT_H

#include "base/error.h"
#include "base/span.h"

#include <stdint.h>

/* The most that a parser keeps in the window at once: one string, row, event or packet. */
#define RTL_RECORD_LIMIT ((size_t)256 << 20)
#define RTL_RECORD_LIMIT_TEXT "256 MB"

struct rtl_source;

struct rtl_input {
    const char *pos; /* the next unread byte; parsers advance it */
    const char *end; /* *end is always NUL */
    bool at_end;     /* nothing follows the window */
    bool cut_off;    /* the compressed stream stopped short; known once at_end */
    bool is_text;    /* the window holds only valid UTF-8 */
    char *path;      /* set when the bytes are exactly those of a regular file, else NULL */

    struct rtl_source *source;
    char *buffer;
    size_t capacity;
    uint64_t bytes_read;
};

/* "-" is standard input. The caller closes `*input`. Errors do not name the file. */
bool rtl_input_open(const char *path, struct rtl_input **input, struct rtl_error *err);
/* Borrows `bytes` until the input is closed. */
bool rtl_input_open_memory(struct rtl_span bytes, struct rtl_input **input, struct rtl_error *err);
void rtl_input_close(struct rtl_input *input); /* accepts NULL */

/* From here on, each byte that is no UTF-8 reads as U+FFFD. May move the window. */
bool rtl_input_as_text(struct rtl_input *input, struct rtl_error *err);

/* Reads until the window holds `size` bytes or the input ends. May move the window, which keeps
 * only what lies from `pos` on. Running out of input is not a failure. */
bool rtl_input_need(struct rtl_input *input, size_t size, struct rtl_error *err);

/* For a record that runs past the window: doubles the window, up to RTL_RECORD_LIMIT. */
bool rtl_input_widen(struct rtl_input *input, struct rtl_error *err);

/* Puts the bytes that were last read back before `pos`. May move the window. */
bool rtl_input_unread(struct rtl_input *input, struct rtl_span bytes, struct rtl_error *err);

/*
 * Moves the window to `*buffer`, which may be NULL or too small, and gives the old one in its
 * place, so that pointers into that outlive the next read. False when out of memory.
 */
bool rtl_input_trade(struct rtl_input *input, char **buffer, size_t *capacity);

/* The unread bytes at hand. After opening, that is at least the first 64 KB. */
static inline struct rtl_span rtl_input_window(const struct rtl_input *input)
{
    return rtl_span_between(input->pos, input->end);
}

/* The position of `pos` in the unpacked stream. */
static inline uint64_t rtl_input_offset(const struct rtl_input *input)
{
    return input->bytes_read - (uint64_t)(input->end - input->pos);
}

#endif
