/* Text in a known encoding, to UTF-8. What is not of that encoding becomes U+FFFD. */
#include "io/source.h"

#include "base/array.h"

#include <errno.h>
#include <iconv.h>

enum { LONGEST_CHARACTER = 4 };

struct text_source {
    struct rtl_source source;
    iconv_t converter;
    size_t unit; /* bytes */
};

/* Nearly all of a trace is ASCII, which needs no iconv. */
static size_t count_ascii(const char *text, size_t size)
{
    typedef uint64_t words __attribute__((vector_size(16), aligned(1), may_alias));
    enum { RUN = 256 };
    size_t done = 0;
    for (; done + RUN <= size; done += RUN) {
        words all = {0};
#pragma GCC unroll 16
        for (size_t i = 0; i < RUN; i += sizeof all)
            all |= *(const words *)(text + done + i);
        if ((all[0] | all[1]) & UINT64_C(0x8080808080808080))
            return done;
    }
    while (done < size && !(text[done] & 0x80))
        done++;
    return done;
}

/* Saves a copy: bytes go straight to the reader, and only those from the first that is not ASCII go
 * back into the empty window. */
static bool read_directly(struct rtl_input *encoded, char *into, size_t room, size_t *got,
                          struct rtl_error *err)
{
    size_t size = 0;
    if (!encoded->source->read(encoded->source, into, RTL_MIN(room, encoded->capacity), &size, err))
        return false;
    encoded->bytes_read += size;
    *got = count_ascii(into, size);
    char *end = mempcpy(encoded->buffer, into + *got, size - *got);
    *end = '\0';
    encoded->pos = encoded->buffer;
    encoded->end = end;
    return true;
}

static bool read_text(struct rtl_source *source, char *into, size_t room, size_t *got,
                      struct rtl_error *err)
{
    enum { MOST_AT_ONCE = 4096 };
    const struct text_source *self = (const struct text_source *)source;
    struct rtl_input *encoded = source->encoded;
    *got = 0;
    if (self->unit == 1 && encoded->pos == encoded->end && !encoded->at_end &&
        !read_directly(encoded, into, room, got, err))
        return false;
    if (*got)
        return true;
    if (!rtl_input_need(encoded, LONGEST_CHARACTER, err))
        return false;
    char *to = into;
    /* The window may end inside a character, which then waits for the next read. */
    for (size_t held; (held = rtl_input_window(encoded).size) && room >= LONGEST_CHARACTER;) {
        const size_t ascii = self->unit == 1 ? count_ascii(encoded->pos, RTL_MIN(held, room)) : 0;
        const char *const before = encoded->pos;
        size_t left = RTL_MIN(held, (size_t)MOST_AT_ONCE);
        if (!ascii && held < LONGEST_CHARACTER && !encoded->at_end)
            break;
        if (ascii) {
            to = mempcpy(to, encoded->pos, ascii);
            encoded->pos += ascii;
            room -= ascii;
        } else if (iconv(self->converter, (char **)&encoded->pos, &left, &to, &room) ==
                       (size_t)-1 &&
                   encoded->pos == before) {
            if (errno == E2BIG)
                break;
            encoded->pos += RTL_MIN(self->unit, held);
            to = mempcpy(to, "\ufffd", strlen("\ufffd"));
            room -= strlen("\ufffd");
        }
    }
    *got = (size_t)(to - into);
    return true;
}

static void release(struct rtl_source *source)
{
    iconv_close(((struct text_source *)source)->converter);
}

struct rtl_source *rtl_text_source(const char *encoding, size_t unit)
{
    struct text_source *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (struct text_source){
        {.read = read_text, .release = release}, iconv_open("UTF-8", encoding), unit};
    if ((intptr_t)self->converter != -1)
        return &self->source;
    free(self);
    return NULL;
}
