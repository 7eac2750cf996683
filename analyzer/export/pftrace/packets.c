/* Perfetto's TracePackets, built field by field and written in compressed batches. */
#include "export/pftrace/packets.h"

#ifdef RTL_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#else
#include <zlib.h>
#endif

/* Perfetto refuses a compressed packet of 512 KB. */
enum { BATCH_SIZE = 384 << 10, MOST_PACKED = 500 << 10 };

void pf_end(struct pf_bytes *to, size_t begun)
{
    if (to->out_of_memory)
        return;
    size_t size = to->count - begun;
    if (size < 0x80) {
        to->items[begun - 1] = (uint8_t)size;
        return;
    }
    uint8_t length[PF_FIELD_ROOM];
    size_t extra = (size_t)(rtl_put_varint(length, size) - length) - 1;
    if (!pf_room(to, extra))
        return;
    memmove(to->items + begun + extra, to->items + begun, size);
    memcpy(to->items + begun - 1, length, extra + 1);
    to->count += extra;
}

void pf_append(struct pf_bytes *to, const void *bytes, size_t size)
{
    if (!size || !pf_room(to, size))
        return;
    memcpy(to->items + to->count, bytes, size);
    to->count += size;
}

void pf_text(struct pf_bytes *to, uint32_t field, const char *text)
{
    pf_head(to, field, RTL_WIRE_BYTES, strlen(text));
    pf_append(to, text, strlen(text));
}

void pf_real(struct pf_bytes *to, uint32_t field, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    pf_head(to, field, RTL_WIRE_FIXED64, bits);
}

#ifdef RTL_HAVE_ISAL
/* Returns the size of the zlib stream, or 0 if there is no room for it. */
static size_t deflate_batch(struct pf_file *file, uint8_t *to)
{
    struct codec {
        struct isal_zstream stream;
        uint8_t tables[ISAL_DEF_LVL3_DEFAULT];
    } *codec = file->codec_memory ? file->codec_memory : calloc(1, sizeof *codec);
    file->codec_memory = codec;
    if (!codec || file->packing.count > UINT32_MAX)
        return 0;
    struct isal_zstream *stream = &codec->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 3;
    stream->level_buf = codec->tables;
    stream->level_buf_size = sizeof codec->tables;
    stream->gzip_flag = IGZIP_ZLIB;
    stream->end_of_stream = 1;
    stream->next_in = file->packing.items;
    stream->avail_in = (uint32_t)file->packing.count;
    stream->next_out = to;
    stream->avail_out = MOST_PACKED;
    return isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
}
#else
static size_t deflate_batch(struct pf_file *file, uint8_t *to)
{
    enum { LEVEL = 4 };
    uLongf size = MOST_PACKED;
    return compress2(to, &size, file->packing.items, file->packing.count, LEVEL) == Z_OK ? size : 0;
}
#endif

/* Leaves `packed` empty if the batch must be written as it is. */
static void pack(void *context)
{
    struct pf_file *file = context;
    struct pf_bytes *packed = &file->packed;
    size_t packet = pf_begin(packed, TRACE_PACKET), content = pf_begin(packed, PACKET_DEFLATED);
    size_t size = pf_room(packed, MOST_PACKED) ? deflate_batch(file, packed->items + content) : 0;
    packed->count += size;
    pf_end(packed, content);
    pf_end(packed, packet);
    if (!size || packed->out_of_memory)
        packed->count = 0;
}

static void write_packed(struct pf_file *file)
{
    rtl_worker_wait(&file->packer);
    const struct pf_bytes *chosen = file->packed.count ? &file->packed : &file->packing;
    if (chosen->count)
        rtl_output_bytes(&file->out, chosen->items, chosen->count);
    file->packed.count = file->packing.count = 0;
}

static void hand_over_batch(struct pf_file *file, bool last)
{
    write_packed(file);
    if (!file->batch.count || file->batch.out_of_memory)
        return;
    const struct pf_bytes full = file->batch;
    file->batch = file->packing;
    file->packing = full;
    if (last)
        pack(file);
    else
        rtl_worker_begin(&file->packer, pack, file);
}

size_t pf_packet_begin(struct pf_file *file)
{
    return pf_begin(&file->batch, TRACE_PACKET);
}

void pf_packet_end(struct pf_file *file, size_t begun)
{
    pf_end(&file->batch, begun);
    if (file->batch.count >= BATCH_SIZE)
        hand_over_batch(file, false);
}

bool pf_file_check(struct pf_file *file, struct rtl_error *err)
{
    if (file->batch.out_of_memory)
        return rtl_fail_memory(err);
    return rtl_output_check(&file->out, err);
}

bool pf_file_commit(struct pf_file *file, struct rtl_error *err)
{
    hand_over_batch(file, true);
    write_packed(file);
    return pf_file_check(file, err) && rtl_output_commit(&file->out, err);
}

void pf_file_release(struct pf_file *file)
{
    rtl_worker_stop(&file->packer);
    rtl_output_discard(&file->out);
    free(file->packing.items);
    free(file->batch.items);
    free(file->packed.items);
    free(file->codec_memory);
}
