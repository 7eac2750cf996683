/* Unpacks zstd streams. */
#include "io/source.h"

#include <stdlib.h>
#include <zstd.h>

enum { WINDOW_LOG_LIMIT = 31 }; /* what `zstd --long=31` writes */

struct zstd_source {
    struct rtl_source source;
    ZSTD_DCtx *context;
    bool in_frame;
};

static bool read_zstd(struct rtl_source *source, char *into, size_t room, size_t *got,
                      struct rtl_error *err)
{
    struct zstd_source *self = (struct zstd_source *)source;
    struct rtl_input *encoded = source->encoded;
    ZSTD_outBuffer out = {into, room, 0};
    for (bool starved = false; out.pos == 0 && !starved;) {
        if (!rtl_input_need(encoded, 1, err))
            return false;
        ZSTD_inBuffer in = {encoded->pos, rtl_input_window(encoded).size, 0};
        starved = in.size == 0;
        if (starved && !self->in_frame)
            break;
        size_t left = ZSTD_decompressStream(self->context, &out, &in);
        if (ZSTD_isError(left))
            return rtl_fail(err,
                            "the compressed data is damaged (%s); copy or record the file again",
                            ZSTD_getErrorName(left));
        encoded->pos += in.pos;
        self->in_frame = left != 0;
    }
    source->cut_off = out.pos == 0 && self->in_frame;
    *got = out.pos;
    return true;
}

static void release(struct rtl_source *source)
{
    ZSTD_freeDCtx(((struct zstd_source *)source)->context);
}

struct rtl_source *rtl_zstd_source(void)
{
    struct zstd_source *self = calloc(1, sizeof *self);
    if (!self || !(self->context = ZSTD_createDCtx())) {
        free(self);
        return NULL;
    }
    ZSTD_DCtx_setParameter(self->context, ZSTD_d_windowLogMax, WINDOW_LOG_LIMIT);
    self->source = (struct rtl_source){.read = read_zstd, .release = release};
    return &self->source;
}
