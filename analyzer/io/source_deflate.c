/* gzip and zlib streams, through ISA-L where it is present and zlib otherwise. */
#include "io/source.h"

#include <stdlib.h>

#ifdef RTL_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#else
#define ZLIB_CONST
#include <zlib.h>
#endif

enum { HEADER_ROOM = 4096 }; /* ISA-L 2.30 misreads a header that arrives in two pieces */

enum step { STEP_MORE, STEP_MEMBER_DONE, STEP_DAMAGED };

struct deflate_source {
    struct rtl_source source;
    bool gzip, in_member, started;
#ifdef RTL_HAVE_ISAL
    struct inflate_state state;
#else
    z_stream state;
#endif
};

#ifdef RTL_HAVE_ISAL
static bool begin_member(struct deflate_source *self)
{
    isal_inflate_init(&self->state);
    self->state.crc_flag = self->gzip ? ISAL_GZIP : ISAL_ZLIB;
    return true;
}

static enum step run_inflate(struct deflate_source *self)
{
    if (isal_inflate(&self->state) != ISAL_DECOMP_OK)
        return STEP_DAMAGED;
    return self->state.block_state == ISAL_BLOCK_FINISH ? STEP_MEMBER_DONE : STEP_MORE;
}

static void release(struct rtl_source *source)
{
    (void)source;
}
#else
static bool begin_member(struct deflate_source *self)
{
    if (self->started)
        return inflateReset(&self->state) == Z_OK;
    return inflateInit2(&self->state, self->gzip ? MAX_WBITS + 16 : MAX_WBITS) == Z_OK;
}

static enum step run_inflate(struct deflate_source *self)
{
    int status = inflate(&self->state, Z_NO_FLUSH);
    if (status == Z_STREAM_END)
        return STEP_MEMBER_DONE;
    return status == Z_OK || status == Z_BUF_ERROR ? STEP_MORE : STEP_DAMAGED;
}

static void release(struct rtl_source *source)
{
    inflateEnd(&((struct deflate_source *)source)->state);
}
#endif

/* Leaves `in_member` false when the stream is over. */
static bool next_member(struct deflate_source *self, struct rtl_error *err)
{
    struct rtl_input *encoded = self->source.encoded;
    if (self->started && !self->gzip)
        return true;
    do {
        if (!rtl_input_need(encoded, HEADER_ROOM, err))
            return false;
    } while (self->started && encoded->pos < encoded->end && !*encoded->pos && encoded->pos++);
    if (self->gzip && !rtl_span_starts(rtl_input_window(encoded), "\x1f\x8b")) {
        self->source.cut_off = encoded->pos < encoded->end; /* zeros are padding; more is a loss */
        return true;
    }
    if (!begin_member(self))
        return rtl_fail_memory(err);
    self->started = self->in_member = true;
    return true;
}

static bool read_deflate(struct rtl_source *source, char *into, size_t room, size_t *got,
                         struct rtl_error *err)
{
    struct deflate_source *self = (struct deflate_source *)source;
    struct rtl_input *encoded = source->encoded;
    for (*got = 0; *got == 0;) {
        if (!self->in_member && !next_member(self, err))
            return false;
        if (!self->in_member)
            return true;
        if (!rtl_input_need(encoded, 1, err))
            return false;
        bool starved = encoded->pos == encoded->end;
        self->state.next_in = (uint8_t *)encoded->pos;
        self->state.avail_in = (uint32_t)(encoded->end - encoded->pos);
        self->state.next_out = (uint8_t *)into;
        self->state.avail_out = (uint32_t)room;
        enum step step = run_inflate(self);
        if (step == STEP_DAMAGED)
            return rtl_fail(err, "the compressed data is damaged; copy or record the file again");
        encoded->pos = encoded->end - self->state.avail_in;
        *got = room - self->state.avail_out;
        self->in_member = step == STEP_MORE;
        if (self->in_member && starved && *got == 0) {
            source->cut_off = true;
            return true;
        }
    }
    return true;
}

static struct rtl_source *create(bool gzip)
{
    struct deflate_source *self = calloc(1, sizeof *self);
    if (self) {
        self->source = (struct rtl_source){.read = read_deflate, .release = release};
        self->gzip = gzip;
    }
    return (struct rtl_source *)self;
}

struct rtl_source *rtl_gzip_source(void)
{
    return create(true);
}

struct rtl_source *rtl_zlib_source(void)
{
    return create(false);
}
