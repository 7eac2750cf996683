/* UTF-16, as PowerShell's `>` and a spreadsheet's "Unicode text" write it, to UTF-8. */
#include "io/source.h"
#include "text/unicode.h"

#include <stdlib.h>

enum { PAIR_SIZE = 4 };

struct utf16_source {
    struct rtl_source source;
    bool big_endian;
};

static uint32_t unit_at(const struct utf16_source *self, const char *at)
{
    uint32_t first = (unsigned char)at[0], second = (unsigned char)at[1];
    return self->big_endian ? first << 8 | second : second << 8 | first;
}

static bool read_utf16(struct rtl_source *source, char *into, size_t room, size_t *got,
                       struct rtl_error *err)
{
    const struct utf16_source *self = (const struct utf16_source *)source;
    struct rtl_input *encoded = source->encoded;
    for (*got = 0; room - *got >= PAIR_SIZE;) {
        if (encoded->end - encoded->pos < PAIR_SIZE && !rtl_input_need(encoded, PAIR_SIZE, err))
            return false;
        size_t left = rtl_input_window(encoded).size;
        if (left < 2)
            break;
        uint32_t code = unit_at(self, encoded->pos);
        encoded->pos += 2;
        if (left >= PAIR_SIZE && rtl_is_surrogate_pair(code, unit_at(self, encoded->pos))) {
            code = rtl_join_surrogates(code, unit_at(self, encoded->pos));
            encoded->pos += 2;
        }
        *got += rtl_put_utf8(into + *got, code);
    }
    return true;
}

struct rtl_source *rtl_utf16_source(bool big_endian)
{
    struct utf16_source *self = malloc(sizeof *self);
    if (self)
        *self = (struct utf16_source){{.read = read_utf16}, big_endian};
    return (struct rtl_source *)self;
}
