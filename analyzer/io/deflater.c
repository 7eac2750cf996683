/* gzips buffers to a file descriptor on a thread of its own. */
#include "io/deflater.h"

#include "base/worker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef RTL_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#else
#include <zlib.h>
#endif

enum { PACKED_SIZE = 256 << 10 };

struct rtl_deflater {
    int fd, failure;
    struct rtl_worker worker;
    const char *bytes;
    size_t size;
    bool last;
#ifdef RTL_HAVE_ISAL
    struct isal_zstream stream;
    unsigned char tables[ISAL_DEF_LVL2_DEFAULT];
#else
    z_stream stream;
#endif
    unsigned char packed[PACKED_SIZE];
};

#ifdef RTL_HAVE_ISAL
static bool codec_start(struct rtl_deflater *deflater)
{
    isal_deflate_init(&deflater->stream);
    deflater->stream.level = 2;
    deflater->stream.level_buf = deflater->tables;
    deflater->stream.level_buf_size = sizeof deflater->tables;
    deflater->stream.gzip_flag = IGZIP_GZIP;
    return true;
}

/* Returns whether there is more to do for this buffer. */
static bool codec_step(struct rtl_deflater *deflater)
{
    struct isal_zstream *stream = &deflater->stream;
    stream->end_of_stream = deflater->last;
    if (isal_deflate(stream) != COMP_OK)
        deflater->failure = EIO;
    return deflater->last ? stream->internal_state.state != ZSTATE_END : stream->avail_in > 0;
}

static void codec_stop(struct rtl_deflater *deflater)
{
    (void)deflater;
}
#else
static bool codec_start(struct rtl_deflater *deflater)
{
    enum { GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };
    return deflateInit2(&deflater->stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                        Z_DEFAULT_STRATEGY) == Z_OK;
}

static bool codec_step(struct rtl_deflater *deflater)
{
    int status = deflate(&deflater->stream, deflater->last ? Z_FINISH : Z_NO_FLUSH);
    if (status == Z_STREAM_ERROR)
        deflater->failure = EIO;
    return deflater->last ? status != Z_STREAM_END : deflater->stream.avail_in > 0;
}

static void codec_stop(struct rtl_deflater *deflater)
{
    deflateEnd(&deflater->stream);
}
#endif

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

static void pack(void *context)
{
    struct rtl_deflater *deflater = context;
    deflater->stream.next_in = (unsigned char *)deflater->bytes;
    deflater->stream.avail_in = (unsigned)deflater->size;
    for (bool more = true; more && !deflater->failure;) {
        deflater->stream.next_out = deflater->packed;
        deflater->stream.avail_out = PACKED_SIZE;
        more = codec_step(deflater);
        if (!deflater->failure)
            deflater->failure = rtl_write_fully(deflater->fd, deflater->packed,
                                                PACKED_SIZE - deflater->stream.avail_out);
    }
}

struct rtl_deflater *rtl_deflater_create(int fd)
{
    struct rtl_deflater *deflater = malloc(sizeof *deflater);
    if (!deflater)
        return NULL;
    /* To clear the buffers too would cost a small file more than its compression. */
    memset(deflater, 0, offsetof(struct rtl_deflater, stream) + sizeof deflater->stream);
    deflater->fd = fd;
    if (codec_start(deflater))
        return deflater;
    free(deflater);
    return NULL;
}

int rtl_deflater_submit(struct rtl_deflater *deflater, const char *bytes, size_t size, bool last)
{
    rtl_worker_wait(&deflater->worker);
    if (deflater->failure)
        return deflater->failure;
    deflater->bytes = bytes;
    deflater->size = size;
    deflater->last = last;
    if (last)
        pack(deflater);
    else
        rtl_worker_begin(&deflater->worker, pack, deflater);
    return last ? deflater->failure : 0;
}

void rtl_deflater_destroy(struct rtl_deflater *deflater)
{
    if (!deflater)
        return;
    rtl_worker_stop(&deflater->worker);
    codec_stop(deflater);
    free(deflater);
}
