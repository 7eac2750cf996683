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

/* Nearly all of a trace is ASCII, which iconv would take far longer to copy. */
static size_t copy_ascii(char *restrict to, const char *restrict from, size_t size)
{
    enum { RUN = 256 };
    size_t done = 0;
    for (; done + RUN <= size; done += RUN) {
        char all = 0;
        for (size_t i = 0; i < RUN; i++)
            all = (char)(all | (to[done + i] = from[done + i]));
        if (all & 0x80)
            break;
    }
    return done;
}

static bool read_text(struct rtl_source *source, char *into, size_t room, size_t *got,
                      struct rtl_error *err)
{
    enum { MOST_AT_ONCE = 4096 };
    const struct text_source *self = (const struct text_source *)source;
    struct rtl_input *encoded = source->encoded;
    if (!rtl_input_need(encoded, LONGEST_CHARACTER, err))
        return false;
    char *to = into;
    /* The window may end inside a character, which then waits for the next read. */
    for (size_t held;
         (held = rtl_input_window(encoded).size) >= (encoded->at_end ? 1 : LONGEST_CHARACTER) &&
         room >= LONGEST_CHARACTER;) {
        const size_t ascii =
            self->unit == 1 ? copy_ascii(to, encoded->pos, RTL_MIN(held, room)) : 0;
        const char *const before = encoded->pos;
        size_t left = RTL_MIN(held, (size_t)MOST_AT_ONCE);
        if (ascii) {
            encoded->pos += ascii;
            to += ascii;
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
